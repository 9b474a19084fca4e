// Optional ROS packages: whether they are sourced, and a stand-in for the part of nav2_msgs that the node uses.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ROOT } from './files.js';

export const prefixOf = (name) =>
  process.env.AMENT_PREFIX_PATH?.split(':').find((prefix) =>
    existsSync(join(prefix, 'share/ament_index/resource_index/packages', name)),
  );

// Field for field as in Jazzy, since rclnodejs keeps the classes that it generates from them.
const DEFINITIONS = {
  'msg/CostmapFilterInfo.msg':
    'std_msgs/Header header;uint8 type;string filter_mask_topic;float32 base;float32 multiplier',
  'action/NavigateToPose.action': [
    'geometry_msgs/PoseStamped pose;string behavior_tree',
    'uint16 NONE=0;uint16 error_code;string error_msg',
    'geometry_msgs/PoseStamped current_pose;builtin_interfaces/Duration navigation_time;builtin_interfaces/Duration estimated_time_remaining;int16 number_of_recoveries;float32 distance_remaining',
  ].join(';---;'),
};

/** The environment in which nav2_msgs exists. Outside the checkout, where colcon could take it for the real one. */
export function withNav2Messages() {
  if (prefixOf('nav2_msgs')) return {};
  const like = (file) =>
    readFileSync(join(ROOT, 'scripts/tf2_msgs', file), 'utf8')
      .replaceAll('tf2_msgs', 'nav2_msgs')
      .replace('msg/TFMessage.msg', Object.keys(DEFINITIONS).join(' '));
  const files = {
    ...Object.fromEntries(Object.entries(DEFINITIONS).map(([file, text]) => [file, `${text.replaceAll(';', '\n')}\n`])),
    'CMakeLists.txt': like('CMakeLists.txt'),
    'package.xml': like('package.xml'),
  };
  const key = createHash('sha256')
    .update(JSON.stringify([files, prefixOf('rcl')]))
    .digest('hex')
    .slice(0, 12);
  const folder = join(tmpdir(), `sidewise-nav2-msgs-${key}`);
  const install = join(folder, 'install');
  const done = join(folder, 'done');
  if (!existsSync(done)) {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, 'src', file)), { recursive: true });
      writeFileSync(join(folder, 'src', file), text);
    }
    execFileSync('colcon', ['build', '--merge-install', '--cmake-args', '-DBUILD_TESTING=OFF'], {
      cwd: folder,
      stdio: 'pipe',
    });
    writeFileSync(done, '');
  }
  const before = (name, path) => [name, [path, process.env[name]].filter(Boolean).join(':')];
  return Object.fromEntries([
    before('AMENT_PREFIX_PATH', install),
    before('LD_LIBRARY_PATH', join(install, 'lib')),
    before('PYTHONPATH', globSync(join(install, '{,local/}lib/python*/*-packages')).join(':')),
  ]);
}
