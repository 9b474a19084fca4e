"""Starts the sidewise node. `ros2 launch sidewise sidewise.launch.py --show-args` lists the arguments."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

CONFIG = Path(__file__).resolve().parent.parent / 'config'
INPUTS = ('image', 'depth', 'camera_info', 'depth_camera_info')

# Each driver's default topics, in the order of INPUTS.
CAMERAS = {
    'realsense': (
        '/camera/camera/color/image_raw',
        '/camera/camera/aligned_depth_to_color/image_raw',
        '/camera/camera/color/camera_info',
        '/camera/camera/aligned_depth_to_color/camera_info',
    ),
    'zed': (
        '/zed/zed_node/rgb/color/rect/image',
        '/zed/zed_node/depth/depth_registered',
        '/zed/zed_node/rgb/color/rect/camera_info',
        '/zed/zed_node/depth/camera_info',
    ),
    'oak': ('/oak/rgb/image_raw', '/oak/stereo/image_raw', '/oak/rgb/camera_info', '/oak/stereo/camera_info'),
    'orbbec': (
        '/camera/color/image_raw',
        '/camera/depth/image_raw',
        '/camera/color/camera_info',
        '/camera/depth/camera_info',
    ),
    'gazebo': ('/camera/image', '/camera/depth_image', '/camera/camera_info', '/camera/camera_info'),
}

# Argument: parameter. One that is left empty keeps the value of params_file.
SHORTCUTS = {
    'use_sim_time': 'use_sim_time',
    'autostart': 'autostart',
    'robot': 'robot.kind',
    'base_frame': 'frames.base',
    'fixed_frame': 'frames.fixed',
    'model': 'model.name',
    'model_url': 'model.url',
    'model_api': 'model.api',
    'depth_source': 'depth.source',
    'target': 'task.target',
    'obstacle': 'task.obstacle',
}

ARGUMENTS = {
    'name': ('sidewise', 'Name of the node.'),
    'namespace': ('', 'Namespace of the node.'),
    'params_file': ('', 'A parameter file; config/sidewise.yaml is one to copy.'),
    'camera': ('', 'Use the default topics of a driver: ' + ', '.join(CAMERAS) + '.'),
    'image': ('', 'Colour topic; compressed if it ends in /compressed.'),
    'depth': ('', 'Depth topic; compressed if it ends in /compressedDepth.'),
    'camera_info': ('', 'Calibration of the colour image. Default: beside its topic.'),
    'depth_camera_info': ('', 'Calibration of the depth image. Default: beside its topic.'),
    'tf': ('/tf', 'TF topic, with the static one beside it. `tf` puts both in the namespace.'),
    **{argument: ('', f'Sets the parameter {parameter}.') for argument, parameter in SHORTCUTS.items()},
    'log_level': ('info', 'debug, info, warn or error.'),
    'use_respawn': ('false', 'Start the node again if it dies.'),
    'rviz': ('false', 'Also start RViz.'),
}


def info_beside(image: str) -> str:
    stream = image.removesuffix('/compressedDepth').removesuffix('/compressed')
    parent, slash, _ = stream.rpartition('/')
    return f'{parent}{slash}camera_info'


def remappings(given: dict[str, str]) -> list[tuple[str, str]]:
    camera = given['camera'].lower()
    if camera and camera not in CAMERAS:
        raise ValueError(f'camera:={camera} is not known; use one of {", ".join(CAMERAS)}, or set image and depth.')
    topics = dict(zip(INPUTS, CAMERAS.get(camera, ()), strict=False))
    for image, info in (('image', 'camera_info'), ('depth', 'depth_camera_info')):
        if given[image]:
            topics.update({image: given[image], info: info_beside(given[image])})
        if given[info]:
            topics[info] = given[info]
    return [*topics.items(), ('/tf', given['tf']), ('/tf_static', given['tf'] + '_static')]


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    topics = remappings(given)
    # As arguments, not a dictionary: launch would read a description such as "box: red" as YAML.
    arguments = ['--log-level', given['log_level']]
    if given['params_file']:
        arguments += ['--params-file', given['params_file']]
    for argument, parameter in SHORTCUTS.items():
        if given[argument]:
            arguments += ['-p', f'{parameter}:={given[argument]}']
    started = [
        Node(
            package='sidewise',
            executable='sidewise',
            name=given['name'],
            namespace=given['namespace'],
            ros_arguments=arguments,
            remappings=topics,
            respawn=given['use_respawn'].lower() == 'true',
            respawn_delay=2.0,
            output='screen',
        )
    ]
    if given['rviz'].lower() == 'true':
        outputs = [(f'sidewise/{topic}', f'{given["name"]}/{topic}') for topic in ('markers', 'route', 'debug_image')]
        started.append(
            Node(
                package='rviz2',
                executable='rviz2',
                namespace=given['namespace'],
                arguments=[
                    '-d',
                    str(CONFIG / 'sidewise.rviz'),
                    '-f',
                    given['base_frame'].replace('auto', 'sidewise_base') or 'base_link',
                ],
                parameters=[{'use_sim_time': given['use_sim_time'].lower() == 'true'}],
                remappings=topics[-2:] + outputs,
            )
        )
    return started


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
