// The fields of the vision_msgs that sidewise reads and writes, as since Humble. The package itself is optional.

const FIELDS = {
  Point2D: 'float64 x; float64 y',
  Pose2D: 'vision_msgs/Point2D position; float64 theta',
  BoundingBox2D: 'vision_msgs/Pose2D center; float64 size_x; float64 size_y',
  BoundingBox3D: 'geometry_msgs/Pose center; geometry_msgs/Vector3 size',
  ObjectHypothesis: 'string class_id; float64 score',
  ObjectHypothesisWithPose: 'vision_msgs/ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose',
  Detection2D:
    'std_msgs/Header header; vision_msgs/ObjectHypothesisWithPose[] results; vision_msgs/BoundingBox2D bbox; string id',
  Detection3D:
    'std_msgs/Header header; vision_msgs/ObjectHypothesisWithPose[] results; vision_msgs/BoundingBox3D bbox; string id',
  Detection2DArray: 'std_msgs/Header header; vision_msgs/Detection2D[] detections',
  Detection3DArray: 'std_msgs/Header header; vision_msgs/Detection3D[] detections',
};

/** The text of each message's file, by its name. */
export const VISION_MSGS: Record<string, string> = Object.fromEntries(
  Object.entries(FIELDS).map(([name, fields]) => [name, `${fields.replaceAll('; ', '\n')}\n`]),
);
