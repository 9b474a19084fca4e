// `doctor` on live topics: finds the camera, listens for a while, and looks at the publishers' QoS.
import { setTimeout as sleep } from 'node:timers/promises';
import { otherCamerasNote } from '../../io/bag/camera-topics.ts';
import { findTopics, type GivenTopics } from '../../io/bag/range-topics.ts';
import type { Topic } from '../../io/bag/storage.ts';
import type { Settings } from '../../io/config/settings.ts';
import { finding, type Finding } from '../../runtime/checks/finding.ts';
import { Survey } from '../../doctor/survey.ts';
import type { Topics } from '../../io/sensors/intake.ts';
import { logOf } from '../client/log.ts';
import { POLICY, startRos, type Node } from '../client/rcl.ts';
import { mismatchesOf, needDetections, simulatedTime, subscribeInputs, wallTimeNs } from './subscriptions.ts';

const DISCOVERY_MS = { first: 1500, step: 500, tries: 6, triesForDepth: 3 };

const publishedTopics = (node: Node): Topic[] =>
  node
    .getTopicNamesAndTypes()
    .filter(({ name }) => node.getPublishersInfoByTopic(name).length > 0)
    .map(({ name, types }) => ({ name, type: types[0] }));

type SettingsFor = (all: Topic[]) => Settings;

async function discover(node: Node, given: GivenTopics, settingsFor: SettingsFor): Promise<[Topics, Settings]> {
  await sleep(DISCOVERY_MS.first);
  for (let tries = 1; ; tries++, await sleep(DISCOVERY_MS.step)) {
    try {
      const all = publishedTopics(node);
      const settings = settingsFor(all);
      // A depth image may still be on its way.
      if (settings.depth.source !== 'sensor' && tries < DISCOVERY_MS.triesForDepth) continue;
      return [findTopics(all, given, settings), settings];
    } catch (error) {
      if (tries === DISCOVERY_MS.tries) throw error;
    }
  }
}

/** Call after listening, since discovery may have found one camera seconds before another. */
function otherCameraFindings(node: Node, topics: Topics, isChosen: boolean): Finding[] {
  const publishers = node.getPublishersInfoByTopic(topics.color).map(({ node_name }) => node_name);
  return [
    !isChosen && otherCamerasNote(publishedTopics(node), topics),
    publishers.length > 1 &&
      `${topics.color} has ${publishers.length} publishers (${publishers.join(', ')}); give each camera topics of its own.`,
  ].flatMap((text) => (text ? finding('warning', 'topics', text) : []));
}

export async function listen(
  given: GivenTopics,
  settingsFor: SettingsFor,
  seconds: number,
  rosArguments: string[],
): Promise<{ survey: Survey; found: Finding[]; simulated: boolean }> {
  const rcl = await startRos(rosArguments);
  try {
    const node = new rcl.Node(`sidewise_doctor_${process.pid}`);
    const simulatedNs = simulatedTime(rcl, node);
    node.spin();
    const [topics, settings] = await discover(node, given, settingsFor);
    if (topics.detections) needDetections(rcl);
    const survey = new Survey(topics, settings);
    subscribeInputs(
      rcl,
      node,
      topics,
      logOf(node).guard((input) => void survey.add(input, simulatedNs() || wallTimeNs())),
    );
    await sleep(seconds * 1000);
    await survey.finish();
    const mismatches = mismatchesOf(node, topics).map(({ text }) => finding('error', 'qos', text));
    const bestEffort = node
      .getPublishersInfoByTopic(topics.color)
      .some(({ qos_profile }) => qos_profile.reliability === POLICY.bestEffort);
    const fine = finding(
      'ok',
      'qos',
      `The camera is ${bestEffort ? 'best effort' : 'reliable'}, and every publisher has a compatible QoS.`,
    );
    const found = [
      ...otherCameraFindings(node, topics, Boolean(given.image)),
      ...(mismatches.length > 0 ? mismatches : [fine]),
    ];
    return { survey, found, simulated: simulatedNs() > 0n };
  } finally {
    rcl.shutdown();
  }
}
