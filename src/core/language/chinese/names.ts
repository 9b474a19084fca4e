// Reads a Chinese name into an English one, with any place in it: 桌子上的红杯子 is "red cup on the table".
import * as p from 'peberminta';
import { memoised } from '../grammar/notation.ts';
import { withArticle } from '../words.ts';
import { ADJECTIVES, CLOTHES, MEASURE_WORDS, NOUNS } from './lexicon.ts';
import { latin, maybe, meaning, number, phrase, word, wordIn, type Parser } from './words.ts';

/** In English a place at the end of a name belongs to its first noun, so a name that `endsInPlace` cannot be an anchor. */
interface Name {
  text: string;
  endsInPlace?: boolean;
}

export const SIDES = {
  left: '左 左边 左侧 左面 左方 左手边 左手侧 左边儿',
  right: '右 右边 右侧 右面 右方 右手边 右手侧 右边儿',
};
export const FRONT = '前面 前方 前边 前头 正前方';
export const BEHIND = '后面 后方 后边 后头 背后 身后';
export const BESIDE = '旁 旁边 边 边上 附近 身边 身旁';
export const ON = '上 上面 上边 上头 顶上';
export const IN = '里 里面 里边 里头 内 中';
export const YOU = '你 您 妳 机器人';

export const side = meaning(SIDES);
export const measureWord = word(MEASURE_WORDS);

const noun = memoised(p.first(wordIn(NOUNS), latin));
const anyAdjective = wordIn(ADJECTIVES);

/** The longer word decides: 白板 is a whiteboard and not a white board, and 金属 is not gold. */
const adjective: Parser<string> = (data, start) => {
  const [asAdjective, asNoun] = [anyAdjective(data, start), noun(data, start)];
  if (!asAdjective.matched || !asNoun.matched || asAdjective.position > asNoun.position) return asAdjective;
  const isBeforeNoun = asAdjective.position === asNoun.position && noun(data, asNoun.position).matched;
  return isBeforeNoun ? asAdjective : { matched: false };
};

/** 那把, 这个 or 一张. A measure word may also begin the noun, as in 那台灯 and 这面包. */
const determiner = p.first(
  phrase(
    ['那 这 那一 这一 一', p.first(p.ahead(p.filter(noun, (_, __, start, end) => end > start + 1)), measureWord)],
    () => '',
  ),
  phrase(['那些 这些 那 这 我的 你的 我们的'], () => ''),
);

const adjectives = memoised(p.many(phrase([adjective, '的?', maybe(determiner)], (english) => english)));

const container = meaning({ bottle: '瓶', cup: '杯', can: '罐', box: '盒 箱', bag: '袋' });

/** Such as 红色的咖啡杯, in which all but the last noun say what kind it is, or 那瓶水. */
const plain: Parser<string> = p.first(
  phrase(['那 这 那一 这一 一', container, noun], (vessel, content) => `${vessel} of ${content}`),
  phrase([maybe(determiner), adjectives, p.takeMinMax(noun, 1, 3)], (_, qualities, nouns) =>
    [...qualities, ...nouns].join(' '),
  ),
);

function inClothes(qualities: string[], garment: string): string {
  if (garment === 'clothes' && qualities.length > 0) return `in ${qualities.join(' ')}`;
  const words = [...qualities, garment.replace(/^(?:shoe|boot|slipper|sock|glove)$/, '$&s')].join(' ');
  return `in ${/(?<!s)s$/.test(words) ? words : withArticle(words)}`;
}

/** What follows the noun in English: 穿绿色上衣的 is "in a green shirt". */
const looks: Parser<string> = p.first(
  phrase(
    ['穿 穿着 身穿 戴 戴着 带着?', maybe(determiner), adjectives, wordIn(CLOTHES), '的'],
    (_, qualities, garment) => inClothes(qualities, garment),
  ),
  phrase([p.many1(adjective), '衣', p.ahead(noun)], (qualities) => inClothes(qualities, 'clothes')),
  phrase(['穿 穿着', p.many1(adjective), '的'], (qualities) => inClothes(qualities, 'clothes')),
  phrase(['拿着 抱着 提着 背着', plain, '的'], (held) => `with ${withArticle(held)}`),
);

