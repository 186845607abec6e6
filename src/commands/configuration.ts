import type { Event } from '../engine/events.ts';
import type { Pulumi } from '../pulumi/pulumi.ts';
import type { Derived } from '../settings/derive.ts';
import type { Gathered } from '../settings/gather.ts';
import type { Settings } from '../settings/schema.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import type { Run } from '../system/run.ts';

/** The inputs that belong to one run, and not to the cluster. */
export interface Request extends Pick<Gathered, 'command' | 'nodes' | 'snapshot'> {
  /** A path among these inputs is relative to this folder. */
  readonly folder: string;
  /** The user wants a kubeconfig, even from a command that does not publish one by itself. */
  readonly wantsKubeconfig: boolean;
}

/** All that a session is built from: the checked settings, what is derived from them, and the runner's tools. */
export interface Configuration extends Omit<Derived, 'findings'>, Pick<Gathered, 'folder' | 'loginVariables'> {
  readonly settings: Settings;
  readonly request: Request;
  readonly environment: NodeJS.ProcessEnv;
  readonly run: Run;
  readonly downloads: Downloads;
  readonly pulumi: Pulumi;
  readonly emit: (event: Event) => void;
}
