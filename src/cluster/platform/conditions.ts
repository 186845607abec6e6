// The status conditions by which controllers say whether a custom resource works.
import { conditionOf, type Condition, type Metadata, type Status } from '../api/objects.ts';

const MAX_QUOTE_LENGTH = 600;

export interface Reconciled {
  readonly metadata: Metadata & { readonly generation: number };
  readonly status?: Status & { readonly observedGeneration?: number };
}

/** Only an error's first line is published. The controller's message may quote the user's data, so it goes below. */
export function conditionError(summary: string, { message }: Partial<Condition> = {}): Error {
  const quote = message?.replace(/\s+/g, ' ').trim().slice(0, MAX_QUOTE_LENGTH);
  return new Error(quote ? `${summary}\n  ${quote}` : summary);
}

/** Throws unless the object's current spec has been reconciled successfully. */
export function assertReady(title: string, object: Reconciled | undefined): void {
  if (!object) throw new Error(`${title} does not exist`);
  const { metadata, status } = object;
  const ready = conditionOf(status, 'Ready');
  if (ready?.status === 'False') throw conditionError(`${title} is not ready (${ready.reason ?? 'no reason'})`, ready);
  if (ready?.status === 'True' && ready.observedGeneration === metadata.generation) return;
  // Flux sets Ready to Unknown during each periodic run, and observedGeneration once a run has succeeded.
  if (ready && status?.observedGeneration === metadata.generation) return;
  throw conditionError(`${title} has not been reconciled yet`, ready?.status === 'Unknown' ? ready : undefined);
}
