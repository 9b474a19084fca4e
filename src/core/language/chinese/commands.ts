// The clauses of a Chinese command. Each is a step, or a part of one: the way to a goal may have its own clause.
import * as p from 'peberminta';
import { opposite } from '../../contracts/index.ts';
import { radians, scaled, type Vec3 } from '../../geometry/index.ts';
import type { Command, TaskFields } from '../utterance.ts';
import type { Memo } from '../grammar/notation.ts';
import { UNIT } from '../grammar/relations.ts';
import { BEHIND, BESIDE, FRONT, IN, measureWord, name, ON, side, SIDES, YOU } from './names.ts';
import { viewpoint } from './questions.ts';
import { length, maybe, meaning, number, phrase, word, type Parser } from './words.ts';

export type Clause =
  /** `goal` ends at a thing, `way` passes one, `placing` moves one, and `aside` adds to the step that it is in. */
  | { kind: 'goal' | 'way' | 'placing' | 'aside'; fields: TaskFields }
  /** A way that is given by forbidding the other. */
  | { kind: 'ban'; fields: TaskFields }
  /** In the base frame: of the robot, or of an arm's tool. */
  | { kind: 'move'; offsetM: Vec3 }
  | { kind: 'step'; command: Command };

const step = (command: Command): Clause => ({ kind: 'step', command });
const goal = (fields: TaskFields): Clause => ({ kind: 'goal', fields });
const way = (fields: TaskFields): Clause => ({ kind: 'way', fields });

const TRAVEL = '走 移 移动 开 驶 行驶 跑 前进 导航 过去 走过去 开过去 过来 行进 运动';
const THERE = '那里 那儿 那边 那 这边 这里 这儿 处 跟前 面前 位置 所在的位置 所在位置 地方';
const AND = '和 与 跟';
const BETWEEN = '之间 中间 间';
const ABOVE = '上方 正上方';

const twoThings: Parser<[string, string]> = p.first(
  phrase([name, AND, name, '的?', BETWEEN], (one, other) => [one, other]),
  phrase(['那 这?', '两个 两把 两张 两只 两台 两根 两扇', name, '的?', BETWEEN], (both) => [both, both]),
);

const namedSide = meaning({ ...SIDES, front: FRONT, behind: BEHIND, above: ABOVE });

/** Before a verb, 前 and 后 may also mean "before" and "after", as in 到门口前左转. */
const there = p.first(
  phrase(['的?', `${THERE} ${BESIDE}`], () => true),
  phrase(['前', p.ahead(p.first(word(', 停 去 来 吧'), p.end))], () => true),
);

const away = phrase([length, '处 的地方 的位置'], (metres) => metres);

const onAhead = p.first(
  phrase(['一直?', '往前 向前 朝前', '一直?', TRAVEL], () => true),
  word('直走 直行 一直走'),
);

/** Where a robot ends, by a thing. */
const spot: Parser<Clause> = p.first(
  phrase([twoThings], (names) => step({ kind: 'between', names, passes: false })),
  phrase(['离 距离 距', name, length, '远?', '的?', '地方 处 位置?'], (target, standoff) => goal({ target, standoff })),
  phrase([name, '的?', namedSide, maybe(away)], (obstacle, named, standoff) =>
    goal({ obstacle, side: named, ...(standoff && { standoff }) }),
  ),
  phrase([name, maybe(there), maybe(away)], (target, _, standoff) => goal({ target, ...(standoff && { standoff }) })),
);

const goingTo: Parser<Clause> = p.longest(
  phrase([onAhead, ',?', '一直?', `${TRAVEL}?`, '到 直到', spot], (_, clause) => clause),
  phrase(['往前 向前 一直?', `${TRAVEL} 来 回 去 绕?`, '到 至 去 向 往 到达', spot, '去 来?'], (clause) => clause),
  phrase(
    [
      '去 过去 过来 前往 靠近 接近 走近 去找 找 找到 寻找 返回 回 来 抵达 停在 停到 站在 站到 停靠在',
      '一下?',
      spot,
      '去?',
    ],
    (clause) => clause,
  ),
  phrase(['朝 朝着 向 向着 往', name, `${THERE} 的方向 方向?`, `${TRAVEL} 走去 去 靠近 开去`], (target) =>
    goal({ target }),
  ),
  phrase(['在', spot, '停 停下 停下来 停住 停止 停车'], (clause) => clause),
);

/** What ends a verb of passing. In 绕过去沙发那里, the 去 belongs to the next clause. */
const onwards = p.first(p.ahead(goingTo) as Parser<unknown>, maybe(word('去 来')));
const PASSES = '绕过 绕开 经过 通过 越过 走过 开过 穿过 避开 躲开 避让 超过 路过';
const passes = p.first(
  phrase([`${PASSES} 绕 绕行 绕道 通行 过`, '它?', onwards], () => true),
  p.map(p.ahead(goingTo), () => true),
  word(TRAVEL),
);

const ALONG = '从 由 打 沿 沿着 顺着 贴着 挨着 靠 靠着 在';
const FROM = `${ALONG} 往 向`;
const obstacle: Parser<TaskFields> = p.first(
  phrase([name], (thing) => ({ obstacle: thing })),
  phrase(['它 他 她'], () => ({})),
);

