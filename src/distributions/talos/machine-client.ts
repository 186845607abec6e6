// The operations on one Talos machine, with the waits for their results. Nothing here depends on the settings.
import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import { isReady } from '../../cluster/api/objects.ts';
import type { PodObject } from '../../cluster/api/pods.ts';
import type { ControlPlaneAccess } from '../../cluster/distribution.ts';
import type { NodeSpec } from '../../cluster/spec.ts';
import { unique } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { PermanentError, waitFor } from '../../system/wait.ts';
import { accessThrough } from './control-plane-access.ts';
import { hasBooted, readBootLog, readConfigs, runningServices } from './inspection.ts';
import { NodeApi, type Identity } from './node-api.ts';
import type { Result, Talosctl } from './talosctl.ts';
import { lacksDataPartition } from './volumes.ts';

const STATIC_PODS = {
  'kube-apiserver': 'APIServerConfigs.kubernetes',
  'kube-controller-manager': 'ControllerManagerConfigs.kubernetes',
  'kube-scheduler': 'SchedulerConfigs.kubernetes',
};

type NodeAddresses = Pick<NodeSpec, 'name' | 'address' | 'behindNat' | 'nodeIp'>;

/** The node's own address, if `address` is that of a NAT. */
export const addressBehindNat = (node?: NodeAddresses): string | undefined =>
  node?.behindNat ? node.nodeIp : undefined;

export class MachineClient {
  readonly api: NodeApi;
  private readonly run: Run;
  private readonly name: string;
  /** One for each address at which the node may wait in maintenance mode. */
  private readonly maintenanceApis: readonly NodeApi[];

  constructor(talosctl: Talosctl, identity: Identity, node: NodeAddresses, firstAddress?: string) {
    const { address, name = address } = node;
    this.run = talosctl.run;
    this.name = name;
    this.api = new NodeApi(talosctl, address, identity, addressBehindNat(node));
    this.maintenanceApis = unique([address, firstAddress ?? address]).map((one) => new NodeApi(talosctl, one));
  }

  inMaintenance(): Promise<NodeApi> {
    const probes = this.maintenanceApis.map((api) => api.list('MachineStatuses.runtime').then(() => api));
    return Promise.any(probes).catch((error: unknown) => {
      throw (error as AggregateError).errors[0];
    });
  }

  controlPlane(): Promise<ControlPlaneAccess> {
    return accessThrough(this.api, this.run);
  }

  /** A machine that runs from an ISO installs Talos and reboots. */
  async install(config: string): Promise<void> {
    await applyConfig(await this.awaitMaintenance(), config);
    await this.awaitBooted('it to install itself and boot');
  }

  /** Whether Talos would reboot to apply the configuration, according to a dry run. */
  async wouldReboot(config: string): Promise<boolean> {
    const { output, stderr } = await applyConfig(this.api, config, '--dry-run');
    return /^Applied configuration with a reboot/m.test(output.toString() + stderr);
  }

  async apply(config: string, mode: 'no-reboot' | 'staged'): Promise<void> {
    await applyConfig(this.api, config, '--mode', mode);
  }

  reboot(): Promise<void> {
    return this.throughReboot('it to reboot', ['reboot']);
  }

  upgrade(installer: string): Promise<void> {
    return this.throughReboot('it to upgrade and reboot', ['upgrade', '--image', installer]);
  }

  /** The configuration stays, so the node then tries to join the cluster. */
  eraseData(): Promise<void> {
    return this.throughReboot('it to erase its data and reboot', resetArgs('EPHEMERAL'));
  }

  /** Starts erasing the configuration and the data. Talos stays on the disk, and reboots into maintenance mode. */
  async reset(): Promise<void> {
    const partitions = (await lacksDataPartition(this.api)) ? 'STATE' : 'STATE,EPHEMERAL';
    await this.api.call([...resetArgs(partitions), '--wait=false']);
  }

