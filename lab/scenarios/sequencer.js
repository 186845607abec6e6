// Each of these files takes over the cluster that the one before it leaves. See support/shared-cluster.ts.
const ON_SHARED_CLUSTER = [
  'first-install',
  'upgrade',
  'unchanged-cluster',
  'drift',
  'k3s-stand-in',
  'recovery',
  'node-replacement',
  'restore-and-destroy',
];

function rank({ path }) {
  const index = ON_SHARED_CLUSTER.findIndex((name) => path.endsWith(`/${name}.test.ts`));
  return index === -1 ? ON_SHARED_CLUSTER.length : index;
}

export default class Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
