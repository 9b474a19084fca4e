// The labels of a panel. Each goes as near to its point as it can without covering another.
import type { SKRSContext2D } from '@napi-rs/canvas';
import type { PixelBox } from '../../core/contracts/index.ts';
import { minBy, sharedArea, type Pixel } from '../../core/geometry/index.ts';
import { font } from './canvas.ts';
import { line, type Label } from './style.ts';

type Size = [widthPx: number, heightPx: number];
type Placed = Label & { box: PixelBox };

const HEIGHT_PX = 19;
const PADDING_PX = 5;
const GAP_PX = 1;
const DROP_PX = 5;
/** Round a point that must stay in sight, such as the robot or its goal. */
const CLEAR_PX = 18;
/** Any farther from its point, a label would only confuse. */
const MAX_SHIFT_PX = 120;

const clamp = (value: number, low: number, high: number): number => Math.max(low, Math.min(high, value));

function clearBoxOf(point: Pixel): PixelBox {
  const [x, y] = point.map(Math.round);
  return [x - CLEAR_PX, y - CLEAR_PX, x + CLEAR_PX, y + CLEAR_PX];
}

/** The nearest free place is the wanted one, or else it touches a label that is in the way. */
function freePlaceFor(
  { at: [x, y], isBelow }: Label,
  widthPx: number,
  taken: PixelBox[],
  panel: Size,
): PixelBox | undefined {
  const [maxLeft, maxTop] = [panel[0] - widthPx, panel[1] - HEIGHT_PX];
  const wantedLeft = Math.round(clamp(x - widthPx / 2, 0, maxLeft));
  const wantedTop = Math.round(clamp(isBelow ? y + DROP_PX : y - HEIGHT_PX - GAP_PX, 0, maxTop));
  const shiftOf = ([left, top]: PixelBox): number => Math.hypot(left - wantedLeft, top - wantedTop);
  const lefts = [wantedLeft, ...taken.flatMap(([left, , right]) => [left - widthPx - GAP_PX, right + GAP_PX])];
  const tops = [wantedTop, ...taken.flatMap(([, top, , bottom]) => [top - HEIGHT_PX - GAP_PX, bottom + GAP_PX])];
  const nearTops = tops.filter((top) => top >= 0 && top <= maxTop && Math.abs(top - wantedTop) <= MAX_SHIFT_PX);
  const free = lefts
    .filter((left) => left >= 0 && left <= maxLeft && Math.abs(left - wantedLeft) <= MAX_SHIFT_PX)
    .flatMap((left) => nearTops.map((top): PixelBox => [left, top, left + widthPx, top + HEIGHT_PX]))
    .filter((box) => taken.every((other) => sharedArea(box, other) === 0));
  return free.length > 0 ? minBy(free, shiftOf) : undefined;
}

/** Earlier labels get the better places, and one that finds no room is left out. Returns those that are drawn. */
export function drawLabels(context: SKRSContext2D, labels: Label[], panel: Size, keptClear: Pixel[] = []): Placed[] {
  context.font = font(13);
  const placed: Placed[] = [];
  const taken = keptClear.map(clearBoxOf);
  for (const label of labels) {
    const widthPx = Math.min(panel[0], Math.ceil(context.measureText(label.text).width) + 2 * PADDING_PX);
    const box = freePlaceFor(label, widthPx, taken, panel);
    if (!box) continue;
    placed.push({ ...label, box });
    taken.push(box);
  }
  // First, so that no line crosses a label.
  for (const { at, color, box } of placed)
    line(context, at, [clamp(at[0], box[0], box[2]), clamp(at[1], box[1], box[3])], color, 1.5);
  for (const { text, color, box } of placed) {
    const [left, top, right] = box;
    context.fillStyle = color;
    context.fillRect(left, top, right - left, HEIGHT_PX);
    context.fillStyle = 'white';
    context.fillText(text, left + PADDING_PX, top + 14, right - left - 2 * PADDING_PX);
  }
  return placed;
}
