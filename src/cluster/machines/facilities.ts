// What a cloud's machines share, and have to have before they can be made: a network, addresses, a way in.
import { z } from 'zod';
import type { Problem } from '../../system/errors.ts';
import type { Detour } from '../../system/ssh/pool.ts';
import type { Machine } from './source.ts';

export type FacilityVerb = 'provide' | 'release';

/** All that one facility lacks, or all that it has too much of. */
export interface Need {
  readonly subject: string;
  readonly verb: FacilityVerb;
  /** A facility builds on those of a lower tier. */
  readonly tier: number;
  readonly reasons: readonly string[];
  /** Until it is met, a machine's silence says nothing about that machine. */
  readonly barsTheWay?: boolean;
  readonly loses?: readonly string[];
}

export interface FacilitySurvey {
  readonly needs: readonly Need[];
  readonly refusals: readonly Problem[];
}

export const facilityRecord = z.object({
  /** Where they are, such as a project in a region. */
  realm: z.string(),
  ids: z.record(z.string(), z.string()),
});

export type FacilityRecord = z.infer<typeof facilityRecord>;

/** Each member speaks of the source's latest survey, and of the work done since. */
export interface Facilities {
  readonly detour: Detour;
  /** The machine behind the detour's gateway. */
  readonly gateway: Machine | undefined;
  /** Nothing, once none is left. */
  readonly record: FacilityRecord | undefined;
  /** Holds them against the settings, or against a wish for none at all. Later work aims at the same. */
  survey(wanted: 'as listed' | 'none'): Promise<FacilitySurvey>;
  perform(verb: FacilityVerb, subject: string): Promise<void>;
}
