// `sidewise node`: start-up, the lifecycle and a clean exit.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkParameters, isTrue } from '../config/parameters.ts';
import { InputError, reasonOf } from '../contracts/fault.ts';
import { splitArguments } from './arguments.ts';
import { SidewiseNode } from './node.ts';
import { startRos, type LifecycleNode, type Rcl } from './rcl.ts';
import { simulatedTime, wallTimeNs } from './subscriptions.ts';

/** Lets the last "stop" reach its subscribers. */
const FLUSH_MS = 100;

interface Internals {
  _onChangeState(request: unknown, response: { template: object; send(result: object): void }): void;
  _timeSource: { detachNode(): void };
}

function createNode(rcl: Rcl): LifecycleNode {
  let node: LifecycleNode;
  try {
    node = new rcl.lifecycle.LifecycleNode('sidewise');
  } catch (error) {
    throw new InputError(`The node could not be made (${reasonOf(error)}); check its name and namespace.`);
  }
  // rclnodejs throws on an illegal transition inside the service callback, so any client could abort the process.
  const internals = node as unknown as Internals;
  const changeState = internals._onChangeState.bind(node);
  internals._onChangeState = (request, response) => {
    try {
      changeState(request, response);
    } catch {
      response.send({ ...response.template, success: false });
    }
  };
  // Its own /clock subscription would only draw QoS warnings from best-effort publishers.
  internals._timeSource.detachNode();
  return node;
}

export async function runNode(argv: string[]): Promise<void> {
  // Listeners stay for good: `ros2 launch` and a terminal may each send a signal, and the second must not kill us.
  const stopped = new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));
  const given = splitArguments(argv);
  const rcl = await startRos(given.forRcl);
  // Exiting while a node spins ends in a segmentation fault, so shutdown() comes first on every path.
  try {
    const node = createNode(rcl);
    const overrides = given.overridesFor(node.getFullyQualifiedName());
    const parameters = checkParameters(overrides);
    const simulated = isTrue(overrides.use_sim_time);
    if (simulated) node.setParameter(new rcl.Parameter('use_sim_time', 1, true));
    const sidewise = new SidewiseNode(rcl, node, parameters, simulated ? simulatedTime(rcl, node) : wallTimeNs);

    const transition = (work: () => void) => (): number => {
      sidewise.log.guard(work)();
      return rcl.lifecycle.CallbackReturnCode.SUCCESS;
    };
    node.registerOnActivate(transition(() => sidewise.activate()));
    node.registerOnDeactivate(transition(() => sidewise.deactivate()));
    node.registerOnShutdown(transition(() => sidewise.deactivate()));
    if (parameters.autostart) {
      node.configure();
      node.activate();
    }
    node.spin();
    await stopped;
    await Promise.all([sidewise.close(), sleep(FLUSH_MS)]);
  } finally {
    rcl.shutdown();
  }
}
