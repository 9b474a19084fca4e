// The launch file. Its choices are tested everywhere, and its place among other files wherever `ros2 launch` is installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { EMPTY_TASK } from '../../src/core/tasks/task-spec.ts';
import { pinhole } from '../../src/core/geometry/camera.ts';
import { yawPose } from '../../src/core/geometry/rigid.ts';
import { scanOf } from '../../sim/lidars.ts';
import { fakeOllama } from '../support/fake-ollama.js';
import { ROOT, scratch, scratchFile, sidewise } from '../support/files.js';
import { ROS_ENV, rosGraph, SCENE } from '../support/ros.js';
import { FORWARD, START_S, wall, World } from '../../sim/world.ts';

const LAUNCH_FILE = join(ROOT, 'launch/sidewise.launch.py');
const GO_RIGHT = ['obstacle:=id:1', 'side:=right'];
const REALSENSE = '/camera/camera';
/** The drivers' topics are in no namespace. */
const OWN_DOMAIN = { ROS_DOMAIN_ID: '61' };

const planOf = (words, installed = '') =>
  JSON.parse(execFileSync('python3', [join(ROOT, 'test/support/launch_plan.py'), installed, scratch(), ...words]));

async function emptyGraph() {
  const graph = rosGraph({ env: OWN_DOMAIN });
  const { url } = await fakeOllama();
  await graph.tell('listen', { topics: ['decision', 'goal'] });
  return { graph, common: [`model_url:=${url}`, 'tf:=tf', `namespace:=${graph.namespace}`] };
}

function startPlanned(graph, { node }) {
  const remappings = node.remappings.flatMap(([from, to]) => ['-r', `${from}:=${to}`]);
  return graph.node([...node.ros_arguments, ...remappings], node.additional_env);
}

async function publishAligned(graph, colorTopic, depthTopic) {
  const world = new World();
  const { info, color, depth } = world.shoot(START_S, SCENE);
  const images = { [colorTopic]: [color.data, 'rgb8'], ...(depthTopic && { [depthTopic]: [depth.data, '32FC1'] }) };
  await graph.publish(info, world.baseFromOptical, images, { info: colorTopic.replace(/\w+$/, 'camera_info') });
}

/** Millimetres, from a lens of its own beside the colour camera. */
async function publishRealSense(graph, alignedTopic) {
  await publishAligned(graph, `${REALSENSE}/color/image_raw`, alignedTopic);
  const world = new World({ mount: { ...FORWARD, position: [0.15, -0.015, 0.7] }, camera: pinhole(212, 120) });
  const { info, depth } = world.shoot(START_S, SCENE);
  const millimetres = Uint16Array.from(new Float32Array(depth.data.buffer), (metres) => metres * 1000);
  await graph.publish(
    info,
    world.baseFromOptical,
    { [`${REALSENSE}/depth/image_rect_raw`]: [new Uint8Array(millimetres.buffer), '16UC1'] },
    { info: `${REALSENSE}/depth/camera_info`, frame: 'depth_optical' },
  );
}

async function expectRightOfTheBox(graph) {
  const { side, goal } = await graph.next('decision', { status: 'ok' });
  expect(side).toBe('right');
  expect(goal.position.x).toBeCloseTo(2, 0);
  expect(goal.position.y).toBeCloseTo(-0.7, 0.5);
}

test('camera:=realsense hears an unconfigured driver that starts after the node', async () => {
  const { graph, common } = await emptyGraph();
  startPlanned(graph, planOf([...common, 'camera:=realsense', ...GO_RIGHT]));
  await graph.next('decision', { status: 'no_input' });
  await publishRealSense(graph);
  await expectRightOfTheBox(graph);
});

test('camera:=realsense takes the aligned depth alone if the driver publishes it', async () => {
  const { graph, common } = await emptyGraph();
  await publishRealSense(graph, `${REALSENSE}/aligned_depth_to_color/image_raw`);
  startPlanned(graph, planOf([...common, 'camera:=realsense', ...GO_RIGHT]));
  await expectRightOfTheBox(graph);
  expect(await graph.tell('subscribers', { topic: `${REALSENSE}/depth/image_rect_raw` })).toBe(false);
});

