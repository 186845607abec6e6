import type { LiveCluster } from '../cluster/health.ts';
import type { SystemCredentials } from '../cluster/distribution.ts';
import { StepResults, type StepResult } from '../cluster/step-results.ts';
import type { AddOnReport, BackupReport, NodeReport, RenderedFile } from '../report/report.ts';
import type { Derived } from '../settings/derive.ts';
import type { Gathered } from '../settings/gather.ts';
import type { Settings } from '../settings/schema.ts';
import type { Pulumi } from '../pulumi/pulumi.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import type { Finding, Problem } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import type { Pins } from '../system/ssh/host-keys.ts';
import type { SubnetRoute } from '../system/ssh/pool.ts';

/** A cluster whose API answers, and all that reaching it takes. */
export interface Live extends LiveCluster {
  readonly pins: Pins;
  readonly route: SubnetRoute | undefined;
}

/** What a command has found and done so far. It is reported even if the command then throws. */
export class Outcome {
  readonly stepResults = new StepResults();
  readonly findings: Finding[] = [];
  readonly errors: Problem[] = [];
  /** Reported after the command's own errors. */
  readonly publishErrors: Problem[] = [];
  readonly addOns: AddOnReport[] = [];
  readonly backups: BackupReport[] = [];
  /** Stays unset while it is not known. */
  drift: boolean | undefined;
  planned: readonly StepResult[] = [];
  nodes: readonly NodeReport[] = [];
  files: readonly RenderedFile[] | undefined;
  adminHost: string | undefined;
  /** Once it is set, the state records the cluster, and the user gets its credentials. */
  live: Live | undefined;
  /** The credentials for Talos's own API. The user gets them even while Kubernetes is down. */
  system: SystemCredentials | undefined;

  /** The cluster counts as live again only if `work` succeeds. */
  async withholdLiveUntil(work: () => Promise<void>): Promise<void> {
    const { live } = this;
    this.live = undefined;
    await work();
    this.live = live;
  }
}

export interface Context extends Omit<Derived, 'findings'> {
  readonly settings: Settings;
  readonly environment: NodeJS.ProcessEnv;
  readonly loginVariables: Gathered['loginVariables'];
  /** The settings file's. */
  readonly folder: string;
  /** The inputs that belong to this run, and the folder that a path among them is relative to. */
  readonly request: Pick<Gathered, 'command' | 'nodes' | 'snapshot'> & { readonly folder: string };
  readonly run: Run;
  readonly downloads: Downloads;
  readonly pulumi: Pulumi;
  readonly outcome: Outcome;
  /** The user asked for a kubeconfig, even of a command that does not publish one by itself. */
  readonly wantsKubeconfig: boolean;
}

export type Command = (context: Context) => Promise<void> | void;
