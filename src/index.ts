// The library. Each function runs one command, and rejects with a CommandError if that fails or is refused.
import { runInWorker } from './library/client.ts';
import type { Command, RebuildOptions, RestoreOptions } from './library/types.ts';

export type { Event } from './engine/events.ts';
export { CommandError } from './library/client.ts';
export type { CommandResult, Options, RebuildOptions, RestoreOptions, Settings } from './library/types.ts';
export type { Report } from './report/report.ts';

/** Checks the settings, offline. */
export const validate: Command = (options) => runInWorker('validate', options);

/** Reports the steps that `up` would take. */
export const preview: Command = (options) => runInWorker('preview', options);

/** Reports what differs from the settings. Finding drift is no failure: see `report.drift`. */
export const drift: Command = (options) => runInWorker('drift', options);

/** Makes the cluster match the settings. */
export const up: Command = (options) => runInWorker('up', options);

/** Writes an encrypted snapshot of the cluster. */
export const backup: Command = (options) => runInWorker('backup', options);

/** Brings the cluster back from a backup, or from a control plane's own data. */
export const restore: Command<RestoreOptions> = (options) => runInWorker('restore', options);

/** Wipes nodes and joins them again, or builds the whole cluster anew. */
export const rebuild: Command<RebuildOptions> = (options) => runInWorker('rebuild', options);

/** Removes what `up` made. */
export const destroy: Command = (options) => runInWorker('destroy', options);

/** Fetches the credentials of a cluster that exists. */
export const kubeconfig: Command = (options) => runInWorker('kubeconfig', options);
