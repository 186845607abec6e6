// Everything that a command reports. The terminal's log, the job summary and the JSON report are made from these events.
import type { Role } from '../cluster/spec.ts';
import type { StepResult } from '../cluster/step-results.ts';
import type { Finding, Problem } from '../system/errors.ts';
import type { ProgressEvent } from '../system/progress.ts';

export interface NodeReport {
  readonly name: string;
  readonly role: Role;
  readonly address: string;
  readonly version?: string;
  readonly machineId?: string;
  readonly ready?: boolean;
  /** Where a virtual machine is, and its ID there. */
  readonly vm?: Readonly<Record<string, string>> | undefined;
}

export interface AddOnReport {
  readonly name: string;
  readonly version?: string;
  readonly health?: 'healthy' | 'unhealthy' | 'skipped';
}

export interface BackupReport {
  readonly name: string;
  readonly location: string;
}

export interface RenderedFile {
  /** The name of the node, or of the add-on. */
  readonly node: string;
  readonly path: string;
  readonly content: string;
}

/** No event holds credentials. A later `nodes` event replaces an earlier one. */
export type Event =
  | ProgressEvent
  | { readonly type: 'step'; readonly step: StepResult }
  | { readonly type: 'findings'; readonly findings: readonly Finding[] }
  | { readonly type: 'errors'; readonly errors: readonly Problem[] }
  | { readonly type: 'nodes'; readonly nodes: readonly NodeReport[]; readonly adminHost?: string | undefined }
  | { readonly type: 'cluster'; readonly endpoint: string; readonly clusterId: string }
  | { readonly type: 'add-on'; readonly addOn: AddOnReport }
  | { readonly type: 'backup'; readonly backup: BackupReport }
  | { readonly type: 'drift'; readonly found: boolean }
  | { readonly type: 'files'; readonly files: readonly RenderedFile[] };
