// Optional ROS packages: whether they are sourced, and stand-ins for the parts of them that the node uses.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { VISION_MSGS } from '../../src/io/bag/vision-msgs.ts';
import { ROOT } from '../shared.ts';

type Texts = Record<string, string>;

/** rclpy and rclnodejs use the C types, and those for C++ are half of the build. */
const WITHOUT_CPP = 'list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")';

export const prefixOf = (name: string): string | undefined =>
  process.env.AMENT_PREFIX_PATH?.split(':').find((prefix) =>
    existsSync(join(prefix, 'share/ament_index/resource_index/packages', name)),
  );

/** The environment in which a package exists. Outside the checkout, where colcon could take it for the real one. */
export function withPackage(name: string, definitions: Texts): Texts {
  if (prefixOf(name)) return {};
  const like = (file: string): string =>
    readFileSync(join(ROOT, 'scripts/tf2_msgs', file), 'utf8')
      .replaceAll('tf2_msgs', name)
      .replace('msg/TFMessage.msg', Object.keys(definitions).join(' '));
  const cmake = like('CMakeLists.txt').replace('rosidl_generate_interfaces(', `${WITHOUT_CPP}\n$&`);
  const files = { ...definitions, 'CMakeLists.txt': cmake, 'package.xml': like('package.xml') };
  const key = createHash('sha256')
    .update(JSON.stringify([files, prefixOf('rcl')]))
    .digest('hex')
    .slice(0, 12);
  const folder = join(tmpdir(), `sidewise-${name.replace('_', '-')}-${key}`);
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
  const before = (variable: string, path: string): string => [path, process.env[variable]].filter(Boolean).join(':');
  return {
    AMENT_PREFIX_PATH: before('AMENT_PREFIX_PATH', install),
    LD_LIBRARY_PATH: before('LD_LIBRARY_PATH', join(install, 'lib')),
    PYTHONPATH: before('PYTHONPATH', globSync(join(install, '{,local/}lib/python*/*-packages')).join(':')),
  };
}

export const withVisionMessages = (): Texts =>
  withPackage(
    'vision_msgs',
    Object.fromEntries(Object.entries(VISION_MSGS).map(([name, text]) => [`msg/${name}.msg`, text])),
  );