test('camera:=turtlebot4 drives by its scan, and adds the depth camera once that is published', async () => {
  const { graph, common } = await emptyGraph();
  const colorTopic = '/oakd/rgb/preview/image_raw';
  await publishAligned(graph, colorTopic);
  // The scan shows nothing of the box.
  const walls = [wall(0, 3, 13, 0.1), wall(0, -3, 13, 0.1), wall(6, 0, 0.1, 7), wall(-3, 0, 0.1, 7)];
  await graph.tell('static', { parent: 'base_link', child: 'laser', pose: yawPose([0, 0, 0.2], 0) });
  await graph.tell('scan', { ranges: [...scanOf(walls, [0, 0, 0.2], 1e-3)] });
  startPlanned(graph, planOf([...common, 'camera:=turtlebot4', 'destination:=4,0,base_link']));
  expect(await graph.next('decision', { status: 'ok' })).toMatchObject({ vias: [] });
  await publishAligned(graph, colorTopic, '/oakd/rgb/preview/depth');
  const isRoundTheBox = async () => expect((await graph.next('decision', { status: 'ok' })).vias).not.toEqual([]);
  await vi.waitFor(isRoundTheBox, 30_000);
  expect(await graph.tell('subscribers', { topic: 'scan' })).toHaveLength(1);
});

test('doctor names both of two live cameras, and takes the one that is chosen', async () => {
  const graph = rosGraph({ env: OWN_DOMAIN });
  const { url } = await fakeOllama();
  await publishRealSense(graph);
  await publishAligned(graph, '/rear/color/image_raw', '/rear/depth/image_raw');
  const words = ['doctor', '--json', '--seconds', '3', '--tf', `${graph.namespace}/tf`, '--set', `model.url=${url}`];
  const doctor = async (...more) => (await sidewise([...words, ...more], { ...ROS_ENV, ...OWN_DOMAIN })).messages;
  const { level, text } = (await doctor()).find(({ check }) => check === 'topics');
  expect(level).not.toBe('ok');
  for (const part of [`${REALSENSE}/color/image_raw`, '/rear/color/image_raw', '--image']) expect(text).toContain(part);
  expect((await doctor('--image', '/rear/color/image_raw')).at(-1).text).toContain('depth:=/rear/depth/image_raw');
});

test.each(['/camera', '/rgbd_camera'])('camera:=gazebo hears %s, on simulated time', async (camera) => {
  const { graph, common } = await emptyGraph();
  await graph.tell('set', { simulated: true });
  await publishAligned(graph, `${camera}/image`, `${camera}/depth_image`);
  startPlanned(graph, planOf([...common, 'camera:=gazebo', ...GO_RIGHT]));
  await expectRightOfTheBox(graph);
});

test('in a namespace, a preset takes the robot’s own camera over one at the root, and the node says where TF is', async () => {
  const { graph, common } = await emptyGraph();
  const { namespace } = graph;
  await publishAligned(graph, '/oak/rgb/image_raw', '/oak/stereo/image_raw');
  const { node } = planOf([...common, 'camera:=oak', ...GO_RIGHT]);
  const remappings = [['/tf', '/elsewhere'], ...node.remappings];
  const run = startPlanned(graph, { node: { ...node, remappings } });
  const logs = (text) => vi.waitFor(() => expect(run.log).toContain(text), 30_000);
  await logs('Using /oak/rgb/image_raw');
  await logs(`TF is published on ${namespace}/tf, and not on /elsewhere; launch with tf:=tf`);
  await publishAligned(graph, 'oak/rgb/image_raw', 'oak/stereo/image_raw');
  await logs(`Using ${namespace}/oak/rgb/image_raw and ${namespace}/oak/stereo/image_raw`);
});

test('the simulated TurtleBot 3 has simulated time and the optical frame, and a webcam’s field of view is an argument', () => {
  const { node, rviz } = planOf(['camera:=turtlebot3_gazebo', 'rviz:=true'], 'rviz2');
  const wanted = ['depth.source:=scan', 'use_sim_time:=true', 'frames.camera:=camera_rgb_optical_frame'];
  expect(node.ros_arguments).toEqual(expect.arrayContaining(wanted));
  expect(rviz[0].parameters).toEqual([{ use_sim_time: true }]);
  expect(planOf(['camera:=usb_cam', 'field_of_view:=55']).node.ros_arguments).toContain('input.field_of_view:="55"');
});

test.each([
  [['depth:=/depth', 'scan:=/scan'], 'lidar.source:=scan'],
  [['camera:=turtlebot4', 'depth:=/oakd/stereo/image_raw'], 'lidar.source:=scan'],
  [['camera:=realsense', 'points:=/points', 'lidar_source:=points'], 'lidar.source:="points"'],
])('%j keeps the depth camera beside the lidar', (words, lidar) => {
  const { ros_arguments } = planOf(words).node;
  expect(ros_arguments).toContain(lidar);
  expect(ros_arguments.findLast((word) => word.startsWith('depth.source'))).toBe('depth.source:=sensor');
});

