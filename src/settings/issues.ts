// Checks a value against a schema, and turns Zod's issues into messages for the user.
import type { z } from 'zod';
import { isRecord } from '../system/collections.ts';
import type { Issue, Path } from '../system/fields.ts';
import { withoutLogins } from '../system/redaction.ts';
import { nearest, orList } from '../system/text.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys and values',
  record: 'keys and values',
};

export function unknownKey(key: string, valid: readonly string[], kind = 'key'): string {
  const guess = nearest(key, valid);
  if (guess) return `unknown ${kind}; did you mean ${guess}?`;
  return valid.length > 15
    ? `unknown ${kind}; docs/settings.md lists them all`
    : `unknown ${kind}; expected ${orList(valid)}`;
}

function describeValue(value: unknown): string {
  if (value === null) return 'nothing';
  // The text may be a whole file that failed to parse, with secrets in it, so it is not quoted.
  if (typeof value === 'string' && /\n|:[\s"]/.test(value)) return 'this text; if it is YAML, check its syntax';
  if (Array.isArray(value)) return 'a list';
  if (isRecord(value)) return 'keys and values';
  return withoutLogins(JSON.stringify(value)).slice(0, 60);
}

const errorMap: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type': {
      const expected = TYPE_NAMES[issue.expected] ?? issue.expected;
      return issue.input === undefined ? 'is required' : `expected ${expected}, not ${describeValue(issue.input)}`;
    }
    case 'invalid_value': {
      const choices = issue.values.map(String);
      const guess = typeof issue.input === 'string' ? nearest(issue.input, choices) : undefined;
      return `expected ${orList(choices)}, not ${describeValue(issue.input)}${guess ? `; did you mean ${guess}?` : ''}`;
    }
    case 'unrecognized_keys': {
      // One line for each key. `check` splits them into separate issues.
      const valid = Object.keys((issue.inst as z.ZodObject).shape);
      return issue.keys.map((key) => unknownKey(key, valid)).join('\n');
    }
    default:
      return undefined;
  }
};

export function check<T>(schema: z.ZodType<T>, value: unknown, at: Path): { value?: T; issues: Issue[] } {
  const result = schema.safeParse(value, { error: errorMap });
  const issues = (result.error?.issues ?? []).flatMap((issue): Issue[] => {
    const path = [...at, ...issue.path];
    if (issue.code !== 'unrecognized_keys') return [{ path, message: issue.message }];
    const messages = issue.message.split('\n');
    return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? 'unknown key' }));
  });
  return { value: result.data, issues };
}
