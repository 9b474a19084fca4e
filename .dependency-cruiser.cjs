// Each folder imports only from those before it in its list.
const SRC = [
  'core',
  'io/sensors',
  'io/drawing',
  'model',
  'io/config',
  'io/bag',
  'runtime',
  'doctor',
  'evaluation',
  'ros',
  'cli',
];
const CORE = [
  'contracts',
  'geometry',
  'language',
  'perception',
  'tracking',
  'mapping',
  'prompts',
  'grounding',
  'planning',
  'tasks',
];

const inOrder = (parent, layers) =>
  layers.slice(0, -1).map((layer, index) => ({
    name: `${layer.replace('/', '-')}-imports-only-earlier-layers`,
    severity: 'error',
    from: { path: `^${parent}/${layer}/` },
    to: { path: `^${parent}/(${layers.slice(index + 1).join('|')})/` },
  }));

module.exports = {
  forbidden: [
    ...inOrder('src', SRC),
    ...inOrder('src/core', CORE),
    {
      name: 'only-ros-imports-rclnodejs',
      severity: 'error',
      from: { pathNot: '^src/ros/' },
      to: { path: 'rclnodejs' },
    },
    { name: 'the-core-does-no-io', severity: 'error', from: { path: '^src/core/' }, to: { dependencyTypes: ['core'] } },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
