import { spawnSync } from 'node:child_process';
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
