// Answers the same questions with the real engine. It gets the frames and the names, but no ground truth.
import type { Decision, Task } from '../core/contracts/index.ts';
import { apply, distance, fromXyz, invert, project, toNs, type Vec3 } from '../core/geometry/index.ts';
import { EMPTY_TASK } from '../core/tasks/index.ts';
import { boxAt, type Track } from '../core/tracking/index.ts';
import type { Parameters } from '../io/config/schema.ts';
import type { Answerer } from '../runtime/answer.ts';
import type { TrueScene } from './dataset.ts';
import { NOW_NS, watch } from './memory.ts';
import type { Response } from './model-alone.ts';
import { leftwardM, levelOf, namesIn, PICTURE_WORDS, type Subject } from './question.ts';

/** `scene` gives the folders, and the way that the gripper points, which a robot has in TF. */
export async function answererWithEngine(
  scene: TrueScene,
  names: string[],
  parameters: Parameters,
  ask: Answerer,
): Promise<(subject: Subject) => Promise<Response>> {
  const { engine, settings } = await watch(scene, parameters);

  /** The first decision that is no longer `thinking`: what the node would publish. */
  async function decide(fields: Partial<Task>): Promise<Decision> {
    let step = engine.step({ kind: 'task', atNs: NOW_NS, task: { ...EMPTY_TASK, ...fields } });
    while (step.ask && step.decision.status === 'thinking')
      step = engine.step({ kind: 'replied', atNs: NOW_NS, id: step.ask.id, reply: await ask(step.ask) });
    return step.decision;
  }
  const searches = new Map<string, Decision>();
  // Twice, since a later name can split the thing that an earlier one found.
  for (const target of [...names, ...names]) searches.set(target, await decide({ target }));
  const trackOf = (name: string): Track | undefined => {
    const id = searches.get(name)!.objects.find(({ role }) => role === 'target')?.id;
    return engine.world?.tracks.find((track) => track.id === id);
  };

  async function sideFromBase({ a, b }: { a: string; b: string }): Promise<Response> {
    const { side, status, detail } = await decide({ target: a, obstacle: b });
    return { answer: side === 'none' ? undefined : side, said: `${status}: ${detail}` };
  }

  async function ownSide({ a, b, asked }: Subject & { kind: 'side' }): Promise<Response> {
    const model = { ...settings.model, profile: { ...settings.model.profile, sideQuestion: asked } };
    engine.step({
      kind: 'options',
      atNs: NOW_NS,
      options: { ...settings, model, side: { ...settings.side, source: 'model' } },
    });
    const { model_side, status, detail } = await decide({ target: a, obstacle: b });
    return { answer: model_side || undefined, said: `${status}: ${detail}` };
  }

  async function answer(subject: Subject): Promise<Response> {
    if (subject.kind === 'side' && subject.asked) return ownSide(subject);
    // This one needs no positions, so it is answered without depth too.
    if (subject.kind === 'side' && subject.from === 'base' && !engine.world) return sideFromBase(subject);
    const involved = namesIn(subject);
    const lost = involved.find((name) => !trackOf(name));
    if (lost) return { said: `${searches.get(lost)!.status}: ${searches.get(lost)!.detail}` };
    const { frame, visible } = engine.world!;
    const tracks = involved.map((name) => trackOf(name)!);
    const [a, b, c] = tracks.map((track) => boxAt(track, NOW_NS + (subject.kind === 'later' ? toNs(1) : 0n)).centre);
    const pixelOf = (point: Vec3): number[] =>
      project(frame.camera, apply(invert(frame.fixedFromOptical), point)) ?? [NaN, NaN];
    const rangeM = (point: Vec3): number => distance(point, frame.fixedFromOptical.translation);
    const either = (offset: number, words: string[]): Response =>
      offset ? { answer: words[Number(offset > 0)], logOdds: -offset } : {};
    switch (subject.kind) {
      case 'picture':
        return either(pixelOf(a)[subject.axis] - pixelOf(b)[subject.axis], PICTURE_WORDS[subject.axis]);
      case 'later':
        return either(pixelOf(a)[0] - pixelOf(b)[0], PICTURE_WORDS[0]);
      case 'nearer':
        return either(rangeM(a) - rangeM(b), ['closer', 'farther']);
      case 'taller':
        return either(tracks[1].box.size[2] - tracks[0].box.size[2], ['taller', 'shorter']);
      case 'apart':
        return { answer: distance(a, b) };
      case 'range':
        return { answer: rangeM(a) };
      case 'range level':
        return { answer: levelOf(rangeM(a)) };
      case 'hidden':
        return { answer: visible.get(tracks[0].id)?.cut ? 'yes' : 'no' };
      case 'side':
        if (subject.from === 'base') return sideFromBase(subject);
        return either(-leftwardM(subject.from, a, b, scene), PICTURE_WORDS[0]);
      case 'moved': {
        const { status, detail, goal } = await decide({ target: subject.a, obstacle: subject.b, side: subject.side });
        return {
          ...(status === 'ok' && either(-leftwardM('base', fromXyz(goal.position), c, scene), PICTURE_WORDS[0])),
          said: `${status}: ${detail}`,
        };
      }
    }
  }

  return answer;
}
