// The questions that can be asked in Chinese.
import * as p from 'peberminta';
import type { SceneQuestion } from '../utterance.ts';
import type { Memo } from '../grammar/notation.ts';
import { BEHIND, FRONT, measureWord, name, placeOfThings, side, SIDES, YOU } from './names.ts';
import { latin, maybe, meaning, number, phrase, word, type Parser } from './words.ts';

const CAMERA = '相机 摄像头 摄像机 镜头';
const PICTURE = '画面 图片 图像 照片 图';
const WHERE = '哪 哪里 哪儿 哪个位置 什么位置 什么地方 哪个地方 何处';
const WHICH_SIDE = '哪边 哪一边 哪侧 哪一侧 哪面 哪一面 哪个方向 什么方向 哪个方位 什么方位 哪一个方向';
const HOW_FAR = '多远 多远距离 多少米 几米 多少距离 多少厘米 多少公分 几公尺';
const HOW_MUCH = `多少 多大 ${HOW_FAR}`;
const IS_AT = '在 是在 位于 处于 现在在 目前在 是';

const frame = p.first(meaning({ robot: YOU, camera: `${CAMERA} ${PICTURE}` }), latin);

/** Whose left is meant: 从相机的角度看. */
export const viewpoint: Parser<string> = p.first(
  phrase(
    ['从 以 按 按照 站在 在', frame, '的?', '角度 视角 方向 坐标系 坐标系中 坐标系下 坐标系里', '看 来看 看来 来说?'],
    (one) => one,
  ),
  phrase(['从 在 对 对于', frame, '上 中 里 这边?', '看 来看 看来 看去 来说 而言'], (one) => one),
  phrase(['以', frame, '为', '参照 参考 基准 准 参照系 参考系'], (one) => one),
  phrase(['在?', PICTURE, '里 中 上 里面'], () => 'camera'),
);

type Unviewed = { name: string; anchor?: string; viewpoint?: string; asked?: 'left' | 'right' | 'front' | 'behind' };

const direction = meaning({ ...SIDES, front: `${FRONT} 前`, behind: `${BEHIND} 后` });

/** A thing, or the viewpoint itself. */
const anchor: Parser<Omit<Unviewed, 'name'>> = p.longest<string, Memo, Omit<Unviewed, 'name'>>(
  phrase([meaning({ robot: YOU, camera: `${CAMERA} ${PICTURE}` })], (own) => ({ viewpoint: own })),
  phrase([name], (thing) => ({ anchor: thing })),
);

/** 哪一边, or 左边还是右边. A choice between front and behind is asked as the first of them. */
const whichSide: Parser<Pick<Unviewed, 'asked'>> = p.first(
  phrase([WHICH_SIDE], () => ({})),
  phrase([direction, ',?', '还是 或者 或', '在?', direction], (one, other) => {
    const isAcross = [one, other].every((way) => way in SIDES);
    if (one === other || (!isAcross && [one, other].some((way) => way in SIDES))) return undefined;
    return isAcross ? {} : { asked: one };
  }),
);

const ofAnchor = phrase([anchor, '的?'], (one) => one);

const sideQuestion: Parser<Unviewed> = p.longest(
  phrase([name, IS_AT, whichSide], (thing, asked) => ({ name: thing, ...asked })),
  phrase(
    [name, IS_AT, name, '的?', side, ',?', '还是', '在?', name, '的?', side],
    (thing, one, first, other, second) =>
      one === other && first !== second ? { name: thing, anchor: one } : undefined,
  ),
  phrase([name, IS_AT, ofAnchor, WHERE], (thing, of) => ({ name: thing, ...of })),
  phrase([name, IS_AT, ofAnchor, whichSide], (thing, of, asked) => ({ name: thing, ...of, ...asked })),
  phrase([name, '相对于 相对', ofAnchor, '来说 而言?', `${IS_AT}?`, whichSide], (thing, of, asked) => ({
    name: thing,
    ...of,
    ...asked,
  })),
  phrase([maybe(ofAnchor), whichSide, '有 是', name], (of, asked, thing) => ({ name: thing, ...of, ...asked })),
  phrase([name, '和 与 跟', name, ',?', '哪个 哪一个 谁', '在 更靠 靠', side], (thing, other) => ({
    name: thing,
    anchor: other,
  })),
  phrase([ofAnchor, direction, '的?', '是不是', name], (of, asked, thing) => ({ name: thing, ...of, asked })),
  phrase([ofAnchor, direction, '的?', '是', name, '吗 么'], (of, asked, thing) => ({ name: thing, ...of, asked })),
  phrase([name, '在不在 是不是在 是否在', maybe(ofAnchor), direction], (thing, of, asked) => ({
    name: thing,
    ...of,
    asked,
  })),
  phrase(
    [name, `${IS_AT} 放在`, maybe(ofAnchor), direction, ',?', '吗 么 对吗 是吗 对不对 对吧 是吧'],
    (thing, of, asked) => ({
      name: thing,
      ...of,
      asked,
    }),
  ),
);

