// What a cloud's machines share, and need before they can be created: a network, addresses, an admin host.
import { z } from 'zod';
import type { Problem } from '../../system/errors.ts';

export type InfrastructureVerb = 'provide' | 'release';

/** Everything to create, or everything to delete, for one piece of infrastructure. */
export interface InfrastructureChange {
  readonly subject: string;
  readonly verb: InfrastructureVerb;
  /** Each piece depends on those with a lower number. */
  readonly layer: number;
  readonly reasons: readonly string[];
  /** The machines cannot be reached until this change is made. */
  readonly blocksAccess?: boolean;
  readonly loses?: readonly string[];
}

export interface InfrastructureSurvey {
  readonly changes: readonly InfrastructureChange[];
  readonly refusals: readonly Problem[];
}

export const infrastructureRecord = z.object({
  /** Where the infrastructure is, such as a project in a region. */
  realm: z.string(),
  ids: z.record(z.string(), z.string()),
});

export type InfrastructureRecord = z.infer<typeof infrastructureRecord>;
