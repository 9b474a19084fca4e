// A sentence of one or more steps in a furnished world, with what each step must truly do.
import type { Leg } from '../../src/core/geometry/planar.ts';
import type { Body } from '../../src/evaluation/worlds/body.ts';
import type { Episode } from './episode.ts';
import type { Walk } from '../../src/evaluation/worlds/walker.ts';

export type Duty =
  | ({ kind: 'go' | 'face' } & Pick<Episode, 'targets' | 'obstacle' | 'side'>)
  | { kind: 'turn'; yawRad: number }
  | { kind: 'drive'; aheadM: number }
  /** `gap` joins the nearest points of the two. */
  | { kind: 'between'; things: [Body, Body]; gap: Leg; passes: boolean }
  | { kind: 'through'; gap: Leg }
  /** The first of the walkers. */
  | { kind: 'follow' };

export interface Errand extends Episode {
  duties: Duty[];
  walks?: Walk[];
  /** What the sentence calls its things. */
  names: Map<Body['node'], string>;
}
