// Medians, ratios and targets, as Markdown.
import type { Sample } from './product.ts';

export const MEASURES = {
  floor: 'the floor',
  usual: 'the usual way',
  first: 'first `up`',
  unchanged: 'unchanged `up`',
  drift: '`drift`',
  unchangedAddOns: 'unchanged `up`, every add-on',
  driftAddOns: '`drift`, every add-on',
  firstMany: 'first `up`, 3+22',
  unchangedMany: 'unchanged `up`, 3+22',
  plan50: 'settings and plan, 50 nodes',
  plan500: 'settings and plan, 500 nodes',
};

export type Measure = keyof typeof MEASURES;
export type Samples = ReadonlyMap<Measure, readonly Sample[]>;

const RATIOS: readonly [Measure, Measure, number | undefined][] = [
  ['usual', 'floor', undefined],
  ['first', 'floor', 1.25],
  ['unchangedAddOns', 'floor', 0.3],
  ['driftAddOns', 'floor', 0.2],
  ['unchangedMany', 'unchanged', 2],
  ['plan500', 'plan50', 12],
];
const MAX_MEBIBYTES = 300;

const figure = (seconds: number): string => seconds.toFixed(seconds < 1 ? 3 : 1);
const table = (heading: readonly string[], rows: readonly (readonly string[])[]): string =>
  [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function median(samples: readonly Sample[] = []): Sample | undefined {
  return samples.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(samples.length / 2)];
}

function peak(samples: readonly Sample[], of: 'own' | 'all'): number {
  return Math.round(Math.max(0, ...samples.map((sample) => sample[of] ?? 0)));
}

export function formatFigures(samples: Samples): string {
  const times = [...samples].map(([measure, runs]) => {
    const { seconds = 0, phases = [] } = median(runs) ?? {};
    const memory = peak(runs, 'own') > 0 ? `${peak(runs, 'own')}, ${peak(runs, 'all')}` : '';
    const split = phases.map((phase) => `${phase.name} ${phase.seconds.toFixed(1)}`);
    return [
      MEASURES[measure],
      figure(seconds),
      runs.map((run) => figure(run.seconds)).join(', '),
      memory,
      split.join(', '),
    ];
  });
  const verdict = (value: number, target: number | undefined): string[] =>
    target === undefined ? ['', ''] : [`at most ${target}`, value <= target ? 'yes' : '**no**'];
  const ratios = RATIOS.flatMap(([measure, base, target]) => {
    const [one, other] = [median(samples.get(measure)), median(samples.get(base))];
    if (!one || !other) return [];
    const ratio = one.seconds / other.seconds;
    return [[`${MEASURES[measure]} ÷ ${MEASURES[base]}`, ratio.toFixed(2), ...verdict(ratio, target)]];
  });
  const held = peak([...(samples.get('firstMany') ?? []), ...(samples.get('unchangedMany') ?? [])], 'own');
  const memory =
    held > 0 ? [["the tool's own process, 3+22, in MiB", String(held), ...verdict(held, MAX_MEBIBYTES)]] : [];
  return [
    table(['Measure', 'Is', 'Target', 'Met'], [...ratios, ...memory]),
    table(['Run', 'Median, s', 'Each, s', 'Peak MiB: own, with children', 'Phases of the median, s'], times),
  ].join('\n\n');
}
