import { homedir } from 'node:os';
import type { Event } from '../engine/events.ts';
import type { Location, Pulumi } from '../pulumi/workspace.ts';
import { distributionOf } from '../settings/definitions.ts';
import type { Derived } from '../settings/derive.ts';
import type { CollectedSettings } from '../settings/collect.ts';
import { backendUrl } from '../settings/file.ts';
import type { Settings } from '../settings/schema.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import { refuse } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import type { SshAccess } from '../system/ssh/access.ts';
import type { Pins } from '../system/ssh/host-keys.ts';

/** The inputs that belong to one run, and not to the cluster. */
export interface Request extends Pick<CollectedSettings, 'command' | 'nodes' | 'snapshot'> {
  /** A path among these inputs is relative to this folder. */
  readonly folder: string;
  /** The user wants a kubeconfig, even from a command that does not publish one by itself. */
  readonly wantsKubeconfig: boolean;
}

/** All that a session is built from: the checked settings, what is derived from them, and the runner's tools. */
export interface Configuration extends Omit<Derived, 'findings'>, Pick<CollectedSettings, 'folder' | 'loginVariables'> {
  readonly settings: Settings;
  readonly request: Request;
  readonly environment: NodeJS.ProcessEnv;
  readonly run: Run;
  readonly downloads: Downloads;
  readonly pulumi: Pulumi;
  readonly emit: (event: Event) => void;
}

export function stateLocation(settings: Settings): Location {
  return {
    backend: settings['state-backend'] ?? backendUrl('.homelab-k8s/state', homedir()),
    passphrase: settings['state-passphrase'] ?? '',
  };
}

export function sshAccessOf({ settings, environment }: Configuration, pins: Pins): SshAccess {
  const { 'ssh-private-key': privateKey, 'ssh-jump': jump } = settings;
  const agent = environment.SSH_AUTH_SOCK;
  if (privateKey === undefined && !agent && distributionOf(settings).usesSsh) {
    refuse('ssh-private-key', 'is required, since no SSH agent is running.');
  }
  return {
    privateKey,
    passphrase: settings['ssh-key-passphrase'],
    agent,
    knownHosts: settings['ssh-known-hosts'] ?? [],
    pins,
    jump: jump && { ...jump, user: jump.user ?? settings['ssh-user'] },
  };
}
