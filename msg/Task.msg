# What the robot should do. The fields that are set choose the kind of task; with none set, it stops.

string SIDE_LEFT=left
string SIDE_RIGHT=right
string SIDE_FRONT=front
string SIDE_BEHIND=behind
string SIDE_ABOVE=above

string VIEWPOINT_ROBOT=robot
string VIEWPOINT_CAMERA=camera

string id         # echoed in every Decision; generated when empty
string target     # a description ("the red cup") or a track id ("id:7")
string obstacle   # a description or a track id
string side       # one of SIDE_*
string viewpoint  # whose left `side` is: robot (default), camera, or a TF frame (+y is left)
string avoid      # pass on the side away from this; a description or a track id
string hint       # free text from which the model chooses a side
float32 standoff  # metres from the robot's edge to the surface; 0: the default
geometry_msgs/PoseStamped destination  # where the robot was going; empty frame_id: none
string instruction  # a sentence in place of the fields; a Decision echoes it beside those that it was read into
