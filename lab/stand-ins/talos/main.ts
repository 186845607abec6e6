// One boot of a stand-in Talos node.
import { log, messageOf } from '../shared/log.ts';
import { startApid } from './api/apid.ts';
import { awaitConfiguration } from './api/maintenance.ts';
import { loadConfig } from './config/load.ts';
import { EtcdMember } from './etcd/member.ts';
import { startControlPlane } from './kubernetes/control-plane.ts';
import { startKubelet } from './kubernetes/kubelet.ts';
import { startNodeController } from './kubernetes/node.ts';
import { startRuntime } from './kubernetes/runtime.ts';
import { selectDisk } from './machine/disk-selector.ts';
import { finishWiping, install, readHardware, readInstallation, saveConfig, savedConfig } from './machine/disk.ts';
import { pullInstaller } from './machine/installer.ts';
import { Machine } from './machine/machine.ts';
import { startSequence } from './machine/sequences.ts';
import { followStatus } from './machine/status.ts';
import { writeSystemFiles } from './machine/system-files.ts';
import { writeUserFiles } from './machine/user-files.ts';
import { provideVolumes } from './machine/volumes.ts';
import { startKubePrism } from './network/kube-prism.ts';
import { findLink, startNetwork } from './network/link.ts';
import { startVips } from './network/vip.ts';

async function openMachine(): Promise<Machine> {
  finishWiping();
  const hardware = readHardware();
  const installation = readInstallation();
  const image = installation?.image ?? hardware.iso;
  if (!image) throw new Error('no bootable device');
  log('info', `Booting Talos ${image.version} (a stand-in)`);
  writeSystemFiles(image);
  return new Machine(hardware, image, installation?.disk, await findLink(image));
}

/** If this fails, the ISO boots into maintenance mode again, and the API caller gets no error. */
async function installSystem({ config, hardware, image }: Machine): Promise<void> {
  const settings = config.machine.install;
  const disk = selectDisk(settings, hardware.disks);
  install(await pullInstaller(settings.image ?? `ghcr.io/siderolabs/installer:${image.version}`, image), disk);
  saveConfig(config.text);
}

async function startServices(machine: Machine): Promise<void> {
  const etcd = new EtcdMember(machine);
  followStatus(machine);
  machine.control('user volumes', 1000, () => provideVolumes(machine));
  await machine.discovery.start(machine);
  startApid(machine, etcd);
  startKubePrism(machine);
  if (!(await writeUserFiles(machine))) return;
  if (machine.isControlPlane) {
    etcd.start();
    startControlPlane(machine, etcd);
    startVips(machine);
  }
  await startRuntime(machine);
  startKubelet(machine);
  startNodeController(machine);
}

async function boot(): Promise<void> {
  const machine = await openMachine();
  machine.services.machined.markUp();
  const saved = savedConfig();
  if (saved) machine.config = await loadConfig(saved);
  const applyNetwork = await startNetwork(machine);
  if (!saved) machine.config = await awaitConfiguration(machine);
  machine.stage = 'booting';
  if (!machine.systemDisk) {
    startSequence(machine, 'install', { before: { install: () => installSystem(machine) } });
    return;
  }
  saveConfig(machine.config.text);
  await applyNetwork();
  await startServices(machine);
}

boot().catch((error: unknown) => {
  log('fatal', messageOf(error));
  process.exit(1);
});
