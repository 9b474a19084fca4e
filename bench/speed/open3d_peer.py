"""The usual Open3D recipe on thinned depth. Frames come as JSON on stdin; times and boxes go to stdout."""

import json
import statistics
import sys
import time
from typing import Any

import numpy as np
import open3d as o3d

RUNS = 9


def clusters_of(depth: Any, camera: Any, voxel_m: float) -> tuple[Any, Any]:
    cloud = o3d.geometry.PointCloud.create_from_depth_image(depth, camera, depth_scale=1, depth_trunc=8)
    cloud = cloud.voxel_down_sample(voxel_m)
    _, plane = cloud.segment_plane(voxel_m, ransac_n=3, num_iterations=100)
    rest = cloud.select_by_index(plane, invert=True)
    return np.asarray(rest.points), np.asarray(rest.cluster_dbscan(2 * voxel_m, min_points=5))


def measure(frame: dict[str, Any]) -> dict[str, Any]:
    metres = np.fromfile(frame['path'], np.float32).reshape(frame['rows'], frame['columns'])
    optics = [frame[key] / frame['stride'] for key in ('fx', 'fy', 'cx', 'cy')]
    camera = o3d.camera.PinholeCameraIntrinsic(frame['columns'], frame['rows'], *optics)
    voxel_m = 0.01 if np.median(metres[metres > 0]) < 1.5 else 0.03
    depth, taken = o3d.geometry.Image(metres), []
    for _ in range(RUNS):
        start = time.perf_counter()
        points, labels = clusters_of(depth, camera, voxel_m)
        taken.append(1000 * (time.perf_counter() - start))
    pixels = points[:, :2] / points[:, 2:] * [frame['fx'], frame['fy']] + [frame['cx'], frame['cy']]
    groups = [pixels[labels == label] for label in range(labels.max(initial=-1) + 1)]
    return {'ms': statistics.median(taken), 'boxes': [[*group.min(0), *group.max(0)] for group in groups]}


o3d.utility.random.seed(0)
json.dump([measure(frame) for frame in json.load(sys.stdin)], sys.stdout)
