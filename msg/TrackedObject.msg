# One remembered object, in the frame of the message that holds it.

string ROLE_OBSTACLE=obstacle
string ROLE_TARGET=target
string ROLE_AVOID=avoid
string ROLE_CANDIDATE=candidate

uint32 id
string label                       # empty until the model has named it
string role                        # one of ROLE_*, or empty
geometry_msgs/Pose pose            # centre and yaw of its upright box
geometry_msgs/Vector3 size         # metres
geometry_msgs/Vector3 velocity     # metres per second over the ground
float32 position_error             # metres
builtin_interfaces/Time last_seen
geometry_msgs/Point[] trajectory   # oldest first; empty inside a Decision
float32[] trajectory_age           # seconds before the header's stamp, one for each point
float32 label_confidence           # the probability that the label is right; 0 with no label, NaN for a drawn box
