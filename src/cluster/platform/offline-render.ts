import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../system/collections.ts';
import { formatKubeYaml, parseKubeYaml } from '../../system/kube-yaml.ts';
import { REDACTED, type Redactor } from '../../system/redaction.ts';
import { describeReference, referenceTo, type KubeObject } from '../api/objects.ts';
import { referenceOf, type Part } from './add-on.ts';

/** A part as text, for `render`. Redacted before it is written, since YAML would respell a secret. */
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

/** k3s's own charts are given their values as text. */
function withoutChartValues(object: KubeObject, redactor: Redactor): KubeObject {
  const { kind, spec } = object;
  if (kind !== 'HelmChartConfig' || !isRecord(spec) || typeof spec.valuesContent !== 'string') return object;
  const values = parseKubeYaml(spec.valuesContent)[0]?.toJS() ?? null;
  const shown = redactor.redactData(redactor.redactPlaces(values));
  return isDeepStrictEqual(shown, values)
    ? object
    : { ...object, spec: { ...spec, valuesContent: formatKubeYaml(shown) } };
}

function withoutSecretData(object: KubeObject): KubeObject {
  const hide = (field: string): object => {
    const data = object[field];
    return isRecord(data) ? { [field]: Object.fromEntries(Object.keys(data).map((key) => [key, REDACTED])) } : {};
  };
  return object.kind === 'Secret' ? { ...object, ...hide('data'), ...hide('stringData') } : object;
}
