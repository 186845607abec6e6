// What the machine sources have in common.
import { parsePublicKeys } from '../cluster/value-parsers.ts';
import { oneOrMany, parsed } from '../system/fields.ts';

/** A machine that has run for longer than three minutes has had time to boot. */
export const isBooting = (uptimeMs: number): boolean => uptimeMs < 180_000;

export const publicKeysSetting = oneOrMany(parsed(parsePublicKeys), 50)
  .optional()
  .meta({ shortForms: ['string'], description: "SSH keys to let in, beside the runner's." });

/** Returns a queue that runs jobs with the same key one after another, even after one has failed. */
export function keyedQueue(): <T>(key: string, work: () => Promise<T>) => Promise<T> {
  const latest = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (latest.get(key) ?? Promise.resolve()).then(work, work);
    latest.set(key, result);
    return result;
  };
}
