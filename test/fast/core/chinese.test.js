// Chinese sentences and names. The sentences are model-written, and the models are scripted.
import * as fc from 'fast-check';
import { sify, tify } from 'chinese-conv';
import { expect, test } from 'vitest';
import { ball, box, settingsWith, taskWith, World } from '../../../sim/world.ts';
import { isFault } from '../../../src/core/contracts/fault.ts';
import { ADJECTIVES, NOUNS } from '../../../src/core/language/chinese/lexicon.ts';
import { englishNameOf, problemWithName, readUtterance } from '../../../src/core/language/index.ts';
import { readRequest } from '../../../src/core/tasks/index.ts';

const MOBILE = settingsWith({});
const ARM = settingsWith({ 'robot.kind': 'arm' });

/** Each line has sentences that mean the same, and then what they mean. */
const table = (text) =>
  text
    .trim()
    .split('\n')
    .flatMap((line) => {
      const [sentences, meant] = line.split(' = ');
      return sentences.split(' | ').map((sentence) => [sentence.trim(), meant]);
    });

const textOf = (value) => (typeof value === 'number' ? Number(value.toFixed(2)) : value);

/** Such as "go obstacle=box side=left; turn yawRad=1.57". */
function brief({ kind, fields, ...rest }) {
  const { destination, ...others } = { ...rest, ...fields };
  const all = { ...others, ...destination?.pose.position };
  const given = Object.entries(all).filter(([field, value]) => value && `${field}=${value}` !== 'viewpoint=robot');
  return [kind, ...given.map(([field, value]) => `${field}=${textOf(value)}`).sort()].join(' ');
}

function meaningOf(sentence, options) {
  const read = readUtterance(sentence, options);
  if (isFault(read)) return read.detail;
  return (read.commands ?? [read.question ?? read]).map(brief).join('; ');
}

const FOR_A_MOBILE_ROBOT = table(`
  去沙发那里 | 走到沙发旁边。 | 请你到沙发那儿去吧！ | 前往沙发 | 朝沙发前进 | 往沙发那边走 | 往前走到沙发那里等我 | 到沙发后停下 | 能帮我去一下沙发那里吗？ | 机器人，移动到那张沙发前 | 在沙发旁边停下 | 往前开，到沙发跟前停下 | 走到沙发旁边就别动了 | 一直往前走，直到沙发那里 | 走到沙发旁边，然后停下 = go target=sofa
  走到箱子的左边 | 从箱子左侧绕过去 | 从左边绕过箱子 | 走箱子左边 | 贴着箱子的左侧过去 | 让箱子保持在你的右边 | 前面有个箱子，从它左边过去 = go obstacle=box side=left
  去桌子后面 = go obstacle=table side=behind
  走到桌子后左转 = go target=table; turn yawRad=1.57
  绕过纸箱 = go obstacle=cardboard box
  绕过箱子去红球那里 | 避开箱子，走到红色的球旁边 | 去红球那里，别撞到箱子 = go obstacle=box target=red ball
  从椅子左边绕过去，走到门口 | 从椅子左边绕到门口 | 去门口，从椅子的左侧经过 | 先从左边绕过椅子，然后去门那里 | 从椅子左边绕过去门口 | 经过椅子的左边去门口 | 从椅子左边走到门口 | 从椅子左边绕过去，走到门前面 | 绕过椅子去门口，走左边 | 别从椅子右边走，去门口 | 去门口，不要走椅子的右边 = go obstacle=chair side=left target=door
  从相机的角度看，走到箱子右边 = go obstacle=box side=right viewpoint=camera
  在离垃圾桶半米的地方停下 | 走到距离垃圾桶50厘米处 | 去垃圾桶那里，保持０．５米的距离 = go standoff=0.5 target=trash can
  向前走一米五 | 前进1.5米 | 往前开一米半 = go x=1.5
  后退二十公分 = go x=-0.2
  左转，然后前进两米，再去门口 = turn yawRad=1.57; go x=2; go target=door
  向右转一百八十度 = turn yawRad=-3.14
  先去桌子那里，然后从箱子右边绕到门口 = go target=table; go obstacle=box side=right target=door
  转过去对着门 = face name=door
  穿过门 = through name=door
  从两把椅子中间穿过去 = between names=chair,chair passes=true
  跟着穿蓝色衣服的人 = follow name=person in blue
  停 | 停下！ | 快停下来 | 别动 | 停，停，停！ | 請停止 | 别再动了 | 好了，谢谢 | 不对，不是那个 | 继续，好了 = stop
  等一下 | 稍等 | 暂停 = wait
  继续 | 好的，继续走吧 | 好了，可以接着走了 = continue
  谢谢你 | 謝謝，辛苦了 = remark
  球在箱子的哪一边？ | 球在箱子左边还是右边 | 请问，球是在箱子的左侧还是右侧呢？ | 箱子的哪边有球 | 球在箱子的左边还是在箱子的右边 | 球相对于箱子在哪一侧 | 球和箱子哪个在左边 = side anchor=box name=ball
  从相机的角度看，球在箱子的哪边？ | 在画面中，球在箱子的哪一侧 = side anchor=box name=ball viewpoint=camera
  从 tool0 看，球在箱子的哪边 = side anchor=box name=ball viewpoint=tool0
  球在箱子的左边吗？ | 球是不是在箱子左边 | 箱子的左边是不是球 | 箱子左边是球吗 | 球放在箱子左边，对吧 = side anchor=box asked=left name=ball
  球在你的哪一边 | 球在左边还是右边 = side name=ball
  沙发离你多远？ | 沙发有多远 | 你离沙发有几米 | 到沙发的距离是多少 = distance name=sofa
  杯子和碗之间的距离是多少 | 杯子离碗有多远 | 杯子和碗相距多远 = distance anchor=bowl name=cup
  遥控器在哪里 | 遥控器在哪儿啊 | 你知道遥控器在什么地方吗 = where name=remote control
  有几把椅子？ | 房间里一共有多少椅子 | 你能看到几张椅子 | 椅子有几把 = count name=chair
  有没有人 | 你看到人了吗？ = count asksIfAny=true name=person
  桌子上有几个杯子 = count name=cup on the table
  那个人在往哪边走 | 人在动吗 = motion name=person
  两秒后球会在哪里 = future afterS=2 name=ball`);

