import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { parse } from 'yaml';
import { z } from 'zod';
import { read, relink, write } from '../../shared/files.ts';
import { provideLabImages } from '../../shared/lab-images.ts';
import { log, messageOf } from '../../shared/log.ts';
import { run, runtimeFolder } from '../../shared/programs.ts';
import { retry } from '../../shared/retry.ts';
import { startComponent } from '../components.ts';
import { usesFlannel, type Cluster } from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';

export const containerdSocket = '/run/k3s/containerd/containerd.sock';

const ctr = [`${runtimeFolder}/bin/ctr`, `--address=${containerdSocket}`, '--namespace=k8s.io'] as const;

const registries = z.object({
  mirrors: z.record(z.string(), z.object({ endpoint: z.array(z.string()).nullish() }).nullable()).nullish(),
  configs: z.record(z.string(), z.object({}).nullable()).nullish(),
});

function writeRegistryHosts(file: string, folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  if (!existsSync(file)) return;
  log('info', `Using private registry config file at ${file}`);
  const { mirrors } = registries.parse(parse(read(file)) ?? {});
  for (const [registry, mirror] of Object.entries(mirrors ?? {})) {
    const hosts = (mirror?.endpoint ?? []).map(
      (url) => `[host.${JSON.stringify(url)}]\ncapabilities = ["pull", "resolve"]\n`,
    );
    write(`${folder}/${registry === '*' ? '_default' : registry}/hosts.toml`, hosts.join(''));
  }
}

// The lab's hosts may not lower a process's OOM score, and have no AppArmor.
const configuration = (agent: string, pauseImage: string): string => `version = 2
root = "${agent}/containerd"
state = "/run/k3s/containerd"

[grpc]
address = "${containerdSocket}"

[plugins."io.containerd.internal.v1.opt"]
path = "${agent}/containerd"

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${pauseImage}"
restrict_oom_score_adj = true
disable_apparmor = true

[plugins."io.containerd.grpc.v1.cri".registry]
config_path = "${agent}/etc/containerd/certs.d"
`;

const flannelCniConfig = (agent: string): string => `
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "${runtimeFolder}/cni"
conf_dir = "${agent}/etc/cni/net.d"
`;

// containerd's own default, which Debian's build changes.
const externalCniConfig = `
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/opt/cni/bin"
`;

/** k3s-killall.sh finds the shims by this path, so the program is copied there and not linked. */
function unpackShim({ dataFolder, version }: Machine): string {
  const release = `${dataFolder}/data/${createHash('sha256').update(version).digest('hex')}`;
  const shim = 'bin/containerd-shim-runc-v2';
  if (!existsSync(`${release}/${shim}`)) write(`${release}/${shim}`, readFileSync(`${runtimeFolder}/${shim}`), 0o755);
  relink(`${dataFolder}/data/current`, release);
  return `${release}/bin`;
}

async function importImages(folder: string): Promise<void> {
  for (const name of readdirSync(folder).filter((file) => /\.(tar|tar\.zst|tzst|tar\.gz|tgz)$/.test(file))) {
    const unpack = name.endsWith('gz') ? 'gzip' : '/opt/lab/node/bin/zstd';
    const script = 'set -o pipefail; "$1" -dcf "$2" | "${@:3}" images import -';
    await run(['bash', '-c', script, 'import', unpack, `${folder}/${name}`, ...ctr]).then(
      () => log('info', `Imported images from ${folder}/${name}`),
      (error: unknown) => log('error', `Error encountered while importing ${folder}/${name}: ${messageOf(error)}`),
    );
  }
}

/** Without flannel, containerd looks for a network in its standard folders. */
export async function startContainerd(machine: Machine, cluster: Cluster): Promise<void> {
  const { options } = machine;
  const agent = `${machine.dataFolder}/agent`;
  const file = `${agent}/etc/containerd/config.toml`;
  mkdirSync(`${agent}/images`, { recursive: true });
  writeRegistryHosts(
    options.text('private-registry') ?? '/etc/rancher/k3s/registries.yaml',
    `${agent}/etc/containerd/certs.d`,
  );
  const network = usesFlannel(cluster) ? flannelCniConfig(agent) : externalCniConfig;
  write(file, configuration(agent, options.text('pause-image') ?? 'localhost/busybox:lab') + network);

  const PATH = `${unpackShim(machine)}:${runtimeFolder}/bin:${process.env.PATH ?? ''}`;
  startComponent(`${runtimeFolder}/bin/containerd`, [`--config=${file}`, '--log-level=warn'], { env: { PATH } });
  await retry('Waiting for containerd startup', 200, () => run([...ctr, '--connect-timeout=200ms', 'version']));
  await retry('Importing the images of the lab', 1000, () => provideLabImages(ctr, `${agent}/containerd`));
  await importImages(`${agent}/images`);
}
