// The first of these builds the usual cluster, the next four borrow it, and the last uses it up.
const SHARING = ['secrets', 'steady', 'drift', 'state', 'damage', 'disasters'];

const rank = ({ path }) => SHARING.findIndex((name) => path.endsWith(`/${name}.test.ts`));

export default class Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => rank(a) - rank(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