const described: Parser<string> = p.first(
  phrase([maybe(determiner), looks, plain], (_, after, head) => `${head} ${after}`),
  phrase([looks, '那位 这位'], (after) => `person ${after}`),
  plain,
);

const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const ordinal = phrase(['第', number, measureWord], (count) => ORDINALS[count - 1]);

type Qualifier = (head: string) => Name;
const before =
  (english: string): Qualifier =>
  (head) => ({ text: `${english} ${head}` });
const after =
  (english: string, first = ''): Qualifier =>
  (head) => ({ text: `${first} ${head} ${english}`.trim(), endsInPlace: true });

/** A place that needs no other thing. */
const ownPlace: Parser<Qualifier> = p.first(
  phrase(['从?', side, '数 起 数起', ordinal], (from, nth) => after(`from the ${from}`, nth)),
  phrase([`${YOU}?`, side, '的?', ordinal], (along, nth) => after(`on the ${along}`, nth)),
  phrase([ordinal], (nth) => after('', nth)),
  phrase(['最 最靠', side], (way) => before(`${way}most`)),
  phrase([`${YOU} 靠?`, '的?', side], (way) => before(way)),
  phrase([maybe(phrase(['离 距离 距', YOU], () => '')), meaning({ nearest: '最近', farthest: '最远' })], (_, english) =>
    before(english),
  ),
  phrase([meaning({ nearest: '近处 附近', farthest: '远处', middle: '中间 正中间 最中间 中央 当中' })], (english) =>
    before(english),
  ),
  phrase([`${YOU}?`, `${FRONT} 面前 眼前`], () => after('in front of you')),
  phrase(
    [
      '在 放在 掉在 挂在?',
      meaning({
        'on the floor': '地上 地面上 地板上',
        'on the wall': '墙上 墙壁上',
        'by the wall': '墙边 靠墙 靠着墙',
      }),
    ],
    (english) => after(english),
  ),
);

const placed: Parser<Name> = memoised(
  p.first(
    phrase([maybe(determiner), ownPlace, '的?', described], (_, qualify, head) => qualify(head)),
    phrase([described], (text) => ({ text })),
  ),
);

function related(head: Name, relation: string, anchor: Name): Name | undefined {
  if (anchor.endsInPlace || head.endsInPlace) return undefined;
  return { text: `${head.text} ${relation} the ${anchor.text}` };
}

const relation = meaning({
  on: ON,
  in: IN,
  under: '下 下面 下边 下方 底下',
  'next to': BESIDE,
  'left of': SIDES.left,
  'right of': SIDES.right,
  'in front of': `${FRONT} 前`,
  behind: `${BEHIND} 后`,
});

const farness = meaning({ 'nearest to': '最近', 'farthest from': '最远' });

const first: Parser<Name> = p.first(
  phrase([maybe(determiner), '离 距离 距', placed, farness, '的?', placed], (_, anchor, how, head) =>
    related(head, how, anchor),
  ),
  phrase(
    [
      maybe(determiner),
      meaning({ 'next to': '靠近 挨着 靠着 紧挨着 靠', 'nearest to': '最靠近' }),
      placed,
      '的',
      placed,
    ],
    (_, how, anchor, head) => related(head, how, anchor),
  ),
  phrase([maybe(determiner), '在 放在', placed, '的?', relation, '的', placed], (_, anchor, how, head) =>
    related(head, how, anchor),
  ),
  placed,
);

const link = phrase(['的?', relation, '的?', placed], (how, head) => ({ how, head }));

/** In 门旁边的桌子上的杯子, each thing is the anchor of the next. */
const chained: Parser<Name> = phrase([first, p.many(link)], (start, links) =>
  links.reduce<Name | undefined>((anchor, { how, head }) => anchor && related(head, how, anchor), start),
);

export const name: Parser<string> = memoised(p.map(chained, ({ text }) => text));

/** 桌子上有几个杯子 gives the place of a thing before the thing. */
export const placeOfThings: Parser<(head: string) => string | undefined> = p.first(
  phrase([ownPlace], (qualify) => (head: string) => qualify(head).text),
  phrase([chained, '的?', relation], (anchor, how) => (head: string) => related({ text: head }, how, anchor)?.text),
);
