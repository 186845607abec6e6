import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../system/collections.ts';
import { formatKubeYaml, parseKubeYaml } from '../../system/kube-yaml.ts';
import { REDACTED, type Redactor } from '../../system/redaction.ts';
import { describeReference, referenceTo, type KubeObject } from '../api/objects.ts';
import { referenceOf, type Part } from './add-on.ts';

/** A part as text, for `render`. It is redacted before it becomes YAML, whose escapes could hide a secret's text. */
export function renderPartOffline(part: Part, redactor: Redactor): { path: string; content: string } {
  const format = (data: unknown): string => formatKubeYaml(redactor.redactData(data), { lineWidth: 0 });
  if (part.type === 'object') {
    const object = redactor.redactPlaces(withoutSecretData(part.object)) as KubeObject;
    return { path: describeReference(referenceTo(object)), content: format(withoutChartValues(object, redactor)) };
  }
  const content =
    part.type === 'hook'
      ? `${String(redactor.redactPlaces(part.run)).trimEnd()}\n`
      : format({ chart: part.chart, values: redactor.redactPlaces(part.values) });
  return { path: describeReference(referenceOf(part)), content };
}

/** A HelmChartConfig holds its values as YAML text, which must be parsed to find the secrets. */
function withoutChartValues(object: KubeObject, redactor: Redactor): KubeObject {
  const { kind, spec } = object;
  if (kind !== 'HelmChartConfig' || !isRecord(spec) || typeof spec.valuesContent !== 'string') return object;
  const values = parseKubeYaml(spec.valuesContent)[0]?.toJS() ?? null;
  const shown = redactor.redactData(redactor.redactPlaces(values));
  if (isDeepStrictEqual(shown, values)) return object;
  return { ...object, spec: { ...spec, valuesContent: formatKubeYaml(shown) } };
}

function withoutSecretData(object: KubeObject): KubeObject {
  const hide = (field: string): object => {
    const data = object[field];
    return isRecord(data) ? { [field]: Object.fromEntries(Object.keys(data).map((key) => [key, REDACTED])) } : {};
  };
  return object.kind === 'Secret' ? { ...object, ...hide('data'), ...hide('stringData') } : object;
}
