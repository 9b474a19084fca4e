// Reads a Chinese sentence, or a name, into what the English one would give. It refuses what it cannot read in full.
import * as p from 'peberminta';
import { fault, isFault, type Fault } from '../../contracts/index.ts';
import { radians, toPose, yawPose } from '../../geometry/index.ts';
import type { EngineOptions } from '../../options.ts';
import type { Memo } from '../grammar/notation.ts';
import { LANGUAGE } from '../thresholds.ts';
import type { Command, TaskFields, Utterance } from '../utterance.ts';
import { clause, type Clause } from './commands.ts';
import { name } from './names.ts';
import { question } from './questions.ts';
import { maybe, meaning, normalise, phrase, unknownWordIn, word, type Parser } from './words.ts';

type Robot = Pick<EngineOptions, 'frames' | 'robot'>;

const EXAMPLES = { mobile: '从椅子左边绕过去，走到沙发旁边', arm: '把杯子放到碗的左边' };

const HAN = /\p{Script=Han}/u;
const KANA_OR_HANGUL = /[\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/u;

/** An English sentence may hold a Chinese name, and Japanese and Korean use these characters too. */
export const isChinese = (text: string): boolean =>
  HAN.test(text) && !KANA_OR_HANGUL.test(text) && !/^\W*?[a-z']+,? [a-z]/i.test(text.split(HAN, 1)[0]);

const POLITE =
  '请 请你 请您 麻烦 麻烦你 麻烦您 帮我 帮忙 给我 你 您 机器人 你好 您好 嘿 喂 好 好的 现在 先 首先 马上 立刻 立即 直接 小心 小心地 我想让你 我要你 我需要你 注意 记得 路上 途中 要';
const ASKS = '能 能不能 能否 可以 可不可以';
const THEN = '然后 再 接着 之后 以后 后 随后 最后 接下来';
const PARTICLE = '吧 啊 呀 啦 哦 一下 就行 就好 就可以了 即可 好吗 好不好 等我 等着 行吗 可以吗 谢谢 谢谢你';
const STOP =
  '停 停下 停下来 停止 停住 停车 停一下 站住 急停 紧急停止 刹车 停止移动 停止运动 停止前进 停止任务 取消 取消任务 结束任务 停止一切动作 算了 不用了 够了';
/** Alone, these mean "enough", and before another word "all right". */
const ALL_RIGHT = '好了 行了 可以了';
const CORRECTION = '不对 错了 走错了 搞错了 不是 不是那个 不是这个 危险';

const halt = phrase(['别 不要 不许 不准', '再?', '往前 向前 继续?', '动 走 乱动 移动 前进 过去'], () => 'stop');
const shortWord = meaning({
  stop: `${STOP} ${CORRECTION}`,
  enough: ALL_RIGHT,
  wait: '等 等等 等一下 等一等 等一会 等一会儿 等会 等会儿 等下 稍等 稍等一下 稍等片刻 稍候 暂停 等待 等着 原地等待',
  continue: '继续 继续走 继续前进 继续任务 继续执行 接着走 恢复 走吧 可以走了 可以继续 可以接着走',
  remark:
    '谢谢 谢谢你 谢谢您 多谢 感谢 非常感谢 谢了 辛苦了 你好 您好 早上好 下午好 晚上好 早安 再见 很好 真棒 太棒了 不错 干得好 做得好 好的',
});
const filler = word(`${POLITE} , 快 赶快 赶紧 快点 吧 啊 呀 啦 了 一下`);

/** "Stop", "wait", "continue" or "thank you", perhaps several times. Words that disagree stop the robot. */
const short: Parser<Utterance> = phrase(
  [p.many1(p.longest<string, Memo, unknown>(shortWord, halt, filler)), p.end],
  (words) => {
    const said = words.filter((one) => one !== 'word') as ('stop' | 'enough' | 'wait' | 'continue' | 'remark')[];
    const meant = said[0] === 'enough' && said[1] === 'continue' ? said.slice(1) : said;
    const kinds = new Set(meant.map((kind) => (kind === 'enough' ? 'stop' : kind)));
    if (kinds.size > 1) kinds.delete('remark');
    return kinds.size > 0 ? { kind: kinds.size > 1 ? 'stop' : [...kinds][0] } : undefined;
  },
);

interface Linked {
  clause: Clause;
  /** A word such as 然后 comes before it. */
  isNext: boolean;
}

const link = meaning({ next: THEN, request: ASKS, other: `${POLITE} ${PARTICLE} , 并 并且 同时` });
/** A link is a word that begins no clause, as 后 does in 后退. */
const links = p.many(p.right(p.not(clause), link));
const linked = phrase([links, clause], (words, one) => ({ words, clause: one, isNext: words.includes('next') }));

/** After a pause, a stop may be a change of mind. Joined to the last clause, it only says that the task ends there. */
const thenStop = p.first(
  phrase(['就', halt, '了?'], () => true),
  phrase([',', THEN, `${STOP} ${ALL_RIGHT}`], () => true),
  phrase([`${THEN} 并 就?`, `${STOP} ${ALL_RIGHT}`], () => true),
);

const commands: Parser<Linked[]> = phrase(
  [p.many1(linked), maybe(thenStop), p.many(word(`${PARTICLE} ,`)), maybe(word('吗 么'))],
  // Without 能 or 可以, 吗 asks whether the robot does it.
  (clauses, _, __, asks) => (asks && !clauses[0].words.includes('request') ? undefined : clauses),
);

/** The clauses of one `go`, while they are gathered. */
type Going = { kinds: Clause['kind'][]; fields: TaskFields };

const refusal = (reason: string): Fault => fault('bad_task', reason);

function partOf(one: Clause, { frames, robot }: Robot): Going | Command {
  if (one.kind === 'step') return one.command;
  if (one.kind === 'ban') return { kinds: ['way', 'ban'], fields: one.fields };
  if (one.kind !== 'move') return { kinds: [one.kind], fields: one.fields };
  if (robot.kind === 'arm') return { kind: 'shift', offsetM: one.offsetM };
  const header = { stamp: { sec: 0, nanosec: 0 }, frame_id: frames.base };
  return { kinds: ['move'], fields: { destination: { header, pose: toPose(yawPose(one.offsetM, 0)) } } };
}

const hasEnd = ({ kinds }: Going): boolean => kinds.some((kind) => !['way', 'ban', 'aside'].includes(kind));

/** A step has one obstacle. If the way takes that, 沙发前面 is simply the sofa. */
function besideWay(going: Going, other: Going): Going {
  const { obstacle, side, ...rest } = going.fields;
  const isGoalInFront = side === 'front' && going.kinds.includes('goal') && other.kinds.includes('way');
  return isGoalInFront ? { ...going, fields: { ...rest, target: obstacle } } : going;
}

/** 先绕过箱子，再去门口 is one step, since the way belongs to the goal. Two goals need a word such as 然后 between them. */
function joined(one: Going, other: Going, isNext: boolean): Going | 'apart' | Fault {
  const [last, next] = [besideWay(one, other), besideWay(other, one)];
  const clashes = Object.entries(next.fields).some(
    ([field, value]) => (last.fields[field as keyof TaskFields] ?? value) !== value,
  );
  const isSecondMove = hasEnd(last) && hasEnd(next) && [...last.kinds, ...next.kinds].includes('move');
  if (isSecondMove || (isNext && (hasEnd(last) || clashes))) return 'apart';
  if (clashes || (hasEnd(last) && hasEnd(next)))
    return refusal('it gives two goals or two ways; put 然后 between steps');
  return { kinds: [...last.kinds, ...next.kinds], fields: { ...last.fields, ...next.fields } };
}

function commandOf({ kinds, fields }: Going, { robot }: Robot): Command | Fault {
  const { target, obstacle, side, destination } = fields;
  if (kinds.includes('way') && !obstacle) return refusal('it does not say what to pass');
  const isOnlyBan = kinds.includes('ban') && !kinds.includes('goal');
  if (isOnlyBan || kinds.every((kind) => kind === 'aside')) return refusal('it does not say where to go');
  if (kinds.includes('way') && kinds.includes('goal') && !target)
    return refusal('it both passes a thing and ends beside one');
  if (destination?.pose.position.z) return refusal('a mobile robot cannot go up or down');
  // The same three fields are a placing for an arm, and a way to a goal for a mobile robot.
  if (robot.kind === 'mobile' && kinds.includes('placing')) return refusal('only an arm can put a thing down');
  if (robot.kind === 'arm' && target && side && !kinds.includes('placing'))
    return refusal('an arm cannot be told both a goal and the side to pass on');
  return { kind: 'go', fields };
}

function checked(command: Command): Command | Fault {
  if (command.kind === 'turn' && !(command.yawRad !== 0 && Math.abs(command.yawRad) <= radians(LANGUAGE.max.turnDeg)))
    return refusal(`a turn must be over 0 and up to ${LANGUAGE.max.turnDeg} degrees`);
  return command;
}

function commandsOf(clauses: Linked[], options: Robot): Command[] | Fault {
  const steps: (Going | Command)[] = [];
  for (const { clause: one, isNext } of clauses) {
    const [last, next] = [steps.at(-1), partOf(one, options)];
    const both = last && 'kinds' in last && 'kinds' in next ? joined(last, next, isNext) : 'apart';
    if (isFault(both)) return both;
    // As a step of its own, a way would be driven after the goal that it is meant for.
    if (both === 'apart' && last && !isNext && one.kind === 'way') return refusal('that step cannot also pass a thing');
    if (both === 'apart') steps.push(next);
    else steps[steps.length - 1] = both;
  }
  if (steps.length > LANGUAGE.max.steps) return refusal(`it has over ${LANGUAGE.max.steps} steps`);
  const all = steps.map((step) => ('kinds' in step ? commandOf(step, options) : checked(step)));
  return all.find(isFault) ?? (all as Command[]);
}

const sentence = p.longest<string, Memo, Utterance | Linked[]>(
  short,
  p.map(question, (asked) => ({ kind: 'question', question: asked })),
  commands,
);

/** A fault has only the reason. */
function readInFull<Value>(parser: Parser<Value>, text: string): Value | Fault {
  const plain = normalise(text);
  const tokens = Array.from(plain);
  const read = parser({ tokens, options: new Map() }, 0);
  if (read.matched && read.position === tokens.length) return read.value;
  const unknown = unknownWordIn(plain);
  const rest = tokens
    .slice(read.matched ? read.position : 0)
    .join('')
    .replace(/^,/, '');
  return refusal(
    unknown ? `the word "${unknown.slice(0, 30)}" is not known` : `the words "${rest.slice(0, 30)}" are not understood`,
  );
}

export function readChinese(text: string, options: Robot): Utterance | Fault {
  const { sentenceChars } = LANGUAGE.max;
  const read =
    text.length > sentenceChars ? refusal(`it is over ${sentenceChars} characters`) : readInFull(sentence, text);
  const meant = Array.isArray(read) ? commandsOf(read, options) : read;
  if (Array.isArray(meant)) return { kind: 'commands', commands: meant };
  if (!isFault(meant)) return meant;
  return refusal(
    `The instruction is refused, since ${meant.detail}. Use plain Chinese, as in "${EXAMPLES[options.robot.kind]}".`,
  );
}

/** A Chinese name in English, and any other as it is. A fault has only the reason. */
export const englishNameOf = (text: string): string | Fault =>
  HAN.test(text) && !KANA_OR_HANGUL.test(text) ? readInFull(name, text) : text;
