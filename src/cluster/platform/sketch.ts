import { stringify } from 'yaml';
import { isRecord } from '../../system/collections.ts';
import { REDACTED, type Redactor } from '../../system/redaction.ts';
import { describeReference, type KubeObject } from '../api/objects.ts';
import { referenceOf, type Part } from './add-on.ts';

/** A part as text, for `render`. Redacted before it is written, since YAML would respell a secret. */
export function sketchPart(part: Part, redactor: Redactor): { path: string; content: string } {
  const path = describeReference(referenceOf(part));
  if (part.type === 'hook') return { path, content: `${part.run.trimEnd()}\n` };
  const content = part.type === 'release' ? { chart: part.chart, values: part.values } : withoutSecretData(part.object);
  return { path, content: stringify(redactor.redactData(content), { lineWidth: 0 }) };
}

function withoutSecretData(object: KubeObject): object {
  const hide = (field: string): object => {
    const data = object[field];
    return isRecord(data) ? { [field]: Object.fromEntries(Object.keys(data).map((key) => [key, REDACTED])) } : {};
  };
  return object.kind === 'Secret' ? { ...object, ...hide('data'), ...hide('stringData') } : object;
}
