import { mkdirSync } from 'node:fs';
import { relink, write } from '../../shared/files.ts';
import { provideLabImages } from '../../shared/lab-images.ts';
import { run, runtimeFolder } from '../../shared/programs.ts';
import { retry } from '../../shared/retry.ts';
import type { Machine } from '../machine/machine.ts';
import { releases } from './releases.ts';

export const containerdSocket = '/run/containerd/containerd.sock';

const ctr = [`${runtimeFolder}/bin/ctr`, `--address=${containerdSocket}`, '--namespace=k8s.io'] as const;
const configFile = '/run/talos/containerd.toml';
const root = '/var/lib/containerd';
const busybox = 'localhost/busybox:lab';

// The lab's hosts may not lower a process's OOM score, and have no AppArmor.
const configuration = `version = 2
root = "${root}"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${busybox}"
restrict_oom_score_adj = true
disable_apparmor = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/opt/cni/bin"
`;

async function provideImages(): Promise<void> {
  await provideLabImages(ctr, root);
  const names = ['apiserver', 'controller-manager', 'scheduler', 'proxy'].flatMap((name) =>
    releases().map((version) => `registry.k8s.io/kube-${name}:${version}`),
  );
  await run([...ctr, 'images', 'tag', '--force', busybox, ...names]);
}

export async function startRuntime(machine: Machine): Promise<void> {
  const { cri, kubelet } = machine.services;
  kubelet.enter('Waiting', 'Waiting for service "cri" to be "up"');
  write(configFile, configuration);
  mkdirSync('/opt/cni/bin', { recursive: true });
  for (const plugin of ['bridge', 'host-local', 'loopback', 'portmap']) {
    relink(`/opt/cni/bin/${plugin}`, `${runtimeFolder}/cni/${plugin}`);
  }
  const command = [`${runtimeFolder}/bin/containerd`, `--config=${configFile}`, '--log-level=warn'];
  machine.control('cri', 300, async () => {
    await cri.keepRunning(command);
    if (!cri.healthy) await cri.check(() => run([...ctr, '--connect-timeout=2s', 'version']));
  });
  await retry("Importing the lab's images", 200, async () => {
    if (!cri.healthy) throw new Error('containerd is not up yet');
    await provideImages();
  });
}
