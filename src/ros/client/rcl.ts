// Loads rclnodejs on demand, and declares the part that is used. Its own types exist only once ROS has generated them.
import { createRequire } from 'node:module';
import { InputError, reasonOf } from '../../core/contracts/index.ts';

export interface Publisher<Message = object> {
  readonly subscriptionCount: number;
  publish(message: Message): void;
}

/** Where messages go: a node's topics, or the file that a replay writes. */
export type Advertiser = Pick<Node, 'createPublisher'>;

export interface Parameter {
  name: string;
  type: number;
  value: unknown;
}

export interface Endpoint {
  node_name: string;
  node_namespace: string;
  topic_type: string;
  endpoint_gid: number[];
  qos_profile: { reliability: number; durability: number };
}

export interface Client<Response = object> {
  isServiceServerAvailable(): boolean;
  /** Called with each reply. */
  processResponse(sequence: number, response: { toPlainObject(): Response }): void;
  sendRequest(request: object, callback: (response: Response) => void): void;
  sendRequestAsync(request: object, options: { timeout: number }): Promise<Response>;
}

export interface ActionClient<Result> {
  /** rclnodejs keeps one for every goal that was ever accepted. */
  _feedbackCallbacks: Map<string, unknown>;
  isActionServerAvailable(): boolean;
  sendGoal(
    goal: object,
    onFeedback: () => void,
    id: { uuid: Uint8Array },
  ): Promise<{ status: number; isAccepted(): boolean; getResult(): Promise<Result> }>;
}

export interface Node {
  getFullyQualifiedName(): string;
  getRMWImplementationIdentifier(): string;
  /** With `onlyExpand`, remappings are left out. */
  resolveTopicName(name: string, onlyExpand?: boolean): string;
  getLogger(): Record<'debug' | 'info' | 'warn' | 'error', (text: string) => void>;
  getTopicNamesAndTypes(): { name: string; types: string[] }[];
  getPublishersInfoByTopic(topic: string): Endpoint[];
  getSubscriptionsInfoByTopic(topic: string): Endpoint[];
  countPublishers(topic: string): number;
  /** Not on Humble. */
  countServices(name: string): number;
  createClient<Response>(type: string, name: string): Client<Response>;
  createPublisher<Message = object>(type: string, topic: string, options?: { qos: object }): Publisher<Message>;
  createSubscription<Message>(
    type: string,
    topic: string,
    options: { qos: object; isRaw?: boolean },
    callback: (message: Message, info: { sourceTimestamp: bigint; receivedTimestamp: bigint }) => void,
  ): { handle: object };
  /** Takes one message, if there is one, for each of these subscriptions. */
  execute(handles: object[]): void;
  destroySubscription(subscription: object): void;
  createService<Request>(
    type: string,
    name: string,
    callback: (request: Request, response: { send(reply: object): void }) => void,
  ): object;
  declareParameter(parameter: Parameter, descriptor: object): void;
  hasParameter(name: string): boolean;
  getParameterNames(): string[];
  getParameter(name: string): Parameter & { toParameterValueMessage(): object };
  getParameterDescriptor(name: string): { toMessage(): object };
  setParametersAtomically(parameters: Parameter[]): void;
  spin(): void;
  destroy(): void;
}

interface Labelled {
  id: number;
  label: string;
}

export interface TransitionDescription {
  transition: Labelled;
  startState: Labelled;
  goalState: Labelled;
}

export type Transition = 'configure' | 'cleanup' | 'activate' | 'deactivate' | 'shutdown';

export type LifecycleNode = Node &
  Record<`registerOn${Capitalize<Transition>}`, (callback: () => number) => void> &
  Record<Transition, () => void> & {
    readonly currentState: Labelled;
    readonly availableStates: Labelled[];
    readonly availableTransitions: TransitionDescription[];
    readonly transitions: TransitionDescription[];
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
  /** Throws if the type has no generated class. */
  require(type: string): unknown;
  removeSignalHandlers(): void;
  Node: new (name: string) => Node;
  lifecycle: {
    LifecycleNode: new (
      name: string,
      namespace: string,
      context: undefined,
      options: { startParameterServices: boolean },
      startLifecycleServices: boolean,
    ) => LifecycleNode;
    CallbackReturnCode: Record<'SUCCESS' | 'FAILURE' | 'ERROR', number>;
  };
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
  ActionClient: new <Result>(node: Node, type: string, name: string) => ActionClient<Result>;
  GoalResponse: { ACCEPT: number; REJECT: number };
  CancelResponse: { ACCEPT: number };
}

/** Those of a goal that has not ended are lower. */
export const GOAL_STATUS = { succeeded: 4, cancelled: 5, aborted: 6 };

export const POLICY = { keepLast: 1, keepAll: 2, reliable: 1, bestEffort: 2, transientLocal: 1, volatile: 2 };

export type Policies = Record<'history' | 'depth' | 'reliability' | 'durability', number>;

export function qosOf(
  rcl: Rcl,
  kind: 'sensor' | 'reliable' | 'latched',
  depth: number,
  overrides: Partial<Policies> = {},
): { qos: object } {
  const {
    history = POLICY.keepLast,
    reliability = kind === 'sensor' ? POLICY.bestEffort : POLICY.reliable,
    durability = kind === 'latched' ? POLICY.transientLocal : POLICY.volatile,
  } = overrides;
  return { qos: new rcl.QoS(history, overrides.depth ?? depth, reliability, durability) };
}

export async function startRos(argv: string[]): Promise<Rcl> {
  const advice = 'source your ROS workspace, or in a checkout start it with ./run';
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