test('a topic that is given replaces the preset and its fallback, and a parameter file can turn simulated time off', () => {
  const { node } = planOf(['camera:=gazebo', 'depth:=/mine/depth/compressedDepth', 'params_file:=robot.yaml']);
  expect(Object.fromEntries(node.remappings)).toMatchObject({
    depth: '/mine/depth/compressedDepth',
    'fallback/depth': '/mine/depth/compressedDepth',
    'fallback/depth_camera_info': '/mine/camera_info',
    'fallback/image': '/rgbd_camera/image',
  });
  expect(node.ros_arguments.slice(2)).toEqual(['-p', 'use_sim_time:=true', '--params-file', 'robot.yaml']);
});

test('a detector’s topic chooses its locator, over a parameter file', () => {
  const { node } = planOf(['detections:=/yolo/boxes', 'params_file:=robot.yaml']);
  expect(node.remappings).toContainEqual(['detections', '/yolo/boxes']);
  expect(node.ros_arguments.slice(2)).toEqual(['--params-file', 'robot.yaml', '-p', 'model.locator:=detections']);
});

test('every field of a task is an argument, and its text reaches the node as it was typed', async () => {
  const { graph, common } = await emptyGraph();
  const text = { target: 'box: red', obstacle: '007', side: 'no', viewpoint: '[camera]', avoid: '#1, a:=b' };
  const task = { ...text, hint: '"left" is not "right"', standoff: '0.5', destination: '4,0.5,map' };
  expect([...Object.keys(task), 'id', 'instruction'].sort()).toEqual(Object.keys(EMPTY_TASK).sort());
  startPlanned(graph, planOf([...common, ...Object.entries(task).map((field) => field.join(':='))]));
  expect((await graph.next('decision')).task).toMatchObject({
    ...task,
    standoff: 0.5,
    destination: { header: { frame_id: 'map' }, pose: { position: { x: 4, y: 0.5 } } },
  });
});

test('a sentence is an argument in the place of the other fields', async () => {
  const { graph, common } = await emptyGraph();
  startPlanned(graph, planOf([...common, 'instruction:=go round the blue box to the red ball']));
  expect((await graph.next('decision')).task).toMatchObject({ target: 'red ball', obstacle: 'blue box' });
});

test.each([
  ['sid:=right', /no launch argument "sid"; did you mean side\?/],
  ['task.side:=right', /did you mean side\?/],
  ['robot.radius:=0.4', /params_file/],
  ['model_url:=http://bob:hunter2@127.0.0.1:1', /^model_url must have no user, password or query/],
  ['camera:=kinect', /use one of realsense/],
  ['rviz:=ture', /neither true nor false/],
  ['use_respawn:=maybe', /neither true nor false/],
])('%s is refused', (word, refusal) => expect(planOf([word]).refusal).toMatch(refusal));

test('without RViz the node starts alone, with a warning', () =>
  expect(planOf(['rviz:=true'])).toMatchObject({
    node: { package: 'sidewise' },
    rviz: [],
    warnings: [expect.stringMatching(/RViz is not installed/)],
  }));

test.each([
  ['automower/base_link', 'automower/base_link'],
  ['Auto', 'sidewise_base'],
])('RViz’s fixed frame for base_frame:=%s is %s', (base, fixed) =>
  expect(planOf(['rviz:=1', `base_frame:=${base}`], 'rviz2').rviz[0].arguments.at(-1)).toBe(fixed),
);

test('a respawned node takes up its start-up task, unless that has been stopped', async () => {
  const { graph, common } = await emptyGraph();
  await graph.publishScene(SCENE);
  const plan = planOf([...common, 'use_respawn:=true', ...GO_RIGHT]);
  async function respawn({ child, exited }) {
    child.kill('SIGTERM');
    await exited;
    return startPlanned(graph, plan);
  }
  const first = startPlanned(graph, plan);
  await graph.next('goal');
  const second = await respawn(first);
  await expectRightOfTheBox(graph);
  await graph.tell('task', {});
  await graph.next('decision', { status: 'idle' });
  const third = await respawn(second);
  await vi.waitFor(() => expect(third.log).toMatch(/stopped or replaced before this restart/), 30_000);
  expect((await graph.next('decision')).status).toBe('idle');
});

