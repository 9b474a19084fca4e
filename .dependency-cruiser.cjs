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
  'questions',
];

// Tests, benchmarks and the demo share code only through sim.
const NEVER_IMPORTS = {
  src: ['sim', 'test', 'bench', 'demo'],
  sim: ['test', 'bench', 'demo'],
  test: ['bench', 'demo'],
  bench: ['test', 'demo'],
  demo: ['test', 'bench'],
};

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
    ...CORE.map((stage) => ({
      name: `${stage}-is-imported-by-its-entry-file`,
      severity: 'error',
      from: { path: '^src/', pathNot: `^src/core/${stage}/` },
      to: { path: `^src/core/${stage}/`, pathNot: '/index\\.ts$' },
    })),
    {
      name: 'only-the-shell-chooses-a-sensor',
      severity: 'error',
      from: { path: '^src/core/', pathNot: '^src/core/perception/[^/]+/' },
      to: { path: '^src/core/perception/[^/]+/' },
    },
    {
      name: 'only-ros-imports-rclnodejs',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/ros/' },
      to: { path: 'rclnodejs' },
    },
    { name: 'the-core-does-no-io', severity: 'error', from: { path: '^src/core/' }, to: { dependencyTypes: ['core'] } },
    ...Object.entries(NEVER_IMPORTS).map(([folder, others]) => ({
      name: `${folder}-does-not-import-${others.join('-or-')}`,
      severity: 'error',
      from: { path: `^${folder}/` },
      to: { path: `^(${others.join('|')})/` },
    })),
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
