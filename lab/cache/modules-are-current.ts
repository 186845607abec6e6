// Exits 0 when node_modules holds what package-lock.json names. File times are no guide, because a checkout changes them.
import { existsSync, readFileSync } from 'node:fs';

type Packages = Record<string, { version?: string; optional?: boolean }>;

function packagesIn(file: string): Packages {
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as { packages: Packages }).packages : {};
}

const checkout = process.argv[2] ?? '.';
const installed = packagesIn(`${checkout}/node_modules/.package-lock.json`);
const current = Object.entries(packagesIn(`${checkout}/package-lock.json`)).every(([path, wanted]) =>
  path in installed ? installed[path]?.version === wanted.version : path === '' || wanted.optional,
);
process.exitCode = current ? 0 : 1;
