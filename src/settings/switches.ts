// Helm and kubectl read a bare yes or off as a switch. Here it is text, and to a chart the text "no" is true.
import { isRecord } from '../system/collections.ts';
import { warning, type Finding } from '../system/errors.ts';
import { embeddedOrNothing, switched, type Path } from '../system/fields.ts';
import type { YamlText } from '../system/yaml-text.ts';
import type { Given } from './gather.ts';
import { formatPath } from './issues.ts';
import { LIMITS } from './schema.ts';

type Written = Pick<YamlText, 'isUnquoted'> | undefined;

/** A warning for each such word in the Helm values and manifests of one setting. */
export function switchesTakenAsText(key: string, { value, placeOf }: Given, file: Written): Finding[] {
  const findings: Finding[] = [];
  // Finding how a word is written takes a search, so only so many are looked at.
  let searches = 0;
  // `start` is where in the path the text that holds the value begins.
  const walk = (item: unknown, path: Path, written: Written, start: number): void => {
    if (searches >= LIMITS.problems) return;
    if (Array.isArray(item) || isRecord(item)) {
      const entries = Array.isArray(item) ? item.entries() : Object.entries(item);
      for (const [part, inner] of entries) walk(inner, [...path, part], written, start);
    } else if (typeof item !== 'string') {
      return;
    } else if (path.slice(0, -1).includes('values') || (key === 'manifests' && path.length > 2)) {
      if (!/^(yes|no|on|off)$/i.test(item)) return;
      searches += 1;
      if (!written?.isUnquoted(path.slice(start))) return;
      const { subject, file: name } = placeOf(path);
      const message = `${item} is passed on as text; write ${String(switched(item))} for a switch, or "${item}" for text`;
      findings.push(warning(name ? subject : `${subject}: ${formatPath(path.slice(1))}`, message));
    } else if (path.at(-1) === 'values' || (start === 0 && item.includes('values'))) {
      const text = embeddedOrNothing(item);
      if (typeof text?.content === 'object') walk(text.content, path, text, path.length);
    }
  };
  if (!['hooks', 'secrets'].includes(key)) walk(value, [key], file, 0);
  return findings;
}
