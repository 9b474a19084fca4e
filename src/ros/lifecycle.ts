// The lifecycle's transitions and services.
import { reasonOf } from '../core/contracts/index.ts';
import type { Log } from './client/log.ts';
import type { LifecycleNode, Rcl, Transition, TransitionDescription } from './client/rcl.ts';
import { serve } from './client/service.ts';

interface Managed {
  activate(): void;
  /** Also undoes an activation that failed halfway. */
  deactivate(): void;
}

const listOf = (transitions: TransitionDescription[]): object => ({
  available_transitions: transitions.map(({ transition, startState, goalState }) => ({
    transition,
    start_state: startState,
    goal_state: goalState,
  })),
});

export function serveLifecycle(rcl: Rcl, node: LifecycleNode, managed: Managed, log: Log): void {
  const { SUCCESS, FAILURE, ERROR } = rcl.lifecycle.CallbackReturnCode;
  let failed = false;
  const attempt = (step: keyof Managed, failure: number) => (): number => {
    try {
      managed[step]();
      return SUCCESS;
    } catch (error) {
      failed = true;
      log.logger.error(`The node could not ${step}: ${reasonOf(error)}`);
      log.guard(() => managed.deactivate())();
      return failure;
    }
  };
  node.registerOnActivate(attempt('activate', FAILURE));
  // FAILURE would leave the state at active, though the node has stopped. ERROR leads to unconfigured.
  node.registerOnDeactivate(attempt('deactivate', ERROR));
  node.registerOnShutdown(attempt('deactivate', ERROR));

  function changeState({ transition: { id, label } }: { transition: { id: number; label: string } }): object {
    const legal = node.availableTransitions.find(({ transition }) =>
      label ? transition.label === label : transition.id === id,
    );
    if (!legal) return { success: false };
    failed = false;
    node[legal.transition.label as Transition]();
    return { success: !failed };
  }

  const services: [type: string, name: string, answer: typeof changeState][] = [
    ['ChangeState', 'change_state', changeState],
    ['GetState', 'get_state', () => ({ current_state: node.currentState })],
    ['GetAvailableStates', 'get_available_states', () => ({ available_states: node.availableStates })],
    ['GetAvailableTransitions', 'get_available_transitions', () => listOf(node.availableTransitions)],
    ['GetAvailableTransitions', 'get_transition_graph', () => listOf(node.transitions)],
  ];
  for (const [type, name, answer] of services) serve(node, log, `lifecycle_msgs/srv/${type}`, name, answer);
}