const viewed = phrase([viewpoint, ',?'], (one) => one);

const viewedSide: Parser<SceneQuestion> = phrase(
  [maybe(viewed), sideQuestion, maybe(phrase([',?', viewpoint], (one) => one))],
  (first, question, last) => {
    const given = new Set([first, question.viewpoint, last].filter((one) => one !== undefined));
    return given.size > 1 ? undefined : { kind: 'side', ...question, viewpoint: [...given].at(0) ?? 'robot' };
  },
);

/** Undefined is the robot. */
const end: Parser<{ thing?: string }> = p.longest(
  phrase([`${YOU} 我 我们 这里 这儿`], () => ({})),
  phrase([name], (thing) => ({ thing })),
);

function distanceOf(...ends: { thing?: string }[]): SceneQuestion | undefined {
  const [thing, other] = ends.flatMap((one) => one.thing ?? []);
  return thing ? { kind: 'distance', name: thing, ...(other && { anchor: other }) } : undefined;
}

const howFar = p.first(
  phrase(['大约 大概 还?', '有 是 相距 相隔 距离 隔?', '大约 大概?', HOW_FAR], () => true),
  phrase(['的?', '距离', '大约 大概?', '是 有 为?', HOW_MUCH], () => true),
);

const distance: Parser<SceneQuestion> = p.first(
  phrase(['从?', end, '现在?', '离 距离 距 到 和 与 跟', end, '之间 间?', howFar], (one, other) =>
    distanceOf(one, other),
  ),
  phrase(['离 距离 到?', end, howFar], (one) => distanceOf(one)),
);

const where: Parser<SceneQuestion> = p.first(
  phrase([name, '的位置?', `${IS_AT} 放在`, WHERE], (thing) => ({ kind: 'where', name: thing })),
  phrase([WHERE, '有 是', name], (thing) => ({ kind: 'where', name: thing })),
);

const howMany = phrase(
  ['几 多少', maybe(p.left(measureWord, p.ahead(p.first(name, p.end as Parser<never>))))],
  () => true,
);
const HERE = `这里 这儿 那里 房间里 屋里 屋子里 周围 附近 视野里 视野中 画面里 画面中 图中 图里 图片里 图片中 你面前 面前 ${YOU}`;
const THERE_ARE = '有 看到 看见 看到了 看见了 能看到 能看见 看得到 看得见';
const ALL = '一共 总共 共?';

type Count = SceneQuestion & { kind: 'count' };

const counted: Parser<Count> = p.first(
  phrase([ALL, THERE_ARE, howMany, name, '在房间里 在这里 在画面里?'], (_, thing) => ({ kind: 'count', name: thing })),
  phrase(['有没有 是否有', '看到 看见?', name], (thing) => ({ kind: 'count', name: thing, asksIfAny: true })),
  phrase([THERE_ARE, name, '了?', '吗 么 没有'], (thing) => ({ kind: 'count', name: thing, asksIfAny: true })),
);

const count: Parser<SceneQuestion> = p.first(
  phrase([`${HERE}?`, counted], (asked) => asked),
  phrase([placeOfThings, counted], (place, asked) => {
    const placed = place(asked.name);
    return placed ? { ...asked, name: placed } : undefined;
  }),
  phrase([name, ALL, '有', howMany], (thing) => ({ kind: 'count', name: thing })),
);

const MOVES = '动 移动 运动 走 走动 跑 滚 滚动 开 去';

const motion: Parser<SceneQuestion> = phrase(
  [
    name,
    '在 正在 正 是 现在?',
    p.first(
      phrase(['往 朝 向 朝着', `${WHICH_SIDE} ${WHERE}`, MOVES], () => true),
      phrase([MOVES, '吗 么'], () => true),
      phrase(['有没有在 是不是在 是否在', MOVES], () => true),
    ),
  ],
  (thing) => ({ kind: 'motion', name: thing }),
);

const later = phrase([number, '秒 秒钟', '后 之后 以后', ',?'], (seconds) => seconds);
const willBeWhere = phrase(['会 将 将会?', '在 到 走到', WHERE], () => true);

const future: Parser<SceneQuestion> = p.first(
  phrase([later, name, willBeWhere], (afterS, thing) => ({ kind: 'future', name: thing, afterS })),
  phrase([name, '在?', later, willBeWhere], (thing, afterS) => ({ kind: 'future', name: thing, afterS })),
);

const opening = word(
  '请问 请 你好 问一下 告诉我 请告诉我 你知道 你能告诉我 能告诉我 看看 看一下 帮我看看 数一下 数一数 机器人, 现在 ,',
);

export const question: Parser<SceneQuestion> = phrase(
  [p.many(opening), p.longest(viewedSide, distance, where, count, motion, future), '呢 啊 呀 吗 了?', ',?', '谢谢?'],
  (_, asked) => asked,
);
