import { groupBy, isRecord } from './collections.ts';
import { andList } from './text.ts';

/** Something that the user should know, about one thing: a node, a setting, the state. */
export interface Problem {
  readonly subject: string;
  readonly message: string;
  /** For a mistake in the settings file: the file's name as it was given, and the line if it is known. */
  readonly file?: string;
  readonly line?: number;
}

export interface Finding extends Problem {
  readonly severity: 'warning' | 'notice';
  /** `layer` and `repair` are set only on drift. */
  readonly layer?: 'hosts' | 'cluster' | 'add-ons' | 'time';
  /** `consent`: `up` repairs it once `confirm` allows. `manual`: `up` does not. */
  readonly repair?: 'up' | 'consent' | 'manual';
}

export const warning = (subject: string, message: string): Finding => ({ severity: 'warning', subject, message });
export const notice = (subject: string, message: string): Finding => ({ severity: 'notice', subject, message });

export function isAmong(problems: readonly Problem[], { subject, message }: Problem): boolean {
  return problems.some((other) => other.subject === subject && other.message === message);
}

/** Merges problems with the same message into one that names all their subjects. */
export function mergedByMessage(problems: readonly Problem[]): Problem[] {
  return [...groupBy(problems, ({ message }) => message)].map(([message, group]) => ({
    subject: andList(group.map(({ subject }) => subject)),
    message,
  }));
}

/** The run stops before its first change. */
export class Refusal extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(({ subject, message }) => `${subject}: ${message}`).join('\n'));
  }
}

export function refuse(subject: string, message: string): never {
  throw new Refusal([{ subject, message }]);
}

export function messageOf(error: unknown): string {
  // Node reports a name whose every address failed as an AggregateError without a message.
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join('; ');
  return isRecord(error) && 'message' in error ? String(error.message) : String(error);
}

export function hasCode(error: unknown, code: string): boolean {
  return isRecord(error) && error.code === code;
}