  awaitMaintenance(): Promise<NodeApi> {
    return this.until('maintenance mode', () => this.inMaintenance());
  }

  awaitShutdown(): Promise<void> {
    return this.until('it to go down', async () => {
      if ((await this.bootId().catch(() => undefined)) !== undefined) throw new Error('it still answers');
    });
  }

  /** Talos checks only this node's disk for an existing cluster. The planner has checked the other nodes. */
  async bootstrap(snapshot?: Buffer): Promise<void> {
    const args = snapshot ? ['bootstrap', '--recover-from', 'snapshot'] : ['bootstrap'];
    const call = snapshot && { files: { snapshot }, timeoutMs: this.run.timeoutMs };
    const hasJoined = 'it has joined another control plane meanwhile. Stop that one, and run `restore` again.';
    await this.until('it to start etcd', () =>
      this.api.call(args, call).catch((error: unknown) => {
        if (!messageOf(error).includes('etcd data directory is not empty')) throw error;
        if (snapshot) throw new PermanentError(hasJoined);
      }),
    );
    await this.awaitEtcd();
  }

  async awaitEtcd(): Promise<void> {
    await this.until('etcd to answer', () => this.api.query('EtcdMemberList', { queryLocal: true }));
  }

  async assertKubeletRuns(): Promise<void> {
    if (!(await runningServices(this.api)).includes('kubelet')) throw new Error('its kubelet is not running');
  }

  /** The old static pods keep serving for some seconds after a change, which must not count as healthy. */
  async assertRolledOut(api: KubernetesApi, name: string): Promise<void> {
    const checks = Object.entries(STATIC_PODS).map(async ([program, type]) => {
      const [[config], pod] = await Promise.all([
        this.api.list<{ enabled?: boolean }>(type, 'controlplane'),
        api.find<PodObject>(`/api/v1/namespaces/kube-system/pods/${program}-${name}`),
      ]);
      const isCurrent = pod?.metadata.annotations?.['talos.dev/config-version'] === config?.version;
      if (config?.spec.enabled !== false && !(isCurrent && isReady(pod?.status))) {
        throw new Error(`${program} does not run its new configuration yet`);
      }
    });
    await Promise.all(checks);
  }

  async journal(): Promise<string> {
    const services = await this.api.text(['services']);
    const log = await this.api.text(['logs', 'controller-runtime', '--tail', '8']).catch(() => '');
    return (services + log).trim().replace(/^(.{400}).+/gm, '$1');
  }

  /** talosctl's --wait is not used: it waits for a Ready Node, which a cluster without a pod network never has. */
  private async throughReboot(awaited: string, args: readonly string[]): Promise<void> {
    const before = await this.bootId();
    await this.api.call([...args, '--wait=false'], { timeoutMs: this.run.timeoutMs });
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
      // After this line in its log, Talos has given up the boot and waits for a new configuration.
      if (!log.includes(' failed, rebooting in ')) throw new Error(`it is still booting\n${quoted}`);
      throw new PermanentError(
        `its boot has failed. Correct its configuration in the settings, and run again.\n${quoted}`,
      );
    });
  }

  private async bootId(): Promise<string> {
    const chunks = await this.api.query('Read', { path: '/proc/sys/kernel/random/boot_id' }, 5000);
    return Buffer.concat(chunks.map(({ bytes }) => bytes)).toString();
  }

  private until<T>(awaited: string, check: () => Promise<T>): Promise<T> {
    return waitFor(this.run, this.name, awaited, check);
  }
}

const applyConfig = (api: NodeApi, config: string, ...flags: string[]): Promise<Result> =>
  api.call(['apply-config', ...flags, '--file', 'config'], { files: { config } });

/** The reset is not graceful, because earlier steps have drained the node and removed its etcd member. */
function resetArgs(partitions: string): string[] {
  return ['reset', '--graceful=false', '--reboot', '--system-labels-to-wipe', partitions];
}
