// SEED and RUNS in the environment change the random histories and their number.
import { expect } from '@jest/globals';
import fc from 'fast-check';
import { test } from './distributions.ts';
import { expectMatchesSettings } from './expectations.ts';
import { history, play } from './histories.ts';
import { recover } from './follow-advice.ts';

const seed = Number(process.env.SEED ?? 5);
const numRuns = Number(process.env.RUNS ?? 250);

test(
  'whatever has happened, no run breaks a safety rule, and doing what `up` says ends in a cluster that matches its settings',
  () =>
    fc.assert(
      fc.asyncProperty(history, async (events) => {
        const world = await play(events);
        expect(world.violations).toEqual([]);

        const last = await recover(world);
        expect(world.violations).toEqual([]);
        expect(last).toMatchObject({ refusals: '', errors: '', failures: '' });
        await expectMatchesSettings(world);
      }),
      { seed, numRuns },
    ),
  numRuns * 15_000,
);
