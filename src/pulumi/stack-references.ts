// Reads the outputs of the user's own stacks, for {stack: …, output: …} in the settings.
import { isRecord } from '../system/collections.ts';
import type { Redactor } from '../system/redaction.ts';
import { nearest } from '../system/text.ts';
import { exportStack, isMarkedSecret, outputsOf, reveal } from './stack-export.ts';
import type { Location, Pulumi } from './workspace.ts';

export type Outputs = Readonly<Record<string, unknown>>;

export async function readOutputs(pulumi: Pulumi, name: string, location: Location): Promise<Outputs> {
  const workspace = await pulumi.workspace(name.split('/')[1] ?? '', location);
  const stored = await exportStack({ workspace, name }, '--show-secrets');
  if (!stored) throw new Error(`there is no stack ${name} in ${location.backend}`);
  return outputsOf(stored) ?? {};
}

/** `output` may go into the value, as in `vmIds.worker1` or `addresses[0]`. The redactor learns the value's secrets. */
export function pickOutput(outputs: Outputs, stack: string, output: string, redactor: Redactor): unknown {
  let value: unknown = outputs;
  let isSecret = false;
  for (const key of Object.hasOwn(outputs, output) ? [output] : output.split(/[.[\]]+/).filter(Boolean)) {
    if (isMarkedSecret(value)) [value, isSecret] = [reveal(value), true];
    const entries = new Map(isRecord(value) || Array.isArray(value) ? Object.entries(value) : []);
    if (!entries.has(key)) {
      const guess = isSecret ? undefined : nearest(key, [...entries.keys()]);
      throw new Error(`the stack ${stack} has no output ${output}${guess ? `; did you mean ${guess}?` : ''}`);
    }
    value = entries.get(key);
  }
  for (const secret of secretsIn(value, isSecret)) redactor.add(secret);
  return reveal(value);
}

function secretsIn(value: unknown, isSecret: boolean): string[] {
  if (isMarkedSecret(value)) return secretsIn(reveal(value), true);
  if (isRecord(value) || Array.isArray(value)) return Object.values(value).flatMap((item) => secretsIn(item, isSecret));
  return isSecret && (typeof value === 'string' || typeof value === 'number') ? [String(value)] : [];
}
