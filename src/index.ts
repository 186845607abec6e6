// The library. Each function runs one command, and rejects with a CommandError if that fails or is refused.
import { runInWorker } from './library/client.ts';
import type { CommandResult, Options, RebuildOptions, RestoreOptions } from './library/types.ts';

export type { Event } from './engine/events.ts';
export { CommandError } from './library/client.ts';
export type { CommandResult, Options, RebuildOptions, RestoreOptions, Settings } from './library/types.ts';
export type { Report } from './report/report.ts';

/** Checks the settings, offline. */
export function validate(options: Options = {}): Promise<CommandResult> {
  return runInWorker('validate', options);
}

/** Reports the steps that `up` would take. */
export function preview(options: Options = {}): Promise<CommandResult> {
  return runInWorker('preview', options);
}

/** Reports what differs from the settings. Finding drift is no failure: see `report.drift`. */
export function drift(options: Options = {}): Promise<CommandResult> {
  return runInWorker('drift', options);
}

/** Makes the cluster match the settings. */
export function up(options: Options = {}): Promise<CommandResult> {
  return runInWorker('up', options);
}

/** Writes an encrypted snapshot of the cluster. */
export function backup(options: Options = {}): Promise<CommandResult> {
  return runInWorker('backup', options);
}

/** Brings the cluster back from a backup, or from a control plane's own data. */
export function restore(options: RestoreOptions): Promise<CommandResult> {
  return runInWorker('restore', options);
}

/** Wipes nodes and joins them again, or builds the whole cluster anew. */
export function rebuild(options: RebuildOptions): Promise<CommandResult> {
  return runInWorker('rebuild', options);
}

/** Removes what `up` made. */
export function destroy(options: Options): Promise<CommandResult> {
  return runInWorker('destroy', options);
}

/** Fetches the credentials of a cluster that exists. */
export function kubeconfig(options: Options = {}): Promise<CommandResult> {
  return runInWorker('kubeconfig', options);
}
