// An evaluation as one HTML file, with no script and nothing to fetch.
import sharp from 'sharp';
import type { PixelBox } from '../../core/contracts/index.ts';
import type { AttentionOverlap } from '../attention.ts';
import { pictureFor, type Result } from '../evaluate-scene.ts';
import type { Sheet } from '../run.ts';
import { errorOf, isRight, type Figure, type Row } from './scores.ts';
import { cellOf, numberOf, titleOf } from './table.ts';

class Html {
  readonly markup: string;
  constructor(markup: string) {
    this.markup = markup;
  }
}

type Part = Html | string | number | false | undefined | Part[];

const markupOf = (part: Part): string =>
  part instanceof Html
    ? part.markup
    : Array.isArray(part)
      ? part.map(markupOf).join('')
      : String(part === false ? '' : (part ?? '')).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** A template tag that escapes every value, except those that are already `Html`. */
const markup = (texts: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(texts.map((text, i) => text + markupOf(parts[i])).join(''));

const MAX_FAILURES = 12;
const MAX_DISTANCE_ERROR = 0.25;
const STYLE = new Html(`
body{font:15px/1.45 system-ui,sans-serif;color:#1d2430;max-width:1100px;margin:2em auto;padding:0 1em}
h2{margin-top:2.5em;overflow-wrap:anywhere}
.wide{overflow-x:auto}table{border-collapse:collapse;width:100%}
th,td{text-align:left;padding:3px 8px;font-variant-numeric:tabular-nums}
tr.group th{padding-top:1em;border-bottom:1px solid #c9d1db}
.model{color:#b45309}.sidewise{color:#0a62c9}
.bars{position:relative;width:220px;height:22px;background:#eef1f5}
.bars *{position:absolute}.bars .sidewise{top:11px}
.bar{height:10px;background:currentColor;opacity:.55}
.range{height:2px;margin-top:4px;background:currentColor}
.chance{height:22px;border-left:2px dotted #1d2430}
.gallery{display:grid;grid-template-columns:repeat(auto-fill,minmax(240px,1fr));gap:1.2em}
figure{margin:0;font-size:13px}img{width:100%;display:block}
.picture{position:relative}.picture svg{position:absolute;inset:0;width:100%;height:100%}
figure p{margin:.3em 0;white-space:pre-wrap;overflow-wrap:anywhere}
@media(max-width:700px){
h1{font-size:1.6em}h2{font-size:1.2em}table,tbody{display:block;font-size:13px}
tr{display:grid;grid-template-columns:2.6em 4.6em 1fr 1fr}th,td{padding:2px 3px}
tr>:first-child,tr>:last-child{grid-column:1/-1}td:first-child{padding-top:.7em;font-weight:600}.bars{width:100%}
}`);

function barsOf({ model, sidewise }: Row): Html {
  const percent = (share: number): string => `${(100 * Math.max(0, Math.min(1, share))).toFixed(1)}%`;
  const bar = (by: string, figure?: Figure): Part =>
    figure &&
    Number.isFinite(figure.value) &&
    markup`<div class="bar ${by}" style="width:${percent(figure.value)}"></div><div class="range ${by}" style="left:${percent(figure.interval[0])};right:${percent(1 - figure.interval[1])}"></div>`;
  const { chance } = (model ?? sidewise)!;
  return markup`<div class="bars">${bar('model', model)}${bar('sidewise', sidewise)}${Number.isFinite(chance) && markup`<div class="chance" style="left:${percent(chance)}"></div>`}</div>`;
}

function tableOf({ rows }: Sheet): Html {
  const lines = rows.map((row, i) => {
    const { group, name, unit, model, sidewise } = row;
    const { n, chance } = (model ?? sidewise)!;
    return markup`${group !== rows[i - 1]?.group && markup`<tr class="group"><th colspan="6">${group}</th></tr>`}
<tr><td>${name}</td><td>${n}</td><td>${numberOf(chance, unit)}</td><td class="model">${cellOf(model, unit)}</td><td class="sidewise">${cellOf(sidewise, unit)}</td><td>${barsOf(row)}</td></tr>`;
  });
  return markup`<div class="wide"><table><tr><th></th><th>n</th><th>Chance</th><th class="model">Model alone</th><th class="sidewise">With sidewise</th><th></th></tr>${lines}</table></div>`;
}

/** On logarithmic axes, from 5 cm to 50 m; answers beyond that sit at the edge. */
function distancesOf({ results }: Sheet): Part {
  const answered = results.filter(({ answer }) => typeof answer === 'number');
  const at = (metres: number): number => 100 * Math.max(0, Math.min(3, Math.log10(metres / 0.05)));
  const ticks = [0.1, 1, 10].map(
    (metres) =>
      markup`<text x="${at(metres)}" y="316" text-anchor="middle">${metres}</text><text x="-6" y="${304 - at(metres)}" text-anchor="end">${metres}</text>`,
  );
  const dots = answered.map(
    ({ by, answer, question }) =>
      markup`<circle class="${by}" cx="${at(question.truth as number).toFixed(1)}" cy="${(300 - at(answer as number)).toFixed(1)}" r="3" fill="currentColor" opacity=".55"/>`,
  );
  return (
    answered.length > 0 &&
    markup`<h3>Distances</h3><svg viewBox="-55 -10 370 350" width="420" style="max-width:100%" font-size="12" role="img" aria-label="Answered against true distance">
<rect width="300" height="300" fill="#eef1f5"/><path d="M0 300L300 0" stroke="#8a94a3"/>${ticks}${dots}
<text x="150" y="334" text-anchor="middle">true, in metres</text><text transform="translate(-40 150) rotate(-90)" text-anchor="middle">answered</text></svg>`
  );
}

const hasFailed = (result: Result): boolean =>
  result.contradictsSteps === true ||
  (typeof result.answer === 'number' ? errorOf(result) > MAX_DISTANCE_ERROR : !isRight(result));

/** One from each kind of question and scene in turn. */
function varied(failures: Result[]): Result[] {
  const kinds = [
    ...Map.groupBy(failures, ({ question: { measure, variant }, contradictsSteps }) =>
      contradictsSteps ? 'contradiction' : (variant?.control ?? variant?.style ?? measure),
    ).values(),
  ];
  const steps = kinds.filter(([{ question }]) => question.variant?.style === 'steps');
  const order = [...new Set([...steps, ...kinds])];
  const picks = [0, 1, 2].flatMap((round) =>
    order.map((kind, i) => kind[Math.floor((((i + 1) * 0.382 + round / 3) % 1) * kind.length)]),
  );
  return [...new Set(picks)].slice(0, MAX_FAILURES);
}

function overlayOf({ cells, things }: AttentionOverlap): Html {
  const maxWeight = Math.max(...cells.map(({ weight }) => weight));
  const rectangle = ([x0, y0, x1, y1]: PixelBox, style: string): Html =>
    markup`<rect x="${x0.toFixed(3)}" y="${y0.toFixed(3)}" width="${(x1 - x0).toFixed(3)}" height="${(y1 - y0).toFixed(3)}" style="${style}"/>`;
  // Cells with little attention are dimmed.
  return markup`<svg viewBox="0 0 1 1" preserveAspectRatio="none" shape-rendering="crispEdges">${cells.map(({ box, weight }) => rectangle(box, `opacity:${(0.85 * (1 - Math.sqrt(weight / maxWeight))).toFixed(2)}`))}${things.map((box) => rectangle(box, 'fill:none;stroke:#fff;stroke-width:.006'))}</svg>`;
}

async function cardOf(
  { by, scene, question, prompt, answer, said, contradictsSteps }: Result,
  { parameters }: Sheet,
  overlap?: AttentionOverlap,
): Promise<Html> {
  const shown = (value?: string | number): string =>
    typeof value === 'number' ? `${value.toFixed(2)} m` : (value ?? 'none');
  const picture = await pictureFor(question, scene, parameters);
  const jpeg = picture && (await sharp(picture.jpeg).resize(320).jpeg().toBuffer()).toString('base64');
  return markup`<figure>${jpeg ? markup`<div class="picture"><img alt="${scene.folder}" src="data:image/jpeg;base64,${jpeg}">${overlap && overlayOf(overlap)}</div>` : markup`<p><i>No picture was sent.</i></p>`}
<p><b>${[question.measure, question.variant?.control ?? question.variant?.style].filter(Boolean).join(', ')}</b> in ${scene.folder}</p><p>${prompt ?? question.text}</p>
${said && markup`<p class="${by}">${said}</p>`}<p>Answer: <b>${shown(answer)}</b>. Truth: <b>${shown(question.truth)}</b>.${contradictsSteps && ' The steps contradict the answer.'}</p>
${overlap && markup`<p><b>${numberOf(overlap.share, 'share')}</b> of its attention is on the outlined things, in ${numberOf(overlap.chance, 'share')} of the picture.</p>`}</figure>`;
}

async function galleryOf(sheet: Sheet, by: Result['by'], title: string): Promise<Part> {
  const own = sheet.results.filter((result) => result.by === by);
  const failures = own.filter(hasFailed);
  const cards = await Promise.all(varied(failures).map((result) => cardOf(result, sheet)));
  const count = failures.length > 0 ? `failures (${cards.length} of ${failures.length} shown)` : 'no failures';
  return own.length > 0 && markup`<h3>${title}: ${count}</h3><div class="gallery">${cards}</div>`;
}

async function attentionOf(sheet: Sheet): Promise<Part> {
  const cards = await Promise.all(
    varied(sheet.results.filter(({ overlap }) => overlap)).map((result) => cardOf(result, sheet, result.overlap)),
  );
  return cards.length > 0 && markup`<h3>Where the model looked</h3><div class="gallery">${cards}</div>`;
}

export async function pageOf(sheets: Sheet[]): Promise<string> {
  const sections: Html[] = [];
  for (const sheet of sheets) {
    sections.push(
      markup`<h2>${titleOf(sheet)}</h2>${tableOf(sheet)}${distancesOf(sheet)}${await attentionOf(sheet)}${await galleryOf(sheet, 'sidewise', 'With sidewise')}${await galleryOf(sheet, 'model', 'Model alone')}`,
    );
  }
  return markup`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>sidewise eval</title><style>${STYLE}</style><h1>A model's sense of space</h1>
<p>Each question is answered by the <b class="model">model alone</b>, and <b class="sidewise">with sidewise</b>, which gets the frames and the names.
Figures are over the answered questions, with a 95% interval; the dotted line is chance. For errors and contradictions, less is better.</p>${sections}</html>`
    .markup;
}
