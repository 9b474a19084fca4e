"""The peer, with a detector that is slower than its camera, and late."""

import copy
from collections import deque

from peer import OUTPUTS, Peer, main
from rclpy.qos import qos_profile_sensor_data
from vision_msgs.msg import Detection2D, Detection2DArray, Detection3DArray, ObjectHypothesisWithPose

OUTPUTS['detections'] = Detection3DArray


def detection(box, classes):
    found = Detection2D()
    x0, y0, x1, y1 = map(float, box)
    found.bbox.center.position.x, found.bbox.center.position.y = (x0 + x1) / 2, (y0 + y1) / 2
    found.bbox.size_x, found.bbox.size_y = x1 - x0, y1 - y0
    for class_id, score in classes.items():
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = class_id, score
        found.results.append(result)
    return found


class DetectorPeer(Peer):
    def detect(self, topic, found):
        publisher = self.node.create_publisher(Detection2DArray, topic, qos_profile_sensor_data)
        headers = deque(maxlen=2)

        def answer():
            headers.append(copy.deepcopy(self.streams[0][1].header))
            publisher.publish(Detection2DArray(header=headers[0], detections=[detection(**one) for one in found]))

        self.node.create_timer(0.3, answer)


main(DetectorPeer)
