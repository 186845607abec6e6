// What a cloud's machines share, and have to have before they can be made: a network, addresses, a way in.
import { z } from 'zod';
import type { Problem } from '../../system/errors.ts';
import type { SubnetRoute } from '../../system/ssh/pool.ts';
import type { Machine } from './source.ts';

export type InfrastructureVerb = 'provide' | 'release';

/** All that one facility lacks, or all that it has too much of. */
export interface Need {
  readonly subject: string;
  readonly verb: InfrastructureVerb;
  /** A facility builds on those of a lower tier. */
  readonly tier: number;
  readonly reasons: readonly string[];
  /** Until it is met, a machine's silence says nothing about that machine. */
  readonly barsTheWay?: boolean;
  readonly loses?: readonly string[];
}

export interface InfrastructureSurvey {
  readonly needs: readonly Need[];
  readonly refusals: readonly Problem[];
}

export const infrastructureRecord = z.object({
  /** Where they are, such as a project in a region. */
  realm: z.string(),
  ids: z.record(z.string(), z.string()),
});

export type InfrastructureRecord = z.infer<typeof infrastructureRecord>;

/** Each member speaks of the source's latest survey, and of the work done since. */
export interface Infrastructure {
  readonly route: SubnetRoute;
  /** The machine behind the detour's gateway. */
  readonly gateway: Machine | undefined;
  /** Nothing, once none is left. */
  readonly record: InfrastructureRecord | undefined;
  /** Holds them against the settings, or against a wish for none at all. Later work aims at the same. */
  survey(wanted: 'as listed' | 'none'): Promise<InfrastructureSurvey>;
  perform(verb: InfrastructureVerb, subject: string): Promise<void>;
}
