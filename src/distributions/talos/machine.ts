// What can be done to one Talos machine, each to its end. It knows nothing of the settings.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { unique } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { PermanentError, waitFor } from '../../system/wait.ts';
import { hasBootFailed, readBootLog } from './boot-log.ts';
import { hasBooted, readConfigs, runningServices } from './inspection.ts';
import { NodeApi, type Talosctl } from './talosctl.ts';
import { lacksDataPartition } from './volumes.ts';

const STATIC_PODS = {
  'kube-apiserver': 'apiserverconfigs',
  'kube-controller-manager': 'controllermanagerconfigs',
  'kube-scheduler': 'schedulerconfigs',
};

interface StaticPod {
  metadata: { annotations?: Record<string, string> };
  status: { conditions?: { type: string; status: string }[] };
}

export interface Whereabouts {
  readonly subject: string;
  readonly address: string;
  /** The one that it holds, if `address` only leads there. */
  readonly ownAddress?: string | undefined;
  readonly firstAddress: string | undefined;
}

export class Machine {
  readonly api: NodeApi;
  private readonly run: Run;
  private readonly subject: string;
  /** Where it may wait without a configuration. */
  private readonly entrances: readonly NodeApi[];

  constructor(run: Run, talosctl: Talosctl, talosconfig: string, whereabouts: Whereabouts) {
    const { subject, address, ownAddress, firstAddress } = whereabouts;
    this.run = run;
    this.subject = subject;
    this.api = new NodeApi(talosctl, address, talosconfig, ownAddress);
    this.entrances = unique([address, firstAddress ?? address]).map((one) => new NodeApi(talosctl, one, undefined));
  }

  inMaintenance(): Promise<NodeApi> {
    return Promise.any(this.entrances.map((api) => api.list('machinestatuses').then(() => api))).catch(
      (error: unknown) => {
        throw new Error(messageOf((error as AggregateError).errors[0]));
      },
    );
  }

  /** One that runs from an ISO installs itself and reboots. */
  async install(config: string): Promise<void> {
    const entrance = await this.awaitMaintenance();
    await entrance.call(['apply-config', '--file', 'config'], { files: { config } });
    await this.awaitBooted('it to install itself and boot');
  }

  /** Talos's own word, from a dry run. */
  async wouldReboot(config: string): Promise<boolean> {
    const { output, remarks } = await this.api.call(['apply-config', '--dry-run', '--file', 'config'], {
      files: { config },
    });
    return /^Applied configuration with a reboot/m.test(output.toString() + remarks);
  }

  async apply(config: string, mode: 'no-reboot' | 'staged'): Promise<void> {
    await this.api.call(['apply-config', '--mode', mode, '--file', 'config'], { files: { config } });
  }

  reboot(): Promise<void> {
    return this.throughReboot('it to reboot', ['reboot']);
  }

  upgrade(installer: string): Promise<void> {
    return this.throughReboot('it to upgrade and reboot', ['upgrade', '--image', installer]);
  }

  /** Its configuration stays, so it then tries to join. */
  eraseData(): Promise<void> {
    return this.throughReboot('it to erase its data and reboot', resetWords('EPHEMERAL'));
  }

  /** Begins to erase its configuration and its data. Talos stays on its disk, and reboots into maintenance mode. */
  async reset(): Promise<void> {
    const partitions = (await lacksDataPartition(this.api)) ? 'STATE' : 'STATE,EPHEMERAL';
    await this.api.call([...resetWords(partitions), '--wait=false']);
  }

  awaitMaintenance(): Promise<NodeApi> {
    return this.until('maintenance mode', () => this.inMaintenance());
  }

  awaitShutdown(): Promise<void> {
    return this.until('it to go down', () =>
      this.bootId().then(
        () => Promise.reject(new Error('it still answers')),
        () => undefined,
      ),
    );
  }

