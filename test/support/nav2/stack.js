// The real Nav2 and the real node, as processes in a ROS domain of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratchFile } from '../files.js';
import { prefixOf } from '../interfaces.js';
import { ROS_ENV } from '../ros.js';

const SERVERS = {
  nav2_controller: 'controller_server',
  nav2_planner: 'planner_server',
  nav2_behaviors: 'behavior_server',
  nav2_bt_navigator: 'bt_navigator',
  nav2_lifecycle_manager: 'lifecycle_manager',
};
const PLUGINS = ['nav2_navfn_planner', 'nav2_regulated_pure_pursuit_controller'];

export const hasNav2 = [...Object.keys(SERVERS), ...PLUGINS].every(prefixOf);

/** Nav2 runs without a namespace, as the shipped parameters assume, so a domain keeps /cmd_vel from a real robot. */
export const NAV2_ENV = { ...ROS_ENV, ROS_DOMAIN_ID: '73' };

function start(command, words) {
  const child = spawn(command, words, { env: { ...process.env, ...NAV2_ENV }, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'close');
  const run = {
    log: '',
    async stop(signal = 'SIGINT') {
      child.kill(signal);
      const timer = setTimeout(() => child.kill('SIGKILL'), 10_000);
      await exited;
      clearTimeout(timer);
    },
  };
  child.stderr.on('data', (chunk) => (run.log += chunk));
  return run;
}

const PARAMETER_FILES = ['test/support/nav2/params.yaml', 'config/nav2-keepout.yaml'].map((file) => join(ROOT, file));

/** As Nav2's bringup does it: TF and the parameters move into the namespace. */
const inNamespace = (namespace) => ['-r', `__ns:=${namespace}`, '-r', '/tf:=tf', '-r', '/tf_static:=tf_static'];
function movedTo(namespace, file) {
  const text = readFileSync(file, 'utf8').replace(/ \/(scan|sidewise)/g, ` ${namespace}/$1`);
  return scratchFile('params.yaml', `${namespace}:\n${text.replace(/^/gm, '  ')}`);
}

/** `more` are further arguments for each of its programs. */
export function startNav2(namespace, more = []) {
  const files = PARAMETER_FILES.map((file) => (namespace ? movedTo(namespace, file) : file));
  const words = [
    '--ros-args',
    ...(namespace ? inNamespace(namespace) : []),
    ...files.flatMap((file) => ['--params-file', file]),
    ...more,
  ];
  const runs = Object.entries(SERVERS).map(([name, program]) => {
    const paths = [join('lib', name), 'bin'].map((folder) => join(prefixOf(name), folder, program));
    return start(paths.find(existsSync), words);
  });
  return {
    log: () => runs.map(({ log }) => log.slice(-1500)).join('\n'),
    stop: (signal) => Promise.all(runs.map((run) => run.stop(signal))),
  };
}

export const startSidewise = (parameters, namespace) =>
  start(join(ROOT, 'bin/sidewise'), [
    'node',
    '--ros-args',
    ...(namespace ? inNamespace(namespace) : []),
    ...Object.entries(parameters).flatMap(([name, value]) => ['-p', `${name}:=${value}`]),
  ]);
