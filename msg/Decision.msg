# Which side to take and where to go, or why there is no goal.
# Poses mean something only when status is ok or reached.

string STATUS_OK=ok
string STATUS_REACHED=reached
string STATUS_IDLE=idle
string STATUS_THINKING=thinking
string STATUS_NOT_FOUND=not_found
string STATUS_AMBIGUOUS=ambiguous
string STATUS_BLOCKED=blocked
string STATUS_NO_DEPTH=no_depth
string STATUS_NO_INPUT=no_input
string STATUS_STALE_INPUT=stale_input
string STATUS_BAD_CALIBRATION=bad_calibration
string STATUS_NO_TRANSFORM=no_transform
string STATUS_MODEL_UNAVAILABLE=model_unavailable
string STATUS_BAD_ANSWER=bad_answer
string STATUS_BAD_TASK=bad_task
string STATUS_PREEMPTED=preempted
string STATUS_CANCELLED=cancelled
string STATUS_TIMEOUT=timeout
string STATUS_PAUSED=paused

string SIDE_LEFT=left
string SIDE_RIGHT=right
string SIDE_FRONT=front
string SIDE_BEHIND=behind
string SIDE_ABOVE=above
string SIDE_NONE=none

string REASON_TASK=task
string REASON_HINT=hint
string REASON_AVOID=avoid
string REASON_RULE=rule
string REASON_MODEL=model
string REASON_DEPTH=depth
string REASON_ROOM=room

std_msgs/Header header  # base frame; the time at which these poses are true
Task task
string status           # one of STATUS_*
string detail           # one sentence on what to do about it
string side             # one of SIDE_*, relative to the line from the base to the obstacle, seen from above
geometry_msgs/Vector3 side_direction  # unit vector from the obstacle towards that side
string image_side       # the model's answer, as a side in the picture; empty if not asked
string model_side       # that answer as the robot's side, converted with the extrinsics
string geometry_side    # the side computed from depth
string model
float32 confidence      # the model's own; NaN without log-probabilities
builtin_interfaces/Time asked_at  # stamp of the image that the model saw
geometry_msgs/Pose goal           # where the task ends, if is_final
geometry_msgs/Pose[] vias         # still to pass, in order
float32 clearance       # smallest clearance along the route, in metres; NaN if unmeasured
TrackedObject[] objects # those with a role; the candidates when ambiguous
nav_msgs/Path route     # vias and goal in map (else the fixed frame); empty means stop
string side_reason      # one of REASON_*: what chose the side; empty with no side
bool is_final           # false with no goal, and while the goal is not where the task ends
uint32 step             # the step of the task that is being carried out, from 1; 0 with no task
uint32 step_count       # how many steps the task has
string[] steps          # how each step of the instruction was read, in plain words; empty with no instruction
