// An evaluation as text and as JSON.
import type { Result } from '../evaluate-scene.ts';
import { MEASURES } from '../question.ts';
import type { Sheet } from '../run.ts';
import type { Figure, Row } from './scores.ts';

export function numberOf(value: number, unit: Row['unit']): string {
  if (!Number.isFinite(value)) return '-';
  return unit === 'correlation'
    ? value.toFixed(2)
    : `${(100 * value).toFixed(unit === 'error' && value < 0.1 ? 1 : 0)}%`;
}

export function cellOf(figure: Figure | undefined, unit: Row['unit']): string {
  if (!figure) return '';
  const [low, high] = figure.interval.map((end) => numberOf(end, unit).replace('%', ''));
  const value = Number.isFinite(figure.value) ? `${numberOf(figure.value, unit)} (${low} to ${high})` : '-';
  return figure.unanswered > 0 ? `${value}, ${Math.max(1, Math.round(100 * figure.unanswered))}% unanswered` : value;
}

export function titleOf({ parameters, set, scenes, shuffledPoses, results }: Sheet): string {
  const asked = [...new Set(results.map(({ question }) => question))].filter(({ variant }) => !variant);
  const counts = [1, 2, 3].map((level) => asked.filter(({ measure }) => MEASURES[measure] === level).length);
  return `${parameters['model.name']} on ${scenes} ${set} scene${scenes === 1 ? '' : 's'}${shuffledPoses ? ', with shuffled poses' : ''}: ${counts.join(' + ')} questions in the three levels`;
}

export function tableOf(sheet: Sheet): string {
  const lines = sheet.rows.flatMap(({ group, name, unit, model, sidewise }, i) => {
    const { n, chance } = (model ?? sidewise)!;
    const line = [`  ${name}`, String(n), numberOf(chance, unit), cellOf(model, unit), cellOf(sidewise, unit)];
    return group === sheet.rows[i - 1]?.group ? [line] : [[group], line];
  });
  const table = [['', 'n', 'chance', 'model alone (95%)', 'with sidewise (95%)'], ...lines];
  const widths = table[0].map((_, column) => Math.max(...table.map((line) => line[column]?.length ?? 0)));
  const textOf = (line: string[]): string => line.map((cell, column) => cell.padEnd(widths[column])).join('  ');
  return [titleOf(sheet), ...table.map((line) => textOf(line).trimEnd())].join('\n');
}

export const summaryOf = ({ parameters, set, scenes, shuffledPoses = false, rows }: Sheet): object => ({
  model: parameters['model.name'],
  set,
  scenes,
  shuffled_poses: shuffledPoses,
  rows,
});

const answerOf = ({ by, scene, question, answer, said, contradictsSteps, attention }: Result): object => ({
  by,
  scene: scene.folder,
  measure: question.measure,
  control: question.variant?.control,
  style: question.variant?.style,
  question: question.text,
  truth: question.truth,
  answer: answer ?? null,
  said,
  contradicts_steps: contradictsSteps,
  attention,
});

export function jsonOf(sheets: Sheet[]): object {
  return { format: 1, sheets: sheets.map((sheet) => ({ ...summaryOf(sheet), answers: sheet.results.map(answerOf) })) };
}
