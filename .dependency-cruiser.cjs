// Each folder of src imports only from those before it.
const order =
  'contracts geometry sensing scene language grounding decision drawing model config bag synthetic pipeline evaluation ros cli';
const layers = order.split(' ');

module.exports = {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: `^src/(${layers.slice(index + 1).join('|')})/` },
    })),
    {
      name: 'only-ros-imports-rclnodejs',
      severity: 'error',
      from: { pathNot: '^src/ros/' },
      to: { path: 'rclnodejs' },
    },
    {
      name: 'the-core-does-no-io',
      severity: 'error',
      from: { path: '^src/(contracts|geometry|scene|language|grounding|decision)/' },
      to: { dependencyTypes: ['core'] },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
