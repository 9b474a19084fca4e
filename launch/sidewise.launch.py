"""Starts the sidewise node. `ros2 launch sidewise sidewise.launch.py --show-args` lists the arguments."""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ament_index_python import get_packages_with_prefixes
from launch import Action, LaunchContext, LaunchDescription, LaunchDescriptionEntity
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    UnsetLaunchConfiguration,
)
from launch.logging import get_logger, launch_config
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

CONFIG = Path(__file__).resolve().parent.parent / 'config'

# Each driver's colour and depth topics. The node takes a second pair if that is published and the first is not.
CAMERAS = {
    'realsense': [
        ('/camera/camera/color/image_raw', '/camera/camera/aligned_depth_to_color/image_raw'),
        # The driver aligns depth only with align_depth.enable.
        ('/camera/camera/color/image_raw', '/camera/camera/depth/image_rect_raw'),
    ],
    'zed': [
        ('/zed/zed_node/rgb/color/rect/image', '/zed/zed_node/depth/depth_registered'),
        # Before version 5.1 of the wrapper.
        ('/zed/zed_node/rgb/image_rect_color', '/zed/zed_node/depth/depth_registered'),
    ],
    'oak': [('/oak/rgb/image_raw', '/oak/stereo/image_raw')],
    'orbbec': [('/camera/color/image_raw', '/camera/depth/image_raw')],
    # Gazebo has no default. The second pair is that of its RGB-D demos and of Nav2's TurtleBot 4.
    'gazebo': [('/camera/image', '/camera/depth_image'), ('/rgbd_camera/image', '/rgbd_camera/depth_image')],
    'turtlebot3': [('/camera/image_raw', '')],
    'turtlebot3_gazebo': [('/camera/image_raw', '')],
    # The simulator's depth, and then the robot's, which has none unless its camera's pipeline is RGBD.
    'turtlebot4': [
        ('/oakd/rgb/preview/image_raw', '/oakd/rgb/preview/depth'),
        ('/oakd/rgb/preview/image_raw', '/oakd/stereo/image_raw'),
    ],
    # The node alone, and then as its launch file names it.
    'usb_cam': [('/image_raw', ''), ('/camera1/image_raw', '')],
}

# What a preset says about its robot. A params_file and the arguments override it.
TURTLEBOT3 = ['depth.source:=scan', 'frames.base:=base_footprint', 'robot.radius:=0.22', 'robot.height:=0.2']
PRESET_PARAMETERS = {
    'gazebo': ['use_sim_time:=true'],
    'turtlebot3': TURTLEBOT3,
    # The simulator stamps its images with a frame that is not optical.
    'turtlebot3_gazebo': [*TURTLEBOT3, 'use_sim_time:=true', 'frames.camera:=camera_rgb_optical_frame'],
    'turtlebot4': ['depth.source:=scan', 'depth.if_published:=true', 'robot.radius:=0.18', 'robot.height:=0.36'],
    'usb_cam': ['depth.source:=floor'],
}

# These describe the whole robot, so they are shared with other launch files.
ROBOT_WIDE = {'namespace', 'use_sim_time'}
READ_BY_LAUNCH = {
    'launch-prefix',
    'launch-prefix-filter',
    'emulate_tty',
    'sigterm_timeout',
    'sigkill_timeout',
    'ros_namespace',
}

# Argument: parameter. One that is left empty keeps the value of params_file.
SHORTCUTS = {
    'use_sim_time': 'use_sim_time',
    'autostart': 'autostart',
    'robot': 'robot.kind',
    'base_frame': 'frames.base',
    'fixed_frame': 'frames.fixed',
    'camera_frame': 'frames.camera',
    'field_of_view': 'input.field_of_view',
    'model': 'model.name',
    'model_url': 'model.url',
    'model_api': 'model.api',
    'depth_source': 'depth.source',
    'lidar_source': 'lidar.source',
    'places': 'map.places',
    'rules': 'side.rules',
    'nav2': 'nav2.mode',
    'instruction': 'task.instruction',
    'target': 'task.target',
    'obstacle': 'task.obstacle',
    'side': 'task.side',
    'viewpoint': 'task.viewpoint',
    'avoid': 'task.avoid',
    'hint': 'task.hint',
    'standoff': 'task.standoff',
    'destination': 'task.destination',
}

