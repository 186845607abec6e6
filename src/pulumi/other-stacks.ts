// Reads the outputs of the user's own stacks, for {stack: …, output: …} in the settings.
import type { StackOutput } from '../settings/references.ts';
import { isRecord } from '../system/collections.ts';
import type { Redactor } from '../system/redaction.ts';
import { nearest } from '../system/text.ts';
import { exportStack, isMarkedSecret, outputsOf, reveal, type StackExport } from './export.ts';
import type { Location, Pulumi } from './pulumi.ts';

export class OtherStacks {
  private readonly pulumi: Pulumi;
  private readonly redactor: Redactor;
  private readonly snapshots = new Map<string, Promise<StackExport | undefined>>();

  constructor(pulumi: Pulumi, redactor: Redactor) {
    this.pulumi = pulumi;
    this.redactor = redactor;
  }

  /** `output` may go into the value, as in `vmIds.worker1` or `addresses[0]`. */
  async read({ stack, output }: StackOutput['reference'], place: Omit<Location, 'project'>): Promise<unknown> {
    const snapshot = await this.snapshotOf(stack, place);
    if (!snapshot) throw new Error(`there is no stack ${stack} in ${place.backend}`);
    const outputs = outputsOf(snapshot) ?? {};

    let value: unknown = outputs;
    let secret = false;
    for (const part of Object.hasOwn(outputs, output) ? [output] : output.split(/[.[\]]+/).filter(Boolean)) {
      if (isMarkedSecret(value)) [value, secret] = [reveal(value), true];
      const entries = new Map(isRecord(value) || Array.isArray(value) ? Object.entries(value) : []);
      if (!entries.has(part)) {
        const guess = secret ? undefined : nearest(part, [...entries.keys()]);
        throw new Error(`the stack ${stack} has no output ${output}${guess ? `; did you mean ${guess}?` : ''}`);
      }
      value = entries.get(part);
    }
    this.conceal(value, secret);
    return reveal(value);
  }

  private snapshotOf(stack: string, place: Omit<Location, 'project'>): Promise<StackExport | undefined> {
    const key = JSON.stringify([stack, place]);
    const reading =
      this.snapshots.get(key) ??
      this.pulumi
        .workspace({ ...place, project: stack.split('/')[1] ?? '' })
        .then((workspace) => exportStack(workspace, stack, '--show-secrets'));
    this.snapshots.set(key, reading);
    return reading;
  }

  /** A value that arrives as a secret stays one. */
  private conceal(value: unknown, secret: boolean): void {
    if (isMarkedSecret(value)) this.conceal(reveal(value), true);
    else if (isRecord(value) || Array.isArray(value)) {
      for (const item of Object.values(value)) this.conceal(item, secret);
    } else if (secret && (typeof value === 'string' || typeof value === 'number')) this.redactor.add(String(value));
  }
}
