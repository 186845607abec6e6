import type { Settings } from '../../cluster.schema.js';
import type { PlannedAddOn } from '../cluster/platform/plan.ts';
import type { Event } from '../engine/events.ts';
import type { Report } from '../report/report.ts';
import type { CommandName } from '../settings/schema.ts';

export type { Settings };

/** The options may be left out unless one of them is required. */
export type Command<T = Options> = (
  ...options: object extends T ? [options?: T] : [options: T]
) => Promise<CommandResult>;

export interface Options {
  /** The keys of cluster.yaml. They override the file and the HOMELAB_K8S_ variables, and may hold secrets. */
  readonly settings?: Settings | undefined;
  /** The settings file. Default: cluster.yaml, when there is one. */
  readonly config?: string | undefined;
  /** The names of what may be lost: nodes, add-ons or the cluster. */
  readonly confirm?: readonly string[] | undefined;
  /** Prepares the nodes for the add-ons, but neither installs nor checks them: a `Platform` component does that. */
  readonly skipAddOns?: boolean | undefined;
  /** The folder that paths are relative to. Default: the current one. */
  readonly cwd?: string | undefined;
  /** Default: `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Cancels the command, which saves its state and releases its locks before it rejects. */
  readonly signal?: AbortSignal | undefined;
  /** Receives the progress. No event holds a secret. */
  readonly onEvent?: ((event: Event) => void) | undefined;
}

export interface RebuildOptions extends Options {
  /** The nodes to wipe, by name or address, or `['all']`. */
  readonly nodes: readonly string[];
}

export interface RestoreOptions extends Options {
  /** A backup's name or path, `latest`, or the name of a control plane whose data survives. */
  readonly snapshot?: string | undefined;
}

export interface CommandResult {
  /** The report that the command line prints with --json. It holds no secret. */
  readonly report: Report;
  /** The text of an administrator's kubeconfig, from `up`, `restore`, `rebuild` and `kubeconfig`. */
  readonly kubeconfig?: string | undefined;
  /** On Talos: the text of talosctl's configuration, from the same commands. */
  readonly talosconfig?: string | undefined;
}

/** The add-ons as plain data, for the Platform component to declare. */
export interface ResolvedAddOns {
  readonly addOns: readonly PlannedAddOn[];
  /** The path of each release's archive, by the ID of its part. */
  readonly charts: ReadonlyMap<string, string>;
  /** The IDs of the parts whose deletion would take data with it. */
  readonly protectedParts: ReadonlySet<string>;
}

export interface WorkerOptions extends RestoreOptions, Partial<RebuildOptions> {
  /** Resolves the add-ons in place of running the command. `prepare` also creates their namespaces. */
  readonly resolveAddOns?: 'preview' | 'prepare' | undefined;
}

export interface WorkerRequest extends Omit<WorkerOptions, 'cwd' | 'env' | 'signal' | 'onEvent'> {
  readonly command: CommandName;
}

export type WorkerResult = CommandResult & { readonly resolved?: ResolvedAddOns | undefined };
