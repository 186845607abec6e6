// The first of these builds the usual cluster, the next four borrow it, and the last uses it up.
const FIRST = ['secrets', 'steady', 'drift', 'state', 'damage', 'disasters'];
// These test the lab and not the product, so they are the first to go when time is short.
const LAST = ['stand-in', 'talos-stand-in', 'proxmox-stand-in', 'openstack-lab'];
const ORDER = [...FIRST, 'the others', ...LAST];

function rank({ path }) {
  const listed = ORDER.findIndex((name) => path.endsWith(`/${name}.test.ts`));
  return listed === -1 ? FIRST.length : listed;
}

export default class Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
