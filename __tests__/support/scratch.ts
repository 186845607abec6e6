import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach } from '@jest/globals';

export type Files = Record<string, string | Buffer>;

const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function afterThisTest(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** A folder that holds `files` until the test ends. */
export function scratchFolder(files: Files = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'homelab-k8s-test-'));
  afterThisTest(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Until the test ends, the process has these variables, and none that the machine set for the product. */
export function setVariables(variables: Record<string, string>): void {
  const before = process.env;
  const kept = Object.entries(before).filter(
    ([name]) => !/^(HOMELAB_K8S|INPUT|STATE|GITHUB|RUNNER)_|_proxy$/i.test(name),
  );
  process.env = { ...Object.fromEntries(kept), ...variables };
  afterThisTest(() => (process.env = before));
}
