// The lab apart from its hosts: the network, the mirror, the credentials and the environment of `lab run`.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { labFolder, nodeFolder, runningFolder } from '../places.ts';
import { kill, lastLines, run, startDaemon, waitUntil } from '../programs.ts';
import { parentCgroups } from './cgroups.ts';

/** Where the built parts of the lab are in the cache. */
export interface Parts {
  /** Whether the mirror and the hosts have what only add-ons need. */
  addons: boolean;
  hostRoot: string;
  /** Maps a path on the hosts to a path in the cache. */
  hostMounts: Record<string, string>;
  mirror: string;
  /** What `lab run` has on PATH besides Node. */
  programs: Record<string, string>;
  k3sVersion: string;
  /** Only `--addons` and `setup` build these folders. Any lab can use them afterwards. */
  openStack: { packages: string; cloud: string };
}

interface Lab {
  id: string;
  cgroupParents: string[];
  parts: Parts;
}

export const mirrorUrl = 'http://10.77.0.1:8080';

const inLab = (name: string): string => `${runningFolder}/${name}`;
const read = (name: string): string => readFileSync(inLab(name), 'utf8');
const secret = (): string => randomBytes(16).toString('hex');

export const readLab = (): Lab => JSON.parse(read('lab.json')) as Lab;

/** The process that owns the lab's namespaces, if it is running. Its command line is checked because PIDs are reused. */
export function findHolder(): number | undefined {
  try {
    const id = Number(read('holder.pid'));
    return readFileSync(`/proc/${id}/cmdline`, 'utf8').includes(runningFolder) ? id : undefined;
  } catch {
    return undefined;
  }
}

function writeEnvironment(parts: Parts): void {
  const variables = {
    HOME: inLab('home'),
    HOMELAB_K8S_SSH_PRIVATE_KEY: read('key'),
    HOMELAB_K8S_SSH_USER: 'ubuntu',
    HOMELAB_K8S_STATE_BACKEND: `file://${inLab('state')}`,
    HOMELAB_K8S_STATE_PASSPHRASE: secret(),
    HOMELAB_K8S_MIRROR: mirrorUrl,
    HOMELAB_K8S_K3S_VERSION: parts.k3sVersion,
    PULUMI_SKIP_UPDATE_CHECK: 'true',
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
    AWS_EC2_METADATA_DISABLED: 'true',
    ACT_DISABLE_VERSION_CHECK: '1',
    NPM_CONFIG_UPDATE_NOTIFIER: 'false',
    LAB_NODE: nodeFolder,
    LAB_MIRROR_FOLDER: inLab('mirror'),
    LAB_MIRROR_LOG: inLab('mirror.log'),
    LAB_SUDO_PASSWORD: read('sudo-password'),
    LAB_PROGRAMS: `${inLab('bin')}:${nodeFolder}/bin`,
  };
  const lines = Object.entries(variables).map(
    ([name, value]) => `export ${name}='${value.replaceAll("'", "'\\''")}'\n`,
  );
  writeFileSync(inLab('environment'), lines.join(''));
}

export async function startLab(parts: Parts): Promise<void> {
  mkdirSync(runningFolder, { mode: 0o700 });
  for (const folder of ['bin', 'home', 'mirror', 'state']) mkdirSync(inLab(folder));
  for (const [name, program] of Object.entries(parts.programs)) symlinkSync(program, inLab(`bin/${name}`));
  await run(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', 'lab', '-f', inLab('key')]);
  writeFileSync(inLab('sudo-password'), secret());
  writeEnvironment(parts);
  const lab: Lab = { id: secret().slice(0, 6), cgroupParents: parentCgroups(), parts };
  writeFileSync(inLab('lab.json'), JSON.stringify(lab));

  const server = [process.execPath, `${labFolder}/hosts/mirror-server.ts`, inLab('mirror'), mirrorUrl, inLab('ready')];
  const holder = startDaemon(
    ['unshare', '--net', '--mount', `${labFolder}/hosts/hold.sh`, parts.mirror, runningFolder, ...server],
    inLab('mirror.log'),
  );
  writeFileSync(inLab('holder.pid'), `${holder}\n`);
  const failure = (): string => `the lab's network did not start:\n${lastLines(read('mirror.log'))}`;
  await waitUntil(() => {
    if (!existsSync(`/proc/${holder}`)) throw new Error(failure());
    return existsSync(inLab('ready'));
  }, failure);
}

/** Hosts get these mounts at their next boot. Their root is never replaced, because it is an overlay's lower layer. */
export function updateHostMounts(hostMounts: Parts['hostMounts']): void {
  const lab = readLab();
  writeFileSync(inLab('lab.json'), JSON.stringify({ ...lab, parts: { ...lab.parts, hostMounts } }));
}

export async function removeLab(): Promise<void> {
  const holder = findHolder();
  if (holder) kill(holder);
  await waitUntil(
    () => findHolder() === undefined,
    () => "the lab's mirror does not end",
  );
  rmSync(runningFolder, { recursive: true, force: true });
}
