import { Readable } from 'node:stream';
import type { ClientChannel } from 'ssh2';
import { lastLines } from '../text.ts';
import { LockedOut } from './errors.ts';

const READY = 'homelab-k8s-ready';
const PROMPT = 'homelab-k8s-password:';
const KEPT_ERROR_TEXT = 64 * 1024;

// The script travels on standard input, so that no secret is in an argument or in sudo's log, and it starts only once
// its whole line has arrived. Every login shell reads this command in the same way, fish and csh included.
const RECEIVER = `sh -c 'echo ${READY}; read -r script && eval "$(printf %s "$script" | base64 -d)"' sh "$SSH_CONNECTION"`;
const PROLOGUE = `set -eu
umask 022
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin SSH_CONNECTION="$1"
`;

export interface RootScript {
  readonly script: string;
  /** What the script reads on its standard input. */
  readonly input?: () => Readable;
}

interface Account {
  readonly user: string;
  readonly sudoPassword: string | undefined;
}

export function commandFor({ user }: Account): string {
  return user === 'root' ? RECEIVER : `sudo -S -p ${PROMPT} ${RECEIVER}`;
}

/** On a channel that runs `commandFor`, answers sudo's prompt, sends the script, and resolves to its output. */
export function sendScript(channel: ClientChannel, account: Account, { script, input }: RootScript): Promise<string> {
  return new Promise((resolve, reject) => {
    let output = '';
    let errors = '';
    let started = false;
    let prompts = 0;

    channel.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (started || !output.includes(`${READY}\n`)) return;
      started = true;
      // Any earlier output comes from a login script.
      output = output.slice(output.indexOf(`${READY}\n`) + READY.length + 1);
      errors = '';
      channel.write(`${Buffer.from(PROLOGUE + script).toString('base64')}\n`);
      (input?.() ?? Readable.from([])).on('error', reject).pipe(channel);
    });

    channel.stderr.setEncoding('utf8').on('data', (text: string) => {
      errors = (errors + text).slice(-KEPT_ERROR_TEXT);
      if (started || !errors.includes(PROMPT)) return;
      errors = '';
      prompts += 1;
      // The password is tried only once, since a few wrong attempts lock the account.
      if (prompts === 1 && account.sudoPassword !== undefined) channel.write(`${account.sudoPassword}\n`);
      else reject(passwordProblem(account));
    });

    channel.on('error', reject).on('close', (status?: number | null) => {
      if (typeof status !== 'number') reject(new Error('the connection was lost, or the command was killed'));
      else if (!started) reject(rootProblem(account, lastLines(errors || output, 3)));
      else if (status !== 0) reject(new Error(`${lastLines(errors, 15)}\n(exit status ${status})`.trim()));
      else resolve(output);
    });
  });
}

function passwordProblem({ user, sudoPassword }: Account): LockedOut {
  return new LockedOut(
    sudoPassword === undefined
      ? `sudo asks ${user} for a password. Give sudo-password, or let ${user} use sudo without one.`
      : `sudo did not accept sudo-password for ${user}. Correct it, and check that ${user} may use sudo.`,
  );
}

function rootProblem({ user }: Account, output: string): LockedOut {
  return new LockedOut(
    `${user} cannot run commands as root: ${output}\nLog in as root, or as a user who may use sudo.`,
  );
}
