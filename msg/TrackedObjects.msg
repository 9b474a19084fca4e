# Everything in memory, in the fixed frame.

std_msgs/Header header
TrackedObject[] objects
