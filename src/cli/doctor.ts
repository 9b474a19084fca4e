// `sidewise doctor`: finds problems with the camera, TF, the clocks and the model, and says how to fix them.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../core/contracts/index.ts';
import { findingsOf } from '../doctor/findings.ts';
import { modelFindings } from '../doctor/models.ts';
import { Survey } from '../doctor/survey.ts';
import { openBag } from '../io/bag/bag.ts';
import { livoxNote, sourceFor } from '../io/bag/range-topics.ts';
import type { Topic } from '../io/bag/storage.ts';
import { conflictsIn } from '../io/config/conflicts.ts';
import { parseAssignment } from '../io/config/parameters.ts';
import type { Parameters } from '../io/config/schema.ts';
import { settingsOf, type Settings } from '../io/config/settings.ts';
import type { Topics } from '../io/sensors/intake.ts';
import { withoutSecrets } from '../model/secrets.ts';
import { finding, type Finding } from '../runtime/checks/finding.ts';
import { inputsOf } from '../runtime/inputs.ts';
import { chooseTopics, ignoredDepthNote } from './bag-topics.ts';
import { parametersOf, secondsOf, type TopicFlags } from './flags.ts';
import { print } from './output.ts';

export interface DoctorFlags extends TopicFlags {
  seconds: string;
}

const MAX_BAG_FRAMES = 300;

interface Surveyed {
  survey: Survey;
  found: Finding[];
  simulated: boolean;
  /** The topic of moving transforms, if it is not /tf. */
  tf?: string;
}

async function surveyBag(path: string, flags: TopicFlags, settingsFor: (all: Topic[]) => Settings): Promise<Surveyed> {
  const found: Finding[] = [];
  const bag = await openBag(path, (text) => found.push(finding('warning', 'bag', text)));
  try {
    const settings = settingsFor(bag.topics);
    const { topics, tfTopics, notes } = chooseTopics(bag.topics, flags, settings);
    found.push(...notes.map((text) => finding('warning', 'topics', text)));
    const survey = new Survey(topics, settings);
    for await (const { input, atNs } of inputsOf(bag, topics, tfTopics)) {
      await survey.add(input, atNs);
      if (survey.intake.counts.color >= MAX_BAG_FRAMES) break;
    }
    await survey.finish();
    const tf = tfTopics.map((name) => name.replace(/_static$/, '')).find((name) => name !== '/tf');
    return { survey, found, simulated: true, tf };
  } finally {
    await bag.close();
  }
}

const quoted = (word: string): string => (/^[\w/:=.@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const HAS_LAUNCH_ARGUMENT = /^(robot\.kind|frames\.(base|fixed)|model\.(url|api)|depth\.source)$/;

/** The launch file has an argument for only some parameters, and takes one file. */
function leftOutOfLaunch({ set = [], params = [] }: DoctorFlags, { detections }: Topics): Finding[] {
  const names = set
    .flatMap((text) => Object.keys(parseAssignment(text)))
    .filter((name) => !HAS_LAUNCH_ARGUMENT.test(name) && !(detections && name === 'model.locator'));
  const left = [...params.slice(0, -1), ...names].join(', ');
  return left ? [finding('ok', 'parameters', `The launch line leaves out ${left}; add that to its params_file.`)] : [];
}

function launchLine(
  { color, depth, colorInfo, depthInfo, scan, points, map, detections }: Topics,
  parameters: Parameters,
  flags: DoctorFlags,
  simulated: boolean,
): string {
  const isEmbedded = settingsOf(parameters).model.api === 'embedded';
  const given = {
    image: color,
    depth,
    camera_info: colorInfo,
    depth_camera_info: depthInfo,
    scan,
    points,
    map: map !== '/map' && map,
    detections,
    tf: flags.tf,
    params_file: flags.params?.at(-1),
    robot: parameters['robot.kind'] === 'arm' && 'arm',
    base_frame: parameters['frames.base'] !== 'base_link' && parameters['frames.base'],
    fixed_frame: parameters['frames.fixed'],
    model: flags.model && isEmbedded && existsSync(flags.model) ? resolve(flags.model) : flags.model,
    model_url: parameters['model.url'],
    model_api: parameters['model.api'] !== 'auto' && parameters['model.api'],
    depth_source: parameters['depth.source'] !== 'sensor' && parameters['depth.source'],
    use_sim_time: simulated && 'true',
  };
  const words = Object.entries(given).flatMap(([name, value]) => (value ? quoted(`${name}:=${value}`) : []));
  return `ros2 launch sidewise sidewise.launch.py ${words.join(' ')}`;
}

export async function doctor(
  bag: string | undefined,
  flags: DoctorFlags,
  isGiven: (flag: string) => boolean,
): Promise<number> {
  const parameters = parametersOf(flags);
  const settings = settingsOf(parameters);
  const seconds = secondsOf('--seconds', flags.seconds);
  const remaps = flags.tf ? ['--ros-args', '-r', `/tf:=${flags.tf}`, '-r', `/tf_static:=${flags.tf}_static`] : [];
  const ignored = ignoredDepthNote(flags, settings);
  const findings: Finding[] = [];
  const warn = (check: string, text: string): void => void findings.push(finding('warning', check, text));
  if (ignored) warn('topics', ignored);
  if (bag && isGiven('seconds'))
    warn('bag', `--seconds is not used for a bag; doctor reads up to ${MAX_BAG_FRAMES} frames from its start.`);
  let livox: string | undefined;
  function settingsFor(all: Topic[]): Settings {
    livox = livoxNote(all);
    const fitting = sourceFor(all, flags);
    const isOpen =
      settings.depth.source === 'sensor' && !flags.set?.some((text) => 'depth.source' in parseAssignment(text));
    const proposed = { ...parameters, 'depth.source': fitting };
    return isOpen && conflictsIn(proposed).length === 0 ? settingsOf(proposed) : settings;
  }
  let launch: string | undefined;
  try {
    const { survey, found, simulated, tf }: Surveyed = bag
      ? await surveyBag(bag, flags, settingsFor)
      : await (await import('../ros/inputs/listen.ts')).listen(flags, settingsFor, seconds, remaps);
    const { source } = survey.settings.depth;
    if (source !== settings.depth.source)
      warn('source', `There is no depth image, so set depth.source to ${source}, as the launch line does.`);
    if (livox && source !== 'sensor') warn('source', livox);
    findings.push(...found, ...findingsOf(survey, !bag), ...leftOutOfLaunch(flags, survey.topics));
    launch = launchLine(survey.topics, { ...parameters, 'depth.source': source }, { tf, ...flags }, simulated);
  } catch (error) {
    // A live system with no camera is a finding; a bag that cannot be read is bad input.
    if (bag || !(error instanceof InputError)) throw error;
    findings.push(finding('error', 'topics', error.message));
  }
  findings.push(...(await modelFindings(settings)));

  for (const each of findings.map((one) => ({ ...one, text: withoutSecrets(one.text) })))
    await print(flags.json ? JSON.stringify(each) : `${each.level.padEnd(8)}${each.check.padEnd(14)}${each.text}`);
  if (launch) await print(flags.json ? JSON.stringify(finding('ok', 'launch', launch)) : `\n${launch}`);
  return findings.some(({ level }) => level === 'error') ? 1 : 0;
}