const FOR_AN_ARM = table(`
  把杯子放到碗的左边 | 请将杯子放在碗左侧。 | 拿起杯子，放到碗的左边 | 把杯子拿起来放到碗左边去 = go obstacle=bowl side=left target=cup
  把苹果放进篮子里 | 把苹果放到篮子里面 = put anchors=basket name=apple relation=in
  把书放在桌子上 = put anchors=table name=book relation=on
  把桌子上的书放在门旁边的箱子上 = put anchors=box next to the door name=book on the table relation=on
  把叉子摆到盘子旁边 | 叉子放在盘子旁边 | 叉子给我放到盘子旁边 = put anchors=plate name=fork relation=next to
  把球放在杯子和碗中间 = put anchors=cup,bowl name=ball relation=between
  把瓶子向左移动10厘米 = shift name=bottle offsetM=0,0.1,0
  向上移动五厘米 = shift offsetM=0,0,0.05
  移到碗的上方 = go obstacle=bowl side=above`);

test.each([...FOR_A_MOBILE_ROBOT.map((row) => [...row, MOBILE]), ...FOR_AN_ARM.map((row) => [...row, ARM])])(
  'is read, in either kind of characters: %s',
  (sentence, meant, options) => {
    expect(meaningOf(sentence, options)).toBe(meant);
    expect(meaningOf(tify(sentence), options)).toBe(meant);
  },
);

test.each(
  table(`
    最右边的椅子 | 最右邊的那把椅子 = rightmost chair
    桌子上的杯子 = cup on the table
    左边的桌子上的红杯子 = red cup on the left table
    门旁边的桌子上的杯子 = cup on the table next to the door
    离门最近的椅子 = chair nearest to the door
    离你最远的箱子 = farthest box
    中间的人 = middle person
    地上的瓶子 = bottle on the floor
    左边第二扇门 = second door on the left
    从右数第三个人 = third person from the right
    穿绿色上衣的人 = person in a green shirt
    那个穿着白色T恤的男人 = man in a white t-shirt
    戴眼镜的人 = person in glasses
    黑衣人 | 穿黑衣服的那位 = person in black
    深蓝色的塑料箱 = dark blue plastic box
    白板 = whiteboard
    金属杯子 = metal cup
    那台灯 = desk lamp
    一台笔记本电脑 | 筆電 = laptop
    咖啡杯 = coffee cup
    那瓶水 = bottle of water
    纸杯 = paper cup
    id:7旁边的球 = ball next to the id:7`),
)('the name %s is "%s"', (name, english) => expect(englishNameOf(name)).toBe(english));