ARGUMENTS = {
    'name': ('sidewise', 'Name of the node.'),
    'namespace': ('', 'Namespace of the node.'),
    'params_file': ('', 'A parameter file; config/sidewise.yaml is one to copy.'),
    'camera': ('', 'Use the default topics of a driver or a robot: ' + ', '.join(CAMERAS) + '.'),
    'image': ('', 'Colour topic; compressed if it ends in /compressed or /zstd.'),
    'depth': ('', 'Depth topic; compressed if it ends in /compressedDepth or /zstd.'),
    'camera_info': ('', 'Calibration of the colour image. Default: beside its topic.'),
    'depth_camera_info': ('', 'Calibration of the depth image. Default: beside its topic.'),
    'scan': ('', 'LaserScan topic: beside depth if that is given too, and otherwise in its place. Default: scan.'),
    'points': ('', 'PointCloud2 topic, used like scan.'),
    'map': ('', 'OccupancyGrid topic of the map, used if it is published. Default: map.'),
    'detections': ('', 'Detection2DArray topic of a detector, which then finds the names in place of the encoder.'),
    'tf': ('/tf', 'TF topic, with the static one beside it. `tf` puts both in the namespace.'),
    **{argument: ('', f'Sets the parameter {parameter}.') for argument, parameter in SHORTCUTS.items()},
    'log_level': ('info', 'debug, info, warn or error.'),
    'use_respawn': ('false', 'Start the node again if it dies.'),
    'rviz': ('false', 'Also start RViz.'),
}


def is_on(given: dict[str, str], name: str) -> bool:
    word = given[name].strip().lower()
    if word not in ('true', 'yes', 'on', '1', 'false', 'no', 'off', '0', ''):
        raise ValueError(f'{name}:={given[name]} is neither true nor false; give one of those.')
    return word in ('true', 'yes', 'on', '1')


def is_simulated(given: dict[str, str]) -> bool:
    if given['use_sim_time']:
        return is_on(given, 'use_sim_time')
    return 'use_sim_time:=true' in PRESET_PARAMETERS.get(given['camera'].lower(), [])


def info_beside(image: str) -> str:
    stream = image.removesuffix('/compressedDepth').removesuffix('/compressed').removesuffix('/zstd')
    parent, slash, _ = stream.rpartition('/')
    return f'{parent}{slash}camera_info'


def camera_remappings(given: dict[str, str], is_namespaced: bool) -> list[tuple[str, str]]:
    """In a namespace, a preset's topics are looked for there first, and otherwise at the root."""
    camera = given['camera'].lower()
    if camera and camera not in CAMERAS:
        raise ValueError(f'camera:={camera} is not known; use one of {", ".join(CAMERAS)}, or set image and depth.')
    topics = {name: given[name] for name in ('scan', 'points', 'map', 'detections')}
    pairs = dict(zip(('', 'fallback/'), CAMERAS.get(camera, [('', '')]), strict=False))
    if camera and is_namespaced:
        own = {prefix: tuple(topic.removeprefix('/') for topic in pair) for prefix, pair in pairs.items()}
        pairs = own | {f'root/{prefix}': pair for prefix, pair in pairs.items()}
    for prefix, pair in pairs.items():
        for image, info, preset in zip(('image', 'depth'), ('camera_info', 'depth_camera_info'), pair, strict=True):
            topic = topics[prefix + image] = given[image] or preset
            topics[prefix + info] = given[info] or (topic and info_beside(topic))
    return [(name, topic) for name, topic in topics.items() if topic]


def tf_remappings(given: dict[str, str]) -> list[tuple[str, str]]:
    return [('/tf', given['tf']), ('/tf_static', given['tf'] + '_static')]


def new_log_file(kind: str) -> Path:
    return Path(launch_config.log_dir) / f'sidewise-{kind}-{uuid4()}'


