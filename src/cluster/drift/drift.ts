import type { Finding, Problem } from '../../system/errors.ts';
import type { Verb } from '../plan/step.ts';

export type Layer = NonNullable<Finding['layer']>;

/** One way in which things are not as they should be. */
export interface Drift extends Problem {
  readonly layer: Layer;
  /** Any one of these steps on its subject puts it right. Whether `up` takes one is for the plan to say. */
  readonly curedBy: readonly (Verb | 'apply' | 'remove')[];
  /** It is mended only if `confirm` names its subject, although `up` would do the rest without. */
  readonly offered?: boolean;
}

/** Makes lapses of one layer and subject. */
export function driftIn(layer: Layer, subject: string): (message: string, ...curedBy: Drift['curedBy']) => Drift {
  return (message, ...curedBy) => ({ layer, subject, message, curedBy });
}

export function when(condition: unknown, drift: Drift): Drift[] {
  return condition ? [drift] : [];
}
