// Loads rclnodejs on demand, and states the part of it that is used. Its own types exist only once ROS has generated them.
import { createRequire } from 'node:module';
import { InputError, reasonOf } from '../contracts/fault.ts';

export interface Publisher<Message = object> {
  readonly subscriptionCount: number;
  publish(message: Message): void;
}

export interface Parameter {
  name: string;
  type: number;
  value: unknown;
}

export interface Endpoint {
  node_name: string;
  topic_type: string;
  qos_profile: { reliability: number; durability: number };
}

export type SetResult = { successful: boolean; reason: string };

export interface Node {
  getFullyQualifiedName(): string;
  resolveTopicName(name: string): string;
  getLogger(): Record<'debug' | 'info' | 'warn' | 'error', (text: string) => void>;
  getTopicNamesAndTypes(): { name: string; types: string[] }[];
  getPublishersInfoByTopic(topic: string): Endpoint[];
  createPublisher<Message = object>(type: string, topic: string, options?: { qos: object }): Publisher<Message>;
  createSubscription<Message>(
    type: string,
    topic: string,
    options: { qos: object; isRaw?: boolean },
    callback: (message: Message) => void,
  ): object;
  declareParameter(parameter: Parameter, descriptor: object): void;
  setParameter(parameter: Parameter): SetResult;
  addPreSetParametersCallback(callback: (parameters: Parameter[]) => Parameter[]): void;
  addOnSetParametersCallback(callback: (parameters: Parameter[]) => SetResult): void;
  addPostSetParametersCallback(callback: (parameters: Parameter[]) => void): void;
  spin(): void;
}

type Transition = 'Activate' | 'Deactivate' | 'Shutdown';

export type LifecycleNode = Node &
  Record<`registerOn${Transition}`, (callback: () => number) => void> & {
    configure(): void;
    activate(): void;
  };

export interface GoalHandle<Goal> {
  request: { toPlainObject(): Goal };
  isCancelRequested: boolean;
  publishFeedback(feedback: object): void;
  succeed(): void;
  abort(): void;
  canceled(): void;
}

export interface Rcl {
  init(context: undefined, argv: string[]): Promise<void>;
  shutdown(): void;
  removeSignalHandlers(): void;
  Node: new (name: string) => Node;
  lifecycle: { LifecycleNode: new (name: string) => LifecycleNode; CallbackReturnCode: { SUCCESS: number } };
  QoS: new (history: number, depth: number, reliability: number, durability: number) => object;
  Parameter: new (name: string, type: number, value: unknown) => Parameter;
  ParameterDescriptor: new (name: string, type: number, description: string, readOnly: boolean) => object;
  ActionServer: new <Goal>(
    node: Node,
    type: string,
    name: string,
    execute: (handle: GoalHandle<Goal>) => Promise<object>,
    onGoal: () => number,
    onAccepted: undefined,
    onCancel: () => number,
  ) => object;
  GoalResponse: { ACCEPT: number; REJECT: number };
  CancelResponse: { ACCEPT: number };
}

export const POLICY = { keepLast: 1, reliable: 1, bestEffort: 2, transientLocal: 1, volatile: 2 };

export function qosOf(rcl: Rcl, kind: 'sensor' | 'reliable' | 'latched', depth: number): { qos: object } {
  const reliability = kind === 'sensor' ? POLICY.bestEffort : POLICY.reliable;
  return {
    qos: new rcl.QoS(POLICY.keepLast, depth, reliability, kind === 'latched' ? POLICY.transientLocal : POLICY.volatile),
  };
}

export async function startRos(argv: string[]): Promise<Rcl> {
  const advice = 'start it with ./run, which sets up ROS 2, or source your ROS workspace';
  if (!process.env.AMENT_PREFIX_PATH) throw new InputError(`This command needs ROS 2, and none is sourced; ${advice}.`);
  let rcl: Rcl;
  try {
    // If its addon fails to load, rclnodejs hides the reason, deletes the addon and starts a rebuild. So try it first.
    const require = createRequire(import.meta.url);
    try {
      require(
        require.resolve('rclnodejs').replace(/(?<=\/rclnodejs\/)(dist\/)?[^/]+$/, 'build/Release/rclnodejs.node'),
      );
    } catch (error) {
      if ((error as { code?: string }).code !== 'MODULE_NOT_FOUND') throw error;
    }
    // Not a literal, so that the package compiles where npm has left rclnodejs out.
    const name: string = 'rclnodejs';
    rcl = ((await import(name)) as { default: Rcl }).default;
  } catch (error) {
    throw new InputError(`ROS 2 did not load (${reasonOf(error)}); ${advice}.`);
  }
  rcl.removeSignalHandlers();
  try {
    await rcl.init(undefined, ['sidewise', ...argv]);
  } catch (error) {
    throw new InputError(`ROS 2 did not start (${reasonOf(error)}); check the arguments after --ros-args.`);
  }
  return rcl;
}
