// The programs on the admin host. Each lies under its version's name, with a link to it on the PATH.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Downloads } from '../../system/downloads/downloads.ts';
import { helm, install, k9s, kubectl, type Tool } from '../../system/downloads/tools.ts';
import { messageOf } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { sh } from '../../system/shell.ts';
import type { Login } from '../../system/ssh/connect.ts';
import { LockedOut, UntrustedHostKey } from '../../system/ssh/errors.ts';
import type { SshPool } from '../../system/ssh/pool.ts';
import { withShortTimeout, PermanentError, waitFor } from '../../system/wait.ts';
import { ADMIN_HOST } from './vm-spec.ts';

const FOLDER = '/opt/homelab-k8s';
const LINKS = '/usr/local/bin';
const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'x64', aarch64: 'arm64' };

const pathOf = ({ name, version }: Tool): string => `${FOLDER}/${name}-${version}`;

export interface Supplies {
  readonly ssh: SshPool;
  readonly downloads: Downloads;
  readonly kubernetesVersion: string;
}

export class AdminTools {
  private readonly run: Run;
  private readonly supplies: Supplies;

  constructor(run: Run, supplies: Supplies) {
    this.run = run;
    this.supplies = supplies;
  }

  async lacking(host: Login): Promise<Tool[]> {
    const { ssh, kubernetesVersion } = this.supplies;
    const script = `uname -m; for tool in kubectl helm k9s; do readlink -e ${LINKS}/$tool || true; done`;
    const [machine = '', ...found] = (await ssh.run(host, { script }, withShortTimeout(this.run).timeoutMs)).split(
      '\n',
    );
    const platform = { platform: 'linux', arch: ARCHITECTURES[machine] ?? machine };
    const tools = [kubectl(platform, kubernetesVersion), helm(platform), k9s(platform)];
    return tools.filter((tool) => !found.includes(pathOf(tool)));
  }

  /** It may still be booting, when it also refuses logins for a while. */
  async provide(host: Login): Promise<void> {
    let lockedOutSince: number | undefined;
    const awaited = `it to answer at ${host.address}, which it does only to allow-from`;
    const tools = await waitFor(this.run, ADMIN_HOST, awaited, () =>
      this.lacking(host).catch((error: unknown) => {
        if (error instanceof LockedOut) lockedOutSince ??= Date.now();
        const isLasting = Date.now() - (lockedOutSince ?? Infinity) > withShortTimeout(this.run).timeoutMs;
        throw isLasting || error instanceof UntrustedHostKey ? new PermanentError(messageOf(error)) : error;
      }),
    );
    await Promise.all(tools.map((tool) => this.deliver(host, tool)));
  }

  private async deliver(host: Login, tool: Tool): Promise<void> {
    const { ssh, downloads } = this.supplies;
    const source = join(await install(downloads, tool), tool.name);
    const [path, draft] = [pathOf(tool), `${FOLDER}/.${tool.name}`];
    // SSH vouches for the content, but not that all of it came.
    const script = sh`mkdir -p ${FOLDER} ${LINKS}
cat >${draft}
[ "$(stat -c %s ${draft})" = ${String((await stat(source)).size)} ] || { echo 'the upload was cut short' >&2 && exit 1; }
chmod 755 ${draft}
sync ${draft}
rm -f ${`${FOLDER}/${tool.name}-`}*
mv ${draft} ${path}
ln -sfn ${path} ${`${LINKS}/${tool.name}`}`;
    await ssh.run(host, { script, input: () => createReadStream(source) }, this.run.timeoutMs);
  }
}