def wildcard_file(name: str, value: object) -> str:
    """SetParameter applies to every node. The node ignores an unknown name under /**, but refuses one from -p."""
    path = new_log_file('parameter')
    path.write_text(f'/**:\n  ros__parameters:\n    {json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}\n')
    return str(path)


def implied_sources(given: dict[str, str], defaults: list[str]) -> list[str]:
    """A lidar, named or the preset's, goes beside a depth topic that is named, and otherwise takes its place."""
    lidars = [name for name in ('scan', 'points') if given[name]]
    if given['lidar_source'] not in ('', 'none'):
        return ['depth.source:=sensor']
    if given['depth_source'] in ('scan', 'points') and 'depth.if_published:=true' in defaults:
        return ['depth.if_published:=false']
    if given['depth'] and given['depth_source'] in ('', 'sensor'):
        beside = lidars or (['scan'] if 'depth.source:=scan' in defaults else [])
        return [one for name in beside for one in ('depth.source:=sensor', f'lidar.source:={name}')]
    return [f'depth.source:={name}' for name in lidars]


def parameter_arguments(given: dict[str, str], inherited: list[str | tuple[str, object]]) -> list[str]:
    """Later ones win. `inherited` is what an including file has set with SetParameter or SetParametersFromFile."""
    defaults = PRESET_PARAMETERS.get(given['camera'].lower(), [])
    implied = implied_sources(given, defaults)
    arguments = [word for assignment in defaults + implied for word in ('-p', assignment)]
    for source in inherited:
        arguments += ['--params-file', wildcard_file(*source) if isinstance(source, tuple) else source]
    if given['params_file']:
        arguments += ['--params-file', str(Path(given['params_file']).expanduser())]
    if given['detections']:
        arguments += ['-p', 'model.locator:=detections']
    for argument, parameter in SHORTCUTS.items():
        if given[argument]:
            # The node removes one pair of quotes. In a dictionary, launch would read "box: red" as YAML.
            arguments += ['-p', f'{parameter}:="{given[argument]}"']
    return arguments


def sidewise_node(given: dict[str, str], inherited: list[str | tuple[str, object]], pushed_namespace: str = '') -> Node:
    is_namespaced = bool((pushed_namespace + given['namespace']).strip('/'))
    respawn = is_on(given, 'use_respawn')
    # A respawned node gets the same arguments; this file tells it that their task has been stopped since.
    task_ended = str(new_log_file('task-ended')) if respawn else ''
    return Node(
        package='sidewise',
        executable='sidewise',
        name=given['name'],
        namespace=given['namespace'],
        ros_arguments=['--log-level', given['log_level'], *parameter_arguments(given, inherited)],
        remappings=camera_remappings(given, is_namespaced) + tf_remappings(given),
        # launch leaves its nodes running when it is terminated or killed. It holds their input, so they can tell.
        additional_env={'SIDEWISE_TASK_ENDED_FILE': task_ended, 'SIDEWISE_END_WITH_STDIN': '1'},
        respawn=respawn,
        respawn_delay=2.0,
        output='screen',
    )


def rviz_nodes(given: dict[str, str]) -> list[Node]:
    if not is_on(given, 'rviz'):
        return []
    if 'rviz2' not in get_packages_with_prefixes():
        get_logger('sidewise').warning('RViz is not installed, so the node starts without it; install rviz2.')
        return []
    base = given['base_frame'] or 'base_link'
    topics = ('grid', 'markers', 'route', 'debug_image')
    outputs = [(f'sidewise/{topic}', f'{given["name"]}/{topic}') for topic in topics]
    rviz = Node(
        package='rviz2',
        executable='rviz2',
        namespace=given['namespace'],
        arguments=['-d', str(CONFIG / 'sidewise.rviz'), '-f', 'sidewise_base' if base.lower() == 'auto' else base],
        parameters=[{'use_sim_time': is_simulated(given)}],
        remappings=tf_remappings(given) + outputs,
    )
    return [rviz]


class Origins(NamedTuple):
    """Which launch file has set which names. All includes share one scope, so the values do not show this."""

    passed: set[str]
    including_files: set[str]
    other_files: set[str]
    is_top_level: bool