const passing: Parser<Clause> = p.first(
  phrase(['从', twoThings, passes], (names) => step({ kind: 'between', names, passes: true })),
  phrase(['穿过 通过', twoThings], (names) => step({ kind: 'between', names, passes: true })),
  phrase([ALONG, obstacle, '的?', side, passes], (thing, named) => way({ ...thing, side: named })),
  phrase(['别 不要 不许', '从 走', obstacle, '的?', side, maybe(passes)], (thing, named) => ({
    kind: 'ban',
    fields: { ...thing, side: opposite(named) },
  })),
  phrase([FROM, side, PASSES, name], (named, thing) => way({ obstacle: thing, side: named })),
  phrase(['从 靠 沿 沿着', side, passes], (named) => way({ side: named })),
  phrase(['走', side], (named) => way({ side: named })),
  phrase([`${PASSES} 走 绕 走在 保持在`, obstacle, '的?', side, '过去?'], (thing, named) =>
    way({ ...thing, side: named }),
  ),
  phrase(['穿过 穿越', name], (thing) => step({ kind: 'through', name: thing })),
  phrase([`${PASSES} 绕着 别撞到 不要撞到 别碰到 不要碰到 别撞 不要撞`, obstacle, '时 的时候?'], way),
  // The robot is on the other side of a thing that it keeps on one of its own.
  phrase(['让 保持 使 把', name, '保持 始终 一直 留?', '在', YOU, '的?', side], (thing, own) =>
    way({ obstacle: thing, side: opposite(own) }),
  ),
);

const direction = meaning({ ...SIDES, ahead: `前 ${FRONT}`, back: '后 后面 后方', up: '上 上方', down: '下 下方' });

const offset: Parser<Vec3> = phrase(
  [
    p.first(
      phrase(['向 往 朝', direction, `${TRAVEL} 移 挪 挪动 平移 推 退 抬 抬高 直行?`], (one) => one),
      meaning({
        ahead: '前进 直走 直行 前移',
        back: '后退 倒退 退后 后移',
        left: '左移',
        right: '右移',
        up: '上升 上移 抬高 升高',
        down: '下降 下移 降低',
      }),
    ),
    length,
  ],
  (one, metres) => (metres > 0 ? (scaled(UNIT[one], metres).map((value) => value + 0) as Vec3) : undefined),
);

const degrees = phrase([number, '度 °'], (value) => value);
const turnBy = (to: string, angleDeg = 90): Clause =>
  step({ kind: 'turn', yawRad: radians(to === 'left' ? angleDeg : -angleDeg) });

const moving: Parser<Clause> = p.first(
  phrase([offset], (offsetM) => ({ kind: 'move', offsetM })),
  phrase(['原地?', '向 往 朝?', side, '转 转弯 拐 旋转 转动 转身', maybe(degrees)], (to, angleDeg) =>
    turnBy(to, angleDeg),
  ),
  phrase(['原地?', meaning({ left: '逆时针', right: '顺时针' }), '转 旋转 转动', degrees], (to, angleDeg) =>
    turnBy(to, angleDeg),
  ),
  phrase(['原地?', '掉头 调头 向后转 往后转 转身 转过身 转过身去'], () => turnBy('left', 180)),
  phrase(['转过去 转过来 转身?', '面向 面对 面朝 转向 朝向 看向 对准 对着', name], (thing) =>
    step({ kind: 'face', name: thing }),
  ),
  phrase(['跟着 跟随 跟上 跟住 跟踪', name, '走?'], (thing) => step({ kind: 'follow', name: thing })),
);

const PICKS = '拿起 拿起来 抓起 抓起来 捡起 捡起来 抓取 拿 抓 夹起 取';
const PUTS = '放 放置 摆 摆放 移 移动 挪 搬 拿 搁 推 扔 丢 装 叠 堆';
const taken = p.first(
  phrase(['把 将', name, maybe(phrase([PICKS, ',?', '然后 再?', p.ahead(word(PUTS))], () => true))], (thing) => thing),
  phrase([PICKS, name, ',?', '然后 再 并 并且?', '把它 将它 将其?'], (thing) => thing),
  phrase([name, '给我 帮我?', p.ahead(word(PUTS))], (thing) => thing),
);

const relation = meaning({ on: ON, in: IN, 'next to': BESIDE });

const putAt: Parser<(thing: string) => Clause> = p.first(
  phrase([twoThings], (anchors) => (thing: string) => step({ kind: 'put', name: thing, relation: 'between', anchors })),
  phrase([name, '的?', namedSide], (anchor, named) => (thing: string): Clause => ({
    kind: 'placing',
    fields: { target: thing, obstacle: anchor, side: named },
  })),
  phrase(
    [name, '的?', relation],
    (anchor, how) => (thing: string) => step({ kind: 'put', name: thing, relation: how, anchors: [anchor] }),
  ),
);

const placing: Parser<Clause> = p.first(
  phrase([taken, PUTS, '到 在 至 于?', putAt, '去?'], (thing, put) => put(thing)),
  phrase([taken, PUTS, '进 入', name, `${IN}?`, '去?'], (thing, anchor) =>
    step({ kind: 'put', name: thing, relation: 'in', anchors: [anchor] }),
  ),
  phrase([taken, offset], (thing, offsetM) => step({ kind: 'shift', name: thing, offsetM })),
);

const aside: Parser<Clause> = phrase(
  [
    p.first<string, Memo, TaskFields>(
      // The shell looks up only a frame that the task's own field names.
      phrase([viewpoint], (from) => (['robot', 'camera'].includes(from) ? { viewpoint: from } : undefined)),
      phrase([`${FRONT} 路上 中间`, '有', maybe(measureWord), name], (_, thing) => ({ obstacle: thing })),
      phrase(['保持', length, '的?', '距离'], (standoff) => ({ standoff })),
    ),
  ],
  (fields) => ({ kind: 'aside', fields }),
);

export const clause: Parser<Clause> = p.longest(placing, passing, moving, goingTo, aside);
