// One Proxmox node, as a test handles it.
import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { root, User, type Grant } from './access.ts';
import { storageOn, type Cluster, type Node } from './cluster.ts';
import type { Identity } from './certificates.ts';
import { dispatch } from './dispatch.ts';
import { fail } from './errors.ts';
import type { Faults } from './faults.ts';
import { asValues, serve, type LoggedCall } from './http.ts';
import { placeholderImage, type System } from './images.ts';
import { Page } from './routes/route.ts';

export interface Site {
  cluster: Cluster;
  ca: string;
  token: string;
  calls: LoggedCall[];
}

/** Returns `user@realm!name=secret`. Privileges without a path are granted on `/`. */
export function addToken({ tokens }: Cluster, name: string, rights: (string | Grant)[]): string {
  const privileges = rights.filter((right) => typeof right === 'string');
  const grants = rights.filter((right) => typeof right !== 'string');
  const token = new User(`homelab@pve!${name}`, [{ path: '/', privileges }, ...grants]);
  tokens.push(token);
  return `${token.id}=${token.secret}`;
}

export class ProxmoxHost {
  readonly name: string;
  readonly ca: string;
  readonly fingerprint: string;
  /** Has just enough privileges to make and manage VMs. */
  readonly token: string;
  /** Every request over HTTP, to any node of the cluster. */
  readonly calls: LoggedCall[];
  readonly faults: Faults;
  /** Its bridges, storages, processors and tasks, to look at or to change. */
  readonly node: Node;
  readonly cluster: Cluster;
  private readonly server: Server;
  private port: number;

  constructor({ cluster, ca, token, calls }: Site, node: Node, { key, cert }: Identity, port: number) {
    [this.name, this.fingerprint, this.node, this.port] = [node.name, node.fingerprint, node, port];
    [this.cluster, this.faults, this.ca, this.token, this.calls] = [cluster, cluster.faults, ca, token, calls];
    this.server = createServer({ key, cert }, (...exchange) => void serve({ cluster, node, calls }, ...exchange));
  }

  get url(): string {
    return `https://${this.node.address}:${this.port}`;
  }

  addToken(name: string, rights: (string | Grant)[]): string {
    return addToken(this.cluster, name, rights);
  }

  /** Calls as root@pam, unrecorded, and awaits the task if there is one. A path without `/` is under this node. */
  async api<T = unknown>(method: string, path: string, parameters: object = {}): Promise<T> {
    const { cluster, node } = this;
    const absolute = path.startsWith('/') ? path : `/nodes/${node.name}/${path}`;
    const data = await dispatch({ cluster, node, user: root }, method, absolute, asValues(parameters));
    const task = cluster.nodes.flatMap(({ tasks }) => tasks).find(({ summary }) => summary.upid === data);
    await task?.ended;
    if (task?.outcome === 'error') fail(task.log.join('\n'));
    return JSON.parse(JSON.stringify(data instanceof Page ? data.data : (data ?? null))) as T;
  }

  /** Makes a stopped VM from a cloud image. The settings are Proxmox's own keys. */
  async addVm(vmid: number, settings: object = {}, system: System = { kind: 'debian', agent: true }): Promise<void> {
    const local = storageOn(this.node, 'local');
    const file = placeholderImage(system);
    const volid = `local:import/for-${vmid}.qcow2`;
    const image = local.add({ volid, file, content: 'import', format: 'qcow2', size: file.length, written: 0 });
    await this.api('POST', 'qemu', {
      vmid,
      name: `vm-${vmid}`,
      memory: 2048,
      cpu: 'x86-64-v2-AES',
      agent: system.agent,
      scsihw: 'virtio-scsi-pci',
      scsi0: `local-lvm:0,import-from=${volid}`,
      ide2: 'local-lvm:cloudinit',
      net0: 'virtio,bridge=vmbr0',
      ...settings,
    }).finally(() => local.volumes.delete(image));
  }

  async addTemplate(vmid: number, settings: object = {}, system?: System): Promise<void> {
    await this.addVm(vmid, { name: `template-${vmid}`, ...settings }, system);
    await this.api('POST', `qemu/${vmid}/template`);
  }

  /** Waits until no task runs on this node. */
  async idle(): Promise<void> {
    while (this.node.tasks.some((task) => !task.end)) await Promise.all(this.node.tasks.map((task) => task.ended));
  }

  /** Refuses connections from now on. Without `apiOnly`, its VMs lose power once its tasks have ended. */
  async takeDown({ apiOnly = false } = {}): Promise<void> {
    this.server.close().closeAllConnections();
    this.node.state = apiOnly ? 'without API' : 'off';
    if (apiOnly) return;
    await this.idle();
    await Promise.all(this.cluster.vmsOn(this.node).map(async (vm) => vm.process?.machine.pullPlug()));
  }

  /** After a loss of power, this starts the VMs that have `onboot`. */
  async bringUp(): Promise<void> {
    await once(this.server.listen(this.port, this.node.address), 'listening');
    this.port = (this.server.address() as AddressInfo).port;
    const wasOff = this.node.state === 'off';
    this.node.state = 'up';
    const starting = this.cluster.vmsOn(this.node).filter((vm) => wasOff && vm.config.onboot === '1' && !vm.isTemplate);
    for (const { id } of starting) await this.api('POST', `qemu/${id}/status/start`);
  }
}