def walk(entity: LaunchDescriptionEntity, includes: tuple = ()) -> Iterator[tuple[LaunchDescriptionEntity, tuple]]:
    """Each entity in the order of execution, with the includes that lead to it."""
    if isinstance(entity, IncludeLaunchDescription):
        includes = (*includes, entity)
    yield entity, includes
    conditional = [child for _, children in entity.describe_conditional_sub_entities() for child in children]
    for child in [*entity.describe_sub_entities(), *conditional]:
        yield from walk(child, includes)


def names_set_by(entity: LaunchDescriptionEntity, context: LaunchContext) -> set[str]:
    if isinstance(entity, IncludeLaunchDescription):
        names = [name for name, _ in entity.launch_arguments]
    else:
        names = [entity.name] if isinstance(entity, DeclareLaunchArgument | SetLaunchConfiguration) else []
    return {perform_substitutions(context, normalize_to_list_of_substitutions(name)) for name in names}


def origins_of(own: LaunchDescription, context: LaunchContext) -> Origins:
    """Finds nothing if `own` is included by a function or an event handler, which launch cannot look into."""
    earlier = []
    for entity, path in walk(getattr(context.locals.event, 'launch_description', own)):
        if entity is own and path:
            origins = Origins(names_set_by(path[-1], context), set(), set(), len(path) == 1)
            for setter, includes in earlier:
                if includes != path:
                    files = origins.including_files if includes == path[: len(includes)] else origins.other_files
                    files.update(names_set_by(setter, context))
            return origins
        earlier.append((entity, path))
    return Origins(set(), set(), set(), False)


def own_arguments(values: dict[str, str], origins: Origins) -> dict[str, str]:
    for name in sorted(origins.passed - ARGUMENTS.keys() - READ_BY_LAUNCH):
        meant = [argument for argument, parameter in SHORTCUTS.items() if parameter == name]
        meant += get_close_matches(name, ARGUMENTS, cutoff=0.75)
        advice = f'did you mean {meant[0]}?' if meant else '--show-args lists them, and parameters go in a params_file.'
        problem = f'sidewise has no launch argument "{name}"; {advice}'
        # An including file may pass one set of arguments to all of its includes.
        if origins.is_top_level:
            raise ValueError(problem)
        get_logger('sidewise').warning(problem)
    given = {name: values[name] for name in ARGUMENTS}
    # The node refuses it too, but launch would then log the whole command line.
    if any(mark in given['model_url'] for mark in '@?#'):
        raise ValueError('model_url must have no user, password or query; a key goes in SIDEWISE_API_KEY.')
    leaked = (ARGUMENTS.keys() & origins.other_files) - origins.passed - origins.including_files - ROBOT_WIDE
    for name in sorted(leaked):
        default, _ = ARGUMENTS[name]
        if given[name] != default:
            get_logger('sidewise').info(f'{name}:={given[name]} belongs to another include; pass it here to use it.')
            given[name] = default
    return given


def start(context: LaunchContext, own: LaunchDescription) -> list[Action]:
    values = context.launch_configurations
    given = own_arguments(values, origins_of(own, context))
    node = sidewise_node(given, values.get('global_params', []), values.get('ros_namespace', ''))
    # launch_ros would put the inherited parameters last, where they override this file's arguments.
    return [*rviz_nodes(given), UnsetLaunchConfiguration('global_params'), node]


def forget_passed(context: LaunchContext, own: LaunchDescription) -> list[Action]:
    """Otherwise a later include would take our params_file or name in place of its default."""
    origins = origins_of(own, context)
    only_ours = (ARGUMENTS.keys() & origins.passed) - origins.including_files - origins.other_files - ROBOT_WIDE
    return [UnsetLaunchConfiguration(name) for name in only_ours]


def generate_launch_description() -> LaunchDescription:
    own = LaunchDescription()
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    # The group keeps the defaults from reaching later includes.
    own.add_action(GroupAction([*declared, OpaqueFunction(function=start, args=[own])]))
    own.add_action(OpaqueFunction(function=forget_passed, args=[own]))
    return own
