// Talos's API on a modelled host, in the place of the product's Machine.
import type { ControlPlaneAccess } from '../../../../src/cluster/distribution.ts';
import type { MachineClient } from '../../../../src/distributions/talos/machine-client.ts';
import { PermanentError, pause, waitFor } from '../../../../src/system/wait.ts';
import type { World } from '../../world.ts';
import { apiOn } from '../api.ts';
import { etcdOn } from '../etcd.ts';
import type { Files } from '../host.ts';
import { configOf, filesIn } from './config.ts';
import { builtInsOf, type TalosSimulation } from './simulation.ts';
import type { TalosHost } from './host.ts';

const readAtBoot = ({ drift }: Files) => drift.some(({ effect }) => effect === 'reboot');

export function machineOf(world: World, host: TalosHost): MachineClient {
  const { safety } = world;
  const engine = world.engine as TalosSimulation;
  const { run } = world;
  const reach = () => {
    world.assertReaches(host);
    if (!host.files) throw new Error('it is in maintenance mode');
    return host.files;
  };
  const act = (verb: string, effect: () => unknown) => {
    reach();
    world.act(`${verb} ${host.name}`, effect);
  };
  const until = (awaited: string, isSo: () => unknown) =>
    waitFor(run, host.name, awaited, async () => {
      reach();
      if (!isSo()) throw new Error('not yet');
    });
  const awaitBooted = () =>
    until('it to boot', () => {
      if (host.isStuck) throw new PermanentError('its boot has failed');
      return host.service?.state === 'active';
    });
  const { address } = host;
  const awaitEtcd = () => until('etcd to answer', () => engine.votes(host));
  const throughReboot = async (verb: string, meanwhile: () => unknown) => {
    if (host.lingers) for (let turn = 0; turn < 3; turn++) await pause(run, 100);
    act(verb, () => {
      meanwhile();
      host.stop();
    });
    await awaitBooted();
  };
  const wouldReboot = (config: string) => readAtBoot(reach()) !== readAtBoot(filesIn(config));

  const machine: Omit<MachineClient, 'api' | 'inMaintenance' | 'controlPlane'> = {
    awaitEtcd,
    async install(config) {
      world.assertReaches(host);
      if (host.files) throw new Error('certificate required');
      world.act(`configure ${host.name}`, () => {
        // A system that is on the disk already stays as it is.
        if (!host.installed) [, host.system] = JSON.parse(config).machine.install.image.split(':');
        Object.assign(host, { installed: true, staged: filesIn(config) }).start();
      });
      await awaitBooted();
    },
    wouldReboot: async (config) => wouldReboot(config),
    async apply(config, mode) {
      const files = filesIn(config);
      if (mode === 'staged') return act('stage', () => (host.staged = files));
      if (wouldReboot(config)) throw new Error("this config change can't be applied in immediate mode");
      const isMark = JSON.stringify(files.restore) !== JSON.stringify(host.files?.restore);
      act(isMark ? `mark-${files.restore?.phase}` : 'configure', () => host.activate(files));
      if (files.restore?.phase === 'finished') safety.noteRestored(host);
    },
    reboot: () => throughReboot('reboot', () => safety.noteReboot(host)),
    async upgrade(installer) {
      if (reach().role === 'control-plane') {
        const { size, up } = host.etcd ? engine.voters(host.etcd.store) : { size: 1, up: [] };
        if (size === 2) throw new Error('etcd member count(2) is insufficient to maintain quorum if upgrade commences');
        if (up.length < size) throw new Error('all members must be healthy to perform an upgrade');
      }
      const [, version] = installer.split(':');
      await throughReboot('upgrade-system', () => {
        safety.noteReboot(host);
        if (host.rejects !== version) host.system = version;
      });
    },
    eraseData: () =>
      throughReboot('erase', () => {
        safety.noteErasure(host);
        host.etcd = host.trusts = undefined;
      }),
    async reset() {
      act('wipe', () => {
        safety.noteWipe(host);
        host.uninstall();
      });
    },
    async awaitMaintenance() {
      if (host.address !== address) throw new Error('waited for maintenance mode: no route to host');
      return { address } as never;
    },
    awaitShutdown: async () => undefined,
    async bootstrap(snapshot) {
      if (host.etcd && snapshot) throw new PermanentError('it has joined another control plane meanwhile.');
      if (!host.etcd) act('bootstrap', () => engine.bootstrap(host, snapshot && JSON.parse(snapshot.toString())));
      await awaitEtcd();
    },
    async assertKubeletRuns() {
      if (host.crashes(reach()) || host.service?.state !== 'active') throw new Error('its kubelet is not running');
    },
    assertRolledOut: async () => undefined,
    journal: async () => `the journal of ${host.name}`,
  };
  const list = async (type: string) => resources(host, reach(), type);
  const one = async (type: string) => (await list(type)).at(0)?.spec;
  const controlPlane = async () => (reach(), accessTo(world, host));
  return { ...machine, controlPlane, api: { list, one } } as unknown as MachineClient;
}

function resources(
  { staged, system, isStuck }: TalosHost,
  files: Files,
  type: string,
): { id?: string; spec: unknown }[] {
  if (type === 'Versions.runtime') return [{ spec: { version: system } }];
  if (type === 'PlatformMetadatas') return [{ spec: { platform: 'metal' } }];
  if (type === 'SecurityStates') return [{ spec: { secureBoot: false } }];
  if (type === 'ExtensionStatuses.runtime') return [];
  if (type === 'Services.v1alpha1') return isStuck ? [] : [{ id: 'cri', spec: { running: true } }];
  if (type !== 'MachineConfigs.config') throw new Error(`the model has no ${type}`);
  return [
    { id: 'v1alpha1', spec: JSON.stringify(configOf(files)) },
    { id: 'persistent', spec: JSON.stringify(configOf(staged ?? files)) },
  ];
}

function accessTo(world: World, host: TalosHost): ControlPlaneAccess {
  const etcd = etcdOn(world, host);
  const contents = () => host.etcd?.store.contents ?? { builtIns: undefined };
  return {
    api: apiOn(world, host),
    etcd: {
      ...etcd,
      status: async () => ({ ...(await etcd.status()), etcdClusterId: 'unknown' }),
      members: () => (world.engine.votes(host) ? etcd.members() : Promise.reject(new Error('etcdserver: no leader'))),
    },
    get authority() {
      return host.trusts ?? '';
    },
    credentials: { ca: '', cert: world.adminCertificate, key: '' },
    dial: () => Promise.reject(new Error('the model has no network')),
    builtIns: {
      outdated: async () => (contents().builtIns === builtInsOf(host) ? [] : ['kube-proxy']),
      refresh: async () => world.act('refresh', () => (contents().builtIns = builtInsOf(host))),
    },
  };
}
