import { repeat } from '../../shared/retry.ts';
import type { Config } from '../config/load.ts';
import type { KubernetesNode } from '../kubernetes/objects.ts';
import { Discovery, type Member } from '../network/discovery.ts';
import type { Link } from '../network/link.ts';
import { planHostname, planLink, type LinkPlan } from '../network/link-plan.ts';
import { Revisions } from './changes.ts';
import { nodeIdentity } from './disk.ts';
import { Events } from './events.ts';
import type { Hardware, Image } from './hardware.ts';
import { Service } from './service.ts';

export type Stage = 'maintenance' | 'installing' | 'booting' | 'running' | EndingStage;
export type EndingStage = 'rebooting' | 'upgrading' | 'resetting' | 'shuttingDown';

/** The state of this node during one boot, which its controllers share. */
export class Machine {
  readonly hardware: Hardware;
  readonly image: Image;
  /** Undefined while the node runs from the ISO. */
  readonly systemDisk: string | undefined;
  readonly link: Link;
  readonly identity = nodeIdentity();
  readonly events = new Events();
  readonly revisions = new Revisions();
  readonly discovery = new Discovery();
  readonly services = {
    apid: new Service('apid'),
    cri: new Service('cri'),
    etcd: new Service('etcd'),
    kubelet: new Service('kubelet'),
    machined: new Service('machined'),
    trustd: new Service('trustd'),
  };
  /** The control plane's programs, which Talos runs as static pods. */
  readonly staticPods = new Map<string, Service>();
  /** These run before the services stop. */
  readonly shutdownHooks: (() => Promise<void>)[] = [];
  stage: Stage = 'booting';
  halted = false;
  /** The Node, as last read from Kubernetes. */
  node: KubernetesNode | undefined;
  etcdMemberId: string | undefined;
  #config: Config | undefined;

  constructor(hardware: Hardware, image: Image, systemDisk: string | undefined, link: Link) {
    this.hardware = hardware;
    this.image = image;
    this.systemDisk = systemDisk;
    this.link = link;
  }

  get config(): Config {
    if (!this.#config) throw new Error('the node has no configuration yet');
    return this.#config;
  }

  set config(config: Config) {
    this.#config = config;
  }

  get isConfigured(): boolean {
    return this.#config !== undefined;
  }

  get isControlPlane(): boolean {
    return this.#config?.machine.type === 'controlplane';
  }

  get mode(): 'metal' | 'cloud' {
    return this.image.platform === 'metal' ? 'metal' : 'cloud';
  }

  get network(): LinkPlan {
    return planLink(this.#config, this.link, this.image.platform);
  }

  /** The node's addresses, without the VIP. etcd and the kubelet advertise the first. */
  get addresses(): string[] {
    return this.network.addresses.map((address) => address.replace(/\/.*/, ''));
  }

  get fullName(): string {
    return planHostname(this.#config, this.identity, this.mode === 'cloud' ? this.link.hostname : undefined);
  }

  get hostname(): string {
    return this.fullName.replace(/\..*/, '');
  }

  get nodeName(): string {
    return (this.#config?.machine.kubelet.registerWithFQDN ? this.fullName : this.hostname).toLowerCase();
  }

  /** Every name and address by which a client may reach the node. */
  get names(): string[] {
    const vips = this.isControlPlane ? this.network.vips : [];
    return [...new Set([...this.addresses, ...vips, this.hostname, this.fullName, 'localhost', '127.0.0.1'])];
  }

  get members(): Member[] {
    return this.discovery.members;
  }

  /** The addresses of the discovered control planes, and the cluster's endpoint. */
  get controlPlanes(): string[] {
    const discovered = this.members.filter(({ machineType }) => machineType === 'controlplane');
    const endpoint = new URL(this.config.cluster.controlPlane.endpoint).hostname;
    return [...new Set([...discovered.flatMap(({ addresses }) => addresses), endpoint])];
  }

  get listedServices(): Service[] {
    return Object.values(this.services).filter(({ changes }) => changes.length > 0);
  }

  /** Repeats a controller's work until the machine goes down. */
  control(name: string, pause: number, work: () => Promise<void> | void): void {
    repeat(`controller ${name}`, pause, async () => {
      if (!this.halted) await work();
    });
  }
}
