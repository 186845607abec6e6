import { collectSettings } from '../../src/settings/collect.ts';
import { loadSettings } from '../../src/settings/load.ts';
import type { Settings } from '../../src/settings/schema.ts';
import { Refusal } from '../../src/system/errors.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { scratchFolder, type Files } from './scratch.ts';

export interface Written {
  /** The content of cluster.yaml. */
  file?: string | Buffer;
  inputs?: Record<string, string>;
  variables?: Record<string, string>;
  files?: Files;
}

export const ONE_NODE = 'control-planes: 192.0.2.11\n';

export function collectFrom({ file, inputs, variables = {}, files }: Written, redactor = new Redactor()) {
  const folder = scratchFolder({ ...(file !== undefined && { 'cluster.yaml': file }), ...files });
  const given = Object.entries({ command: 'validate', ...inputs }).map(([name, text]) => ({
    name,
    text,
    label: `input ${name}`,
  }));
  return collectSettings({ inputs: given, problems: [], environment: variables, folder }, redactor);
}

export function settingsOf(written: Written, redactor = new Redactor()): Settings {
  return loadSettings(collectFrom(written, redactor), new Map(), redactor);
}

/** Each as "subject: message", and not redacted. */
export function problemsOf(written: Written): string[] {
  try {
    settingsOf(written);
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.problems.map(({ subject, message }) => `${subject}: ${message}`);
  }
}
