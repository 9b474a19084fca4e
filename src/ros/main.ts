// `sidewise node`: start-up and a clean exit.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, reasonOf } from '../core/contracts/index.ts';
import { checkParameters, isTrue, type Overrides } from '../io/config/parameters.ts';
import { lowerPriority } from '../model/worker/priority.ts';
import { splitArguments } from './client/arguments.ts';
import { logOf } from './client/log.ts';
import { QosOverrides } from './client/qos-overrides.ts';
import { startRos, type LifecycleNode, type Rcl } from './client/rcl.ts';
import { pauseBeforeSuspending, watchForEndings, type Endings } from './endings.ts';
import { simulatedTime, wallTimeNs } from './inputs/subscriptions.ts';
import { serveLifecycle } from './lifecycle.ts';
import { SidewiseNode } from './node.ts';

/** Lets the last "stop" reach its subscribers. */
const FLUSH_MS = 100;

function createNode(rcl: Rcl, { fail }: Endings): LifecycleNode {
  let node: LifecycleNode;
  try {
    // The parameter and lifecycle services of rclnodejs abort the process on some requests, so we serve our own.
    node = new rcl.lifecycle.LifecycleNode('sidewise', '', undefined, { startParameterServices: false }, false);
  } catch (error) {
    throw new InputError(`The node could not be created (${reasonOf(error)}); check its name and namespace.`);
  }
  // Its own /clock subscription would only cause QoS warnings from best-effort publishers.
  (node as unknown as { _timeSource: { detachNode(): void } })._timeSource.detachNode();
  // An error that got back to the addon would abort the process, with no time to stop the robot.
  const execute = node.execute.bind(node);
  node.execute = (handles) => {
    try {
      execute(handles);
    } catch (error) {
      fail(error);
    }
  };
  return node;
}

function usesSimulatedTime({ use_sim_time: value = false }: Overrides): boolean {
  if (isTrue(value) || /^(false|no|n|off|0|null|)$/i.test(String(value).trim())) return isTrue(value);
  throw new InputError(`use_sim_time must be true or false, not ${JSON.stringify(value)}; correct it.`);
}

export async function runNode(argv: string[]): Promise<void> {
  const endings = watchForEndings();
  const given = splitArguments(argv);
  const rcl = await startRos(given.forRcl);
  // Exiting while a node spins ends in a segmentation fault, so shutdown() comes first on every path.
  try {
    const node = createNode(rcl, endings);
    const log = logOf(node);
    const overrides = given.overridesFor(node.getFullyQualifiedName(), (text) => log.logger.warn(text));
    const parameters = checkParameters(overrides, log.warn);
    const qosOverrides = new QosOverrides(overrides);
    const simulated = usesSimulatedTime(overrides);
    if (simulated) node.setParametersAtomically([new rcl.Parameter('use_sim_time', 1, true)]);
    const nowNs = simulated ? simulatedTime(rcl, node) : wallTimeNs;
    // Nav2 aborts a mission if one of its own servers is 20 ms late, and advice can wait.
    if (parameters['nav2.mode'] === 'advise') lowerPriority();
    const sidewise = new SidewiseNode(rcl, node, { parameters, qosOverrides, log, nowNs });
    serveLifecycle(rcl, node, sidewise, log);
    if (parameters.autostart) {
      node.configure();
      node.activate();
    }
    node.spin();
    let isEnding = false;
    pauseBeforeSuspending(async () => {
      sidewise.deactivate();
      await sidewise.released;
      await sleep(FLUSH_MS);
      return () => {
        if (!isEnding && node.currentState.label === 'active') sidewise.activate();
      };
    });
    const ending = await endings.first;
    isEnding = true;
    await sidewise.close();
    await sleep(FLUSH_MS);
    if ('error' in ending) throw ending.error;
  } finally {
    rcl.shutdown();
  }
}
