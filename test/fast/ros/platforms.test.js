import { spawnSync } from 'node:child_process';
import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { loopbackOnly } from '../../../sim/loopback.ts';
import { ROOT, scratch } from '../../support/files.js';

test('each distribution is kept off the network by the variable that it knows', () => {
  expect(loopbackOnly('humble')).toEqual({ ROS_LOCALHOST_ONLY: '1' });
  expect(loopbackOnly('jazzy')).toEqual({ ROS_AUTOMATIC_DISCOVERY_RANGE: 'LOCALHOST' });
});

test('on arm64 with no ROS, the set-up says what to do before it installs anything', () => {
  const script = `uname() { echo aarch64; }
    source "$ROOT/scripts/tools.sh"
    source "$ROOT/scripts/ros.sh"
    step() { echo installing; }
    use_wheels`;
  const env = { ...process.env, ROOT, DEPS: scratch() };
  const { status, stdout, stderr } = spawnSync('bash', ['-c', script], { env, encoding: 'utf8' });
  expect(status).toBe(2);
  expect(stdout).toBe('');
  expect(stderr).toMatch(/only for x86-64, not aarch64: install ROS 2/);
});

test('a new build makes the message classes again once a package of interfaces is installed or changed', () => {
  const [DEPS, overlay, ros] = [scratch(), scratch(), scratch()];
  const script = `set -euo pipefail
    source "$ROOT/scripts/tools.sh"
    source "$ROOT/scripts/rclnodejs.sh"
    generate_messages() { :; }
    use_messages`;
  const env = { ...process.env, ROOT, DEPS, RCLNODEJS: DEPS, AMENT_PREFIX_PATH: `${overlay}:${ros}` };
  const build = () => spawnSync('bash', ['-c', script], { env, encoding: 'utf8' }).stderr;
  function buildWith(prefix, file, definition) {
    const path = join(prefix, 'share', file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, definition);
    return build();
  }
  const GENERATING = 'sidewise: generating the message classes\n';
  expect(buildWith(overlay, 'sidewise_msgs/msg/Task.msg', 'string id')).toBe(GENERATING);
  expect(build()).toBe('');
  expect(buildWith(ros, 'nav2_msgs/action/Wait.action', '---\n---')).toBe(GENERATING);
  expect(buildWith(ros, 'nav2_msgs/action/Wait.action', '---\nuint16 error_code\n---')).toBe(GENERATING);
  expect(buildWith(ros, 'rviz2/package.xml', '<package/>')).toBe('');
  env.AMENT_PREFIX_PATH += `:${ros}`;
  expect(build(), './run inside ./run').toBe('');
});

test('package.xml, from which rosdep and the image install, names every package whose interfaces the node uses', () => {
  const read = (file) => readFileSync(join(ROOT, file), 'utf8');
  const sources = globSync('src/**/*.ts', { cwd: ROOT }).map(read).join('\n');
  const used = new Set(sources.match(/\w+_msgs(?=\/(?:msg|srv|action)\/)/g));
  const declared = new Set(read('ros/sidewise/package.xml').match(/(?<=<depend>)\w+/g));
  expect(used).toContain('nav2_msgs');
  expect([...used.difference(declared)]).toEqual([]);
});