  /** Talos asks only this node's disk whether there is a cluster, so the plan must have asked the others. */
  async bootstrap(snapshot?: Buffer): Promise<void> {
    const recovery = snapshot && { files: { snapshot }, timeoutMs: this.run.timeoutMs };
    await this.until('it to start etcd', async () => {
      await this.api
        .call(['bootstrap', ...(snapshot ? ['--recover-from', 'snapshot'] : [])], recovery)
        .catch((error: unknown) => {
          if (!messageOf(error).includes('etcd data directory is not empty')) throw error;
          if (snapshot) {
            throw new PermanentError(
              'it has joined another control plane meanwhile. Stop that one, and run `restore` again.',
            );
          }
        });
    });
    await this.awaitEtcd();
  }

  async awaitEtcd(): Promise<void> {
    await this.until('etcd to answer', () => this.api.call(['etcd', 'members']));
  }

  async assertKubeletRuns(): Promise<void> {
    if (!(await runningServices(this.api)).includes('kubelet')) throw new Error('its kubelet is not running');
  }

  /** The old pods serve on for some seconds after a change, which must not pass for health. */
  async assertRolledOut(api: KubernetesApi, name: string): Promise<void> {
    const checks = Object.entries(STATIC_PODS).map(async ([program, type]) => {
      const [[config], pod] = await Promise.all([
        this.api.list<{ enabled?: boolean }>(type),
        api.find<StaticPod>(`/api/v1/namespaces/kube-system/pods/${program}-${name}`),
      ]);
      const isCurrent = pod?.metadata.annotations?.['talos.dev/config-version'] === config?.version;
      const isReady = pod?.status.conditions?.some(({ type: kind, status }) => kind === 'Ready' && status === 'True');
      if (config?.spec.enabled !== false && !(isCurrent && isReady)) {
        throw new Error(`${program} does not run its new configuration yet`);
      }
    });
    await Promise.all(checks);
  }

  async journal(): Promise<string> {
    const services = await this.api.table(['services']);
    const states = services.map((row) => `${row.SERVICE ?? ''}: ${row.STATE ?? ''}, ${row['LAST EVENT'] ?? ''}`);
    const log = await this.api.text(['logs', 'controller-runtime', '--tail', '8']).catch(() => '');
    return [...states, ...log.trim().split('\n')].map((line) => line.slice(0, 400)).join('\n');
  }

  /** talosctl's own wait is for a Ready Node, which a cluster without a pod network never has. */
  private async throughReboot(awaited: string, words: readonly string[]): Promise<void> {
    const before = await this.bootId();
    await this.api.call([...words, '--wait=false'], { timeoutMs: this.run.timeoutMs });
    await this.until(awaited, async () => {
      if ((await this.bootId()) === before) throw new Error('it has not gone down yet');
    });
    await this.awaitBooted(awaited);
  }

  private async awaitBooted(awaited: string): Promise<void> {
    await this.until(awaited, async () => {
      if (hasBooted(await runningServices(this.api))) return readConfigs(this.api);
      const log = await readBootLog(this.api);
      const quoted = `The end of its boot log:\n${log.replace(/^/gm, '  ')}`;
      if (!hasBootFailed(log)) throw new Error(`it is still booting\n${quoted}`);
      throw new PermanentError(
        `its boot has failed. Correct its configuration in the settings, and run again.\n${quoted}`,
      );
    });
  }

  private bootId(): Promise<string> {
    return this.api.text(['read', '/proc/sys/kernel/random/boot_id'], { timeoutMs: 5000 });
  }

  private until<T>(awaited: string, check: () => Promise<T>): Promise<T> {
    return waitFor(this.run, this.subject, awaited, check);
  }
}

/** The plan has drained it and seen to etcd, so Talos need do neither. */
function resetWords(partitions: string): string[] {
  return ['reset', '--graceful=false', '--reboot', '--system-labels-to-wipe', partitions];
}
