// Moves every pinned version to its newest release, and every pinned action to that release's commit.
// usage: npm run refresh-pins -- [--check] [--major] [--mirror URL] [NAME…]
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import semver from 'semver';
import { messageOf } from '../src/system/errors.ts';
import { allPins, type Pin } from './pins/pins.ts';
import { Upstream } from './pins/upstream.ts';

const { values: flags, positionals: names } = parseArgs({
  options: { check: { type: 'boolean' }, major: { type: 'boolean' }, mirror: { type: 'string' } },
  allowPositionals: true,
});

const read = (path: string): string => readFileSync(path, 'utf8');

/** Accepts only digits and k3s's build suffix, since the version goes into source code. The suffix counts in the order. */
function newest(versions: readonly string[]): string | undefined {
  return versions
    .filter((version) => /^v?\d+\.\d+\.\d+(\+k3s\d+)?$/.test(version))
    .sort(compareVersions)
    .at(-1);
}

function compareVersions(one: string, other: string): number {
  return one.replace(/^v/, '').localeCompare(other.replace(/^v/, ''), 'en', { numeric: true });
}

/** Resolves to a line for the log. */
async function refresh(pin: Pin): Promise<string> {
  const found = pin.files.flatMap((file) => [...read(file).matchAll(pin.pattern)]);
  const current = newest(found.map(({ groups }) => groups?.version ?? ''));
  if (current === undefined) throw new Error(`its version was not found in ${pin.files.join(', ')}`);

  // A registry may have each version with a "v" and without.
  const offered = (await pin.versions())
    .filter((version) => version.startsWith('v') === current.startsWith('v'))
    .filter((version) => !pin.patchesOnly || semver.satisfies(version, `~${current}`));
  const latest = newest(offered);
  if (latest === undefined) throw new Error('upstream lists no release');
  const allowed = offered.filter((version) => flags.major ?? semver.parse(version)?.major === semver.major(current));
  const next = pin.follows ? latest : (newest([current, ...allowed]) ?? current);
  const heldBack = compareVersions(latest, next) > 0 ? ` (${latest} needs --major)` : '';

  const text = (await pin.written?.(next)) ?? next;
  if (found.every(([match]) => match === text)) return `${current} is current${heldBack}`;
  await pin.verify?.(next);
  if (flags.check) process.exitCode = 1;
  else for (const file of pin.files) writeFileSync(file, read(file).replace(pin.pattern, text));
  return `${current} -> ${text}${heldBack}`;
}

function fail(name: string, message: string): void {
  console.error(`${name}: ${message}`);
  process.exitCode = 1;
}

const pins = allPins(new Upstream(flags.mirror, process.env.GITHUB_TOKEN));
const known = pins.map(({ name }) => name);
for (const name of names.filter((name) => !known.includes(name))) fail(name, `expected one of ${known.join(', ')}`);
for (const pin of pins.filter(({ name }) => names.length === 0 || names.includes(name))) {
  try {
    console.log(`${pin.name}: ${await refresh(pin)}`);
  } catch (error) {
    fail(pin.name, `left as it is: ${messageOf(error)}`);
  }
}
