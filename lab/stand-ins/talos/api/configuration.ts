import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { write } from '../../shared/files.ts';
import { run } from '../../shared/programs.ts';
import { difference, needsReboot } from '../config/compare.ts';
import { checkConfig, type Config } from '../config/load.ts';
import { adminKubeconfig } from '../kubernetes/credentials.ts';
import { saveConfig } from '../machine/disk.ts';
import type { Machine } from '../machine/machine.ts';
import { startSequence } from '../machine/sequences.ts';
import { requireControlPlane } from './etcd.ts';
import type { Handlers } from './server.ts';
import { GrpcError } from './protobuf.ts';

export interface Configuration {
  data: Buffer;
  mode: 'AUTO' | keyof typeof outcomes;
  dryRun: boolean;
  tryFor: { seconds: string } | null;
}

const outcomes = {
  REBOOT: 'Applied configuration with a reboot',
  NO_REBOOT: 'Applied configuration without a reboot',
  TRY: 'Applied configuration without a reboot',
  STAGED: 'Staged configuration to be applied after the next reboot',
};

/** Why the change needs a reboot, if it does. As in Talos, the reason quotes every changed line. */
async function rebootReason(next: Config, current: Config): Promise<string | undefined> {
  if (!needsReboot(current, next)) return undefined;
  return `this config change can't be applied in immediate mode\ndiff:\n${await difference(current, next)}`;
}

async function archiveOf(name: string, content: string): Promise<Buffer> {
  const folder = mkdtempSync('/run/talos/archive-');
  try {
    write(`${folder}/${name}`, content);
    await run(['tar', '-C', folder, '-czf', `${folder}/archive`, name]);
    return readFileSync(`${folder}/archive`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function configurationCalls(machine: Machine): Handlers {
  let rollback: NodeJS.Timeout | undefined;
  return {
    async ApplyConfiguration({ data, mode: asked, dryRun, tryFor }: Configuration) {
      if (asked !== 'TRY') clearTimeout(rollback);
      const { config, warnings } = await checkConfig(data.toString(), machine);
      const current = machine.config;
      const reason = await rebootReason(config, current);
      if (reason && (asked === 'NO_REBOOT' || asked === 'TRY')) throw new GrpcError('INVALID_ARGUMENT', reason);
      const automatic = reason ? 'REBOOT' : 'NO_REBOOT';
      const mode = asked === 'AUTO' ? automatic : asked;
      if (dryRun) {
        const changes = (await difference(current, config)) || 'No changes.';
        return {
          mode,
          details: `Dry run summary:\n${outcomes[mode]} (skipped in dry-run).\nConfig diff:\n\n${changes}`,
        };
      }

      let details = outcomes[mode] + (asked === 'AUTO' && reason ? `: ${reason}` : '');
      if (mode === 'TRY') {
        const seconds = Number(tryFor?.seconds ?? 60);
        details += `\nThe config is applied in 'try' mode and will be automatically reverted back in ${seconds}s`;
        clearTimeout(rollback);
        rollback = setTimeout(() => (machine.config = current), seconds * 1000);
      } else {
        saveConfig(config.text);
      }
      if (mode === 'TRY' || mode === 'NO_REBOOT') machine.config = config;
      if (mode === 'REBOOT') startSequence(machine, 'reboot');
      return { mode, warnings, details };
    },

    async *Kubeconfig() {
      requireControlPlane(machine, 'kubeconfig');
      yield { bytes: await archiveOf('kubeconfig', await adminKubeconfig(machine.config)) };
    },
  };
}
