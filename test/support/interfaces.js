// A stand-in for the part of nav2_msgs that the node uses.
import { withPackage } from '../../sim/ros/interfaces.ts';

export { prefixOf } from '../../sim/ros/interfaces.ts';

// Field for field as in Jazzy, since rclnodejs keeps the classes that it generates from them.
const NAV2_MSGS = {
  'msg/CostmapFilterInfo.msg':
    'std_msgs/Header header;uint8 type;string filter_mask_topic;float32 base;float32 multiplier',
  'action/NavigateToPose.action': [
    'geometry_msgs/PoseStamped pose;string behavior_tree',
    'uint16 NONE=0;uint16 error_code;string error_msg',
    'geometry_msgs/PoseStamped current_pose;builtin_interfaces/Duration navigation_time;builtin_interfaces/Duration estimated_time_remaining;int16 number_of_recoveries;float32 distance_remaining',
  ].join(';---;'),
};

export const withNav2Messages = () =>
  withPackage(
    'nav2_msgs',
    Object.fromEntries(Object.entries(NAV2_MSGS).map(([file, text]) => [file, `${text.replaceAll(';', '\n')}\n`])),
  );
