// Installs kubectl, Helm and k9s on the admin host. Each file's name holds its version, and a link puts it on the PATH.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { OpenContext } from '../../definitions/entry.ts';
import { helm, install, k9s, kubectl, type Tool } from '../../system/downloads/tools.ts';
import { messageOf } from '../../system/errors.ts';
import { sh } from '../../system/shell.ts';
import type { Login } from '../../system/ssh/connect.ts';
import { LockedOut, UntrustedHostKey } from '../../system/ssh/errors.ts';
import { withShortTimeout, PermanentError, waitFor } from '../../system/wait.ts';
import { ADMIN_HOST } from './vm-spec.ts';

const FOLDER = '/opt/homelab-k8s';
const LINKS = '/usr/local/bin';
const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'x64', aarch64: 'arm64' };

const pathOf = ({ name, version }: Tool): string => `${FOLDER}/${name}-${version}`;

export interface ToolContext extends Pick<OpenContext, 'run' | 'ssh' | 'downloads'> {
  readonly kubernetesVersion: string;
}

export async function missingTools({ run, ssh, kubernetesVersion }: ToolContext, host: Login): Promise<Tool[]> {
  const script = `uname -m; for tool in kubectl helm k9s; do readlink -e ${LINKS}/$tool || true; done`;
  const [machine = '', ...found] = (await ssh.run(host, { script }, withShortTimeout(run).timeoutMs)).split('\n');
  const platform = { platform: 'linux', arch: ARCHITECTURES[machine] ?? machine };
  const tools = [kubectl(platform, kubernetesVersion), helm(platform), k9s(platform)];
  return tools.filter((tool) => !found.includes(pathOf(tool)));
}

/** Waits for the host first. While it boots, it may also refuse logins for a while. */
export async function installTools(context: ToolContext, host: Login): Promise<void> {
  let lockedOutSince: number | undefined;
  const awaited = `it to answer at ${host.address} (only addresses in allow-from can reach it)`;
  const tools = await waitFor(context.run, ADMIN_HOST, awaited, () =>
    missingTools(context, host).catch((error: unknown) => {
      if (error instanceof LockedOut) lockedOutSince ??= Date.now();
      const isLasting = Date.now() - (lockedOutSince ?? Infinity) > withShortTimeout(context.run).timeoutMs;
      throw isLasting || error instanceof UntrustedHostKey ? new PermanentError(messageOf(error)) : error;
    }),
  );
  await Promise.all(tools.map((tool) => upload(context, host, tool)));
}

async function upload({ run, ssh, downloads }: ToolContext, host: Login, tool: Tool): Promise<void> {
  const source = join(await install(downloads, tool), tool.name);
  const [path, draft] = [pathOf(tool), `${FOLDER}/.${tool.name}`];
  // SSH protects the content, but does not show whether all of it arrived.
  const script = sh`mkdir -p ${FOLDER} ${LINKS}
cat >${draft}
[ "$(stat -c %s ${draft})" = ${String((await stat(source)).size)} ] || { echo 'the upload was cut short' >&2 && exit 1; }
chmod 755 ${draft}
sync ${draft}
rm -f ${`${FOLDER}/${tool.name}-`}*
mv ${draft} ${path}
ln -sfn ${path} ${`${LINKS}/${tool.name}`}`;
  await ssh.run(host, { script, input: () => createReadStream(source) }, run.timeoutMs);
}
