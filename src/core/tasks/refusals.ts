// Says why a name has no track, and what would help.
import { fault, type Fault, type Role } from '../contracts/index.ts';
import { leadingColor, type Located } from '../grounding/index.ts';
import { placeInWords, singularOf, withArticle } from '../language/index.ts';
import type { WorldModel } from '../mapping/index.ts';
import type { EngineOptions } from '../options.ts';
import type { GroundingFailure } from './thing.ts';

function notFound(name: string, { closest, note }: Located, { search, robot }: EngineOptions): Fault {
  const isAlike = ` ${singularOf(name)}`.endsWith(` ${closest?.resembles}`);
  const looks = closest?.resembles && !isAlike ? `, and looks like ${withArticle(closest.resembles)}` : '';
  const match = closest ? ` The closest match ${closest.place}${looks}.` : '';
  const noted = note ? ` ${note}` : '';
  if (closest?.confidence !== undefined) {
    const mayGo = robot.kind === 'mobile' && !search.enabled ? ', or set search.enabled' : '';
    const chance = `at best ${Math.round(100 * closest.confidence)}% likely`;
    return fault(
      'not_found',
      `"${name}" is ${chance} to be in the picture; give the camera a nearer view of it${mayGo}.${match}${noted}`,
    );
  }
  const advice = leadingColor(name) ? 'check its colour and noun' : 'try another name for it';
  return fault('not_found', `No "${name}" is found in the picture; ${advice}, or bring it into view.${match}${noted}`);
}

export function failureOf(
  role: Role,
  name: string,
  located: Located,
  world: WorldModel,
  options: EngineOptions,
): GroundingFailure {
  const { confidences, noRange, closest, elsewhere, missingAnchor, uncounted } = located;
  const ids = [...confidences.keys()];
  const places = world.tracks
    .filter(({ id }) => (ids.length > 1 ? ids : elsewhere?.ids)?.includes(id))
    .map(({ id, box }) => `id:${id} is ${placeInWords(box.centre, world.frame.fixedFromBase)}`);
  if (ids.length > 1) {
    const detail = `"${name}" fits ${ids.map((id) => `id:${id}`).join(' and ')}; give one of these as the ${role}, or describe it more closely, as with "nearest".`;
    return { ...fault('ambiguous', `${detail} From the robot, ${places.join('; ')}.`), candidates: ids };
  }
  if (uncounted)
    return fault(
      'ambiguous',
      `The count in "${name}" is in doubt, since the thing ${placeInWords(uncounted, world.frame.fixedFromBase)} may be one of them; give a nearer view, or another place.`,
    );
  if (missingAnchor)
    return fault(
      'not_found',
      `No "${missingAnchor}" is found, so the place in "${name}" cannot be checked; bring it into view, or leave it out.`,
    );
  if (elsewhere)
    return fault(
      'not_found',
      `No "${name}" is found, though a "${elsewhere.name}" is: ${places.join('; ')}. Give its id, or another place.`,
    );
  const { fault: cause, whyUnmeasured } = world.observation;
  if (noRange)
    return cause ?? fault('no_depth', `"${name}" is in the picture, but ${whyUnmeasured}; move nearer to it.`);
  return { ...notFound(name, located, options), closest };
}