describe.skipIf(spawnSync('ros2', ['launch', '--help']).status !== 0)('with ros2 launch', () => {
  const include = (file, words = []) =>
    `IncludeLaunchDescription(${JSON.stringify(file)}, launch_arguments=${JSON.stringify(words.map((word) => word.split(':=')))})`;
  const launchFile = (...actions) =>
    scratchFile(
      'file.launch.py',
      `from launch import LaunchDescription
from launch.actions import *
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import SetParameter
def generate_launch_description():
    return LaunchDescription([${actions.join(', ')}])`,
    );

  /** Declares names that Nav2, camera drivers and robot descriptions share with us, and prints their values. */
  function otherPackage() {
    const params_file = scratchFile('other.yaml', 'controller: {ros__parameters: {speed: 1.0}}');
    const defaults = { name: 'oak', params_file, autostart: 'false', log_level: 'none', model: 'a.urdf', side: 'left' };
    const actions = Object.entries(defaults).flatMap(([name, value]) => [
      `DeclareLaunchArgument('${name}', default_value='${value}')`,
      `LogInfo(msg=['other has ${name}=', LaunchConfiguration('${name}')])`,
    ]);
    return { file: launchFile(...actions), lines: Object.entries(defaults).map((pair) => pair.join('=')) };
  }

  test('the task’s side is obeyed with an unconfigured RealSense, and a missing RViz ends nothing', async () => {
    const { graph, common } = await emptyGraph();
    await publishRealSense(graph);
    const withoutRviz = spawnSync('ros2', ['pkg', 'prefix', 'rviz2']).status !== 0;
    const run = graph.ros2([
      'launch',
      LAUNCH_FILE,
      ...common,
      'camera:=realsense',
      `rviz:=${withoutRviz}`,
      ...GO_RIGHT,
    ]);
    await expectRightOfTheBox(graph);
    run.child.kill('SIGINT');
    expect(await run.exited).toEqual([0, null]);
    await graph.expectSilence('decision');
  });

  test.each(['SIGHUP', 'SIGTERM', 'SIGKILL'])('when launch alone gets %s, the node stops too', async (signal) => {
    const { graph, common } = await emptyGraph();
    await graph.publishScene(SCENE);
    const run = graph.ros2(['launch', LAUNCH_FILE, ...common, ...GO_RIGHT]);
    await expectRightOfTheBox(graph);
    run.child.kill(signal);
    await graph.next('decision', { status: 'cancelled' }, { from: 0 });
    await graph.expectSilence('decision', 'goal');
  });

  test.each([
    ['first', true],
    ['second', false],
  ])('included %s, it neither takes nor changes the arguments of another include', async (_, isFirst) => {
    const { graph, common } = await emptyGraph();
    const other = otherPackage();
    await graph.publishScene(SCENE);
    const params = scratchFile('ours.yaml', '/**: {ros__parameters: {task.side: right}}');
    const words = isFirst ? [`params_file:=${params}`] : ['side:=right'];
    const includes = [include(LAUNCH_FILE, [...common, ...words]), include(other.file)];
    // The obstacle comes down from the command line, through a file that does not pass it on.
    const run = graph.ros2(['launch', launchFile(...(isFirst ? includes : includes.toReversed())), 'obstacle:=id:1']);
    await expectRightOfTheBox(graph);
    expect([...run.log.matchAll(/other has (\S*)/g)].map(([, line]) => line)).toEqual(other.lines);
  });

  test('the manual’s scoped include keeps out the arguments of the including file', async () => {
    const { graph, common } = await emptyGraph();
    await publishRealSense(graph);
    const manual = readFileSync(join(ROOT, 'docs/robot.md'), 'utf8');
    const added = JSON.stringify(Object.fromEntries([...common, ...GO_RIGHT].map((word) => word.split(':='))));
    const source = /```python\n(.*?)```/s.exec(manual)[1].replace("{'camera'", `{**${added}, 'camera'`);
    graph.ros2(['launch', scratchFile('robot.launch.py', source), 'params_file:=nav2.yaml', 'name:=oak']);
    await expectRightOfTheBox(graph);
  });

  test('an argument wins over the including file’s SetParameter, whose other values are kept or, if foreign, skipped', async () => {
    const { graph, common } = await emptyGraph();
    await graph.publishScene(SCENE);
    const values = { 'task.side': 'left', 'task.obstacle': 'id:1', wheel_radius: 0.1, joints: [1, 2] };
    const parameters = Object.entries(values).map(
      ([name, value]) => `SetParameter('${name}', ${JSON.stringify(value)})`,
    );
    graph.ros2(['launch', launchFile(...parameters, include(LAUNCH_FILE, [...common, 'side:=right']))]);
    await expectRightOfTheBox(graph);
  });
});
