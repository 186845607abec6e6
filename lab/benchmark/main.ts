// Runs the parts of the benchmark, inside `lab/lab run`.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { formatFigures, MEASURES, type Measure } from './figures.ts';
import { addressOf, CONTROL_PLANES, hostsUpTo, wipe } from './hosts.ts';
import { product, type Sample } from './product.ts';
import { floor, usualWay } from './scripts.ts';

// A cluster that has just changed keeps the processors busy for a while. A nightly run meets a quiet cluster.
const SETTLING_MS = 20_000;

const { values, positionals } = parseArgs({
  options: { runs: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const runs = hostsUpTo(Number(values.runs));
const samples = new Map<Measure, Sample[]>();

function clusterOf(size: number): object {
  const addresses = hostsUpTo(size).map(addressOf);
  return { 'control-planes': addresses.slice(0, CONTROL_PLANES), workers: addresses.slice(CONTROL_PLANES) };
}

const EVERY_ADD_ON = {
  'api-vip': '10.77.0.10',
  cni: 'cilium',
  cilium: { hubble: true, 'replace-kube-proxy': true },
  longhorn: true,
  nfs: 'nas.home.example:/mnt/tank',
  'tun-device': true,
  'cert-manager': true,
  'letsencrypt-email': 'me@example.org',
  'cloudflare-api-token': { env: 'TOKEN' },
  'load-balancer-pool': '10.77.0.50-10.77.0.59',
  'ingress-vip': '10.77.0.49',
  flux: { url: 'https://example.org/me/apps.git', path: 'clusters/home' },
  secrets: [{ name: 'sops-age', namespace: 'flux-system', data: { key: { env: 'TOKEN' } } }],
  charts: [{ name: 'hello', chart: 'oci://registry.example.org/charts/hello', version: '1.1.0' }],
};

function record(measure: Measure, sample: Sample): void {
  samples.set(measure, [...(samples.get(measure) ?? []), sample]);
  console.error(`bench: ${MEASURES[measure]}: ${sample.seconds.toFixed(2)} s`);
}

async function timed(work: () => Promise<void>): Promise<Sample> {
  const began = performance.now();
  await work();
  return { seconds: (performance.now() - began) / 1000 };
}

async function repeat(measure: Measure, command: string, settings: object): Promise<void> {
  for (let left = runs.length; left > 0; left--) record(measure, await product(command, settings));
}

/** The three methods take turns, so that a slow minute on the machine does not affect only one. */
async function first(): Promise<void> {
  const methods = {
    floor: () => timed(floor),
    usual: () => timed(usualWay),
    first: () => product('up', clusterOf(5), true),
  };
  // Fills the runner's cache with Pulumi, as any earlier run would have.
  await product('preview', clusterOf(5));
  for (const [measure, method] of runs.flatMap(() => Object.entries(methods))) {
    await wipe(hostsUpTo(5));
    record(measure as Measure, await method());
  }
  await sleep(SETTLING_MS);
  await repeat('unchanged', 'up', clusterOf(5));
  await repeat('drift', 'drift', clusterOf(5));
}

async function addOns(): Promise<void> {
  const settings = { ...clusterOf(5), ...EVERY_ADD_ON };
  await wipe(hostsUpTo(5));
  await product('up', settings, true);
  await sleep(SETTLING_MS);
  await repeat('unchangedAddOns', 'up', settings);
  await repeat('driftAddOns', 'drift', settings);
}

async function many(): Promise<void> {
  await wipe(hostsUpTo(5));
  record('firstMany', await product('up', clusterOf(25), true));
  await sleep(SETTLING_MS);
  await repeat('unchangedMany', 'up', clusterOf(25));
}

async function plan(): Promise<void> {
  for (const size of runs.flatMap(() => [50, 500] as const)) {
    const seconds = await run(['node', '--import=tsx', `${labFolder}/../scripts/time-plan.ts`, String(size)]);
    record(`plan${size}`, { seconds: Number(seconds) });
  }
}

const PARTS: Record<string, () => Promise<void>> = { plan, first, 'add-ons': addOns, many };

if (runs.length === 0 || positionals.some((name) => !(name in PARTS))) {
  console.error(`usage: lab/bench [--runs N] [${Object.keys(PARTS).join('|')}]…`);
  process.exit(2);
}
try {
  for (const [name, part] of Object.entries(PARTS)) {
    if (positionals.length === 0 || positionals.includes(name)) await part();
  }
} finally {
  console.log(formatFigures(samples));
}
