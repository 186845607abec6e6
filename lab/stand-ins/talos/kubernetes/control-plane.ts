import { once } from 'node:events';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { write } from '../../shared/files.ts';
import { releaseLeases } from '../../shared/leases.ts';
import { toFlags } from '../../shared/programs.ts';
import type { EtcdMember } from '../etcd/member.ts';
import { onChange } from '../machine/changes.ts';
import type { Machine } from '../machine/machine.ts';
import { Service } from '../machine/service.ts';
import { components, type Component } from './components.ts';
import { adminClient, writeCredentials } from './credentials.ts';
import { staticPodFolder } from './kubelet.ts';
import { createManifests, manifestsOf } from './manifests.ts';
import { asExtras, programOf } from './releases.ts';

async function probePort(port: number): Promise<void> {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
}

/** An idle pod that represents the program in Kubernetes, for clients such as `talosctl upgrade-k8s`. */
function placeholderPod({ name, settings }: Component, { config }: Machine, configVersion: string): string {
  const labels = { tier: 'control-plane', 'k8s-app': name, component: name };
  const annotations = { 'talos.dev/config-version': configVersion };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: 'kube-system', labels, annotations },
    spec: { hostNetwork: true, containers: [{ name, image: settings(config).image }] },
  });
}

function setStaticPod(name: string, pod: string | undefined): void {
  const file = `${staticPodFolder}/talos-${name}.yaml`;
  if (!pod) {
    rmSync(file, { force: true });
    return;
  }
  // The kubelet would take a temporary file in its folder for a pod too.
  write(`${staticPodFolder}.new`, pod);
  mkdirSync(staticPodFolder, { recursive: true });
  renameSync(`${staticPodFolder}.new`, file);
}

function supervise(machine: Machine, component: Component, mayStart: () => Promise<boolean>): void {
  const { name } = component;
  const service = new Service(name);
  const publish = onChange((pod: string | undefined) => setStaticPod(name, pod));
  const probe = (): Promise<unknown> =>
    name === 'kube-apiserver' ? adminClient().send('GET', '/readyz') : probePort(component.port(machine.config));

  machine.control(name, 300, async () => {
    const settings = component.settings(machine.config);
    if (!settings.enabled) {
      machine.staticPods.delete(name);
      await publish(undefined);
      return service.stop();
    }
    machine.staticPods.set(name, service);
    if (!(await mayStart())) return;
    const { version } = machine.revisions.of(`${component.resource}/${name}`, settings);
    const flags = toFlags(component.flags(machine), asExtras(settings.extraArgs));
    await service.keepRunning([programOf(name, settings.image), ...flags], version);
    if (!service.healthy) await service.check(probe);
    await publish(service.healthy ? placeholderPod(component, machine, version) : undefined);
  });
}

export function startControlPlane(machine: Machine, etcd: EtcdMember): void {
  const { staticPods, services } = machine;
  const prepare = onChange(({ config, names }: Pick<Machine, 'config' | 'names'>) => writeCredentials(config, names));
  const create = onChange(createManifests);
  const apiServes = (): boolean => staticPods.get('kube-apiserver')?.healthy ?? false;
  let leasesReleased: Promise<void> | undefined;

  // The programs wait for their dependencies, whereas Talos's pods would crash and restart.
  async function apiMayStart(): Promise<boolean> {
    await prepare({ config: machine.config, names: machine.names });
    return services.etcd.healthy ?? false;
  }
  async function controllersMayStart(): Promise<boolean> {
    if (!apiServes()) return false;
    await (leasesReleased ??= releaseLeases(adminClient(), etcd.wasRecovered));
    return true;
  }

  rmSync(staticPodFolder, { recursive: true, force: true });
  for (const component of components) {
    supervise(machine, component, component.name === 'kube-apiserver' ? apiMayStart : controllersMayStart);
  }
  machine.control('manifests', 500, async () => {
    if (apiServes()) await create(manifestsOf(machine.config));
  });
}