test('every word of the lexicon is read whole, and gives a name that can be searched for', () => {
  const unread = [...NOUNS].filter(([word, english]) => englishNameOf(word) !== english || problemWithName(english));
  expect(unread).toEqual([]);
  expect([...ADJECTIVES].filter(([word, english]) => sify(word) !== word || problemWithName(`${english} cup`))).toEqual(
    [],
  );
});

test.each(
  table(`
    去榴莲那里 = the word "榴莲" is not known
    慢慢走到沙发旁边 = the word "慢慢" is not known
    如果门开着就去厨房 = the word "如果" is not known
    不要去沙发那里 | 别从箱子左边走 | 去沙发那里，不是椅子 | 去沙发还是椅子 | 你去沙发那里吗 | 去沙发那里，停！ | 去最大的箱子 | 前面有个箱子 | 到门口前左转 | 从你的左边绕过箱子 = is refused
    去沙发那里，去门口 | 从箱子左边绕过去，从箱子右边绕过去 = two goals or two ways
    左转0度 | 右转1000度 = a turn must be
    左转，右转，左转，右转，左转，右转，左转，右转，左转 = over 8 steps
    前进0米 | 从 tool0 看，走到箱子右边 | 去门口，然后别从箱子左边走 | 左转，别从箱子左边走 = is refused
    从左边绕过去 = what to pass
    把杯子放到碗的左边 = only an arm
    去地上的箱子旁边的球那里 | 前进1,5米 | 前进-2米 | 前进一米五十 = is refused`),
)('is refused, with the reason: %s', (sentence, reason) => {
  expect(readUtterance(sentence, MOBILE)).toMatchObject({
    status: 'bad_task',
    detail: expect.stringContaining(reason),
  });
});

test.each(['椅子まで行ってください', '箱の左を通って', '의자로 가세요', '의자(椅子)로 가'])(
  '%s is in another language',
  (sentence) => {
    expect(readUtterance(sentence, MOBILE)).toMatchObject({
      status: 'bad_task',
      detail: expect.stringMatching(/language|English/),
    });
  },
);

test('no unknown word or negation is dropped, wherever it stands', async () => {
  const commands = FOR_A_MOBILE_ROBOT.filter(([, meant]) => meant.startsWith('go')).map(([sentence]) => sentence);
  const inserted = fc.tuple(
    fc.constantFrom(...commands),
    fc.nat(),
    fc.constantFrom('榴', '不', '没', '勿', '非', '慢'),
  );
  await fc.assert(
    fc.property(inserted, ([sentence, at, word]) => {
      const cut = at % (sentence.length + 1);
      expect(readUtterance(sentence.slice(0, cut) + word + sentence.slice(cut), MOBILE).status).toBe('bad_task');
    }),
    { seed: 1, numRuns: 400 },
  );
});

test('a Chinese sentence or field gives the same goal as the English one', async () => {
  const scene = [box('blue box', 2, 0), ball('red ball', 3, 0.9)];
  const { status, goal, side } = await new World().decide(scene, { target: 'red ball', obstacle: 'blue box' });
  expect(status).toBe('ok');
  for (const task of [{ instruction: '繞過藍色的箱子，走到紅球旁邊。' }, { target: '红色的球', obstacle: '蓝箱子' }])
    expect(await new World().decide(scene, task)).toMatchObject({ status, goal, side });
});

test('a name with an unknown word is refused by that word, unless the encoder may know it', () => {
  const stepsOf = (target, parameters) => readRequest(taskWith({ target }), settingsWith(parameters)).steps;
  const multilingual = { 'model.encoder': 'google/siglip2-base-patch16-224' };
  expect(stepsOf('绿色的榴莲').detail).toContain('the word "榴莲" is not known');
  expect(stepsOf('绿色的榴莲', multilingual)).toHaveLength(1);
  expect(stepsOf('最右边的榴莲', multilingual).status).toBe('bad_task');
});

test.each(['厨房', 'kitchen'])('a place that is called %s is reached by either name', (name) => {
  const options = settingsWith({ 'map.places': `${name}: 4, 2` });
  for (const task of [{ instruction: '去廚房' }, { target: '厨房' }, { target: 'kitchen' }])
    expect(readRequest(taskWith(task), options).task.destination.pose.position).toEqual({ x: 4, y: 2, z: 0 });
});
