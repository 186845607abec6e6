// Chooses the implementations that a command runs on.
import type { BackupStore } from '../backups/store.ts';
import type { Session } from '../engine/session.ts';
import { PulumiPlatformRunner } from '../pulumi/platform-runner.ts';
import { PulumiStateStore } from '../pulumi/state-store.ts';
import { storageGuards } from '../settings/platform.ts';
import { openPool } from '../system/ssh/access.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import { backupStoreOf, storeBackup } from './backup-store.ts';
import { sshAccessOf, stateLocation, type Configuration } from './configuration.ts';
import { connect } from './connect.ts';

export interface CommandSession extends Session, Configuration {
  readonly backups: BackupStore;
  /** Ends the connections to the nodes. */
  close(): void;
}

export function openSession(configuration: Configuration): CommandSession {
  const { run, spec, settings, pulumi, downloads, folder, loginVariables } = configuration;
  const stacks = { run, pulumi, location: stateLocation(settings), name: spec.name };
  const backups = backupStoreOf(configuration);
  const pools: SshPool[] = [];
  return {
    ...configuration,
    guards: storageGuards,
    store: new PulumiStateStore(stacks),
    platformRunner: new PulumiPlatformRunner({ ...stacks, downloads, hookFolder: folder, loginVariables }),
    backups,
    storeBackup: (backup, trigger) => storeBackup(configuration, backups, backup, trigger),
    async connect(state, forSpec) {
      const options = { sudoPassword: settings['sudo-password'], signal: run.signal };
      const ssh = openPool(sshAccessOf(configuration, state.hostKeys), options);
      pools.push(ssh);
      return connect({ ...configuration, spec: forSpec }, state, ssh);
    },
    close: () => pools.forEach((pool) => pool.close()),
  };
}
