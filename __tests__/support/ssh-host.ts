// An SSH server in this process, which runs commands with the real sh and a stand-in for sudo.
import { spawn } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import ssh2, { type Connection, type ServerChannel } from 'ssh2';
import { openPool, type SshAccess } from '../../src/system/ssh/access.ts';
import { newKey, type TestKey } from './keys.ts';
import { listen } from './loopback.ts';
import { afterThisTest, scratchFolder } from './scratch.ts';

const SUDO = `#!/bin/sh
prompt=$3; shift 3
while [ -n "$PASSWORD" ]; do
  printf %s "$prompt" >&2
  IFS= read -r typed || exit 1
  printf '%s\\n' "$typed" >> "$HOME/typed"
  [ "$typed" = "$PASSWORD" ] && break
  echo 'Sorry, try again.' >&2
done
exec "$@"
`;

const userKey = newKey();

export interface HostOptions {
  authorized?: Pick<TestKey, 'public'>;
  hostKeys?: TestKey[];
  sudoPassword?: string;
  /** Runs before each command, as a .bashrc does. */
  loginScript?: string;
  forwarding?: boolean;
  /** As OpenSSH does, it passes on the end of a forwarded connection, and leaves closing the channel to the client. */
  halfOpen?: boolean;
}

export async function startHost(options: HostOptions = {}) {
  const {
    authorized = userKey,
    hostKeys = [newKey()],
    sudoPassword = '',
    loginScript = '',
    forwarding = true,
  } = options;
  const home = scratchFolder({ sudo: SUDO });
  chmodSync(join(home, 'sudo'), 0o755);
  const seen = { connections: [] as Connection[], logins: 0, commands: [] as string[], forwarded: [] as number[] };

  const execute = (channel: ServerChannel, command: string): void => {
    seen.commands.push(command);
    const env = { PATH: `${home}:/usr/bin:/bin`, HOME: home, PASSWORD: sudoPassword };
    const child = spawn('sh', ['-c', `${loginScript}\n${command}`], { env });
    channel.pipe(child.stdin).on('error', () => undefined);
    child.stdout.pipe(channel, { end: false });
    child.stderr.pipe(channel.stderr, { end: false });
    child.on('close', (status) => {
      channel.exit(status ?? 1);
      channel.end();
    });
    afterThisTest(() => child.stdin.destroy());
  };

  const server = new ssh2.Server({ hostKeys: hostKeys.map(({ openSsh }) => openSsh) }, (connection) => {
    seen.connections.push(connection);
    connection.on('error', () => undefined);
    connection.on('authentication', (attempt) => {
      seen.logins += 1;
      const key = ssh2.utils.parseKey(authorized.public);
      if (key instanceof Error || attempt.method !== 'publickey') return attempt.reject();
      const { blob, signature, hashAlgo } = attempt;
      const signed = !blob || !signature || key.verify(blob, signature, hashAlgo) === true;
      return signed && attempt.key.data.equals(key.getPublicSSH()) ? attempt.accept() : attempt.reject();
    });
    connection.on('session', (accept) =>
      accept().on('exec', (start, _reject, { command }) => execute(start(), command)),
    );
    // Without a listener, ssh2 answers as an sshd with AllowTcpForwarding no.
    if (!forwarding) return;
    connection.on('tcpip', (accept, reject, { destPort }) => {
      seen.forwarded.push(destPort);
      const socket = connect({ port: destPort, host: '127.0.0.1', noDelay: true }, () => {
        const channel = accept();
        socket.pipe(channel, { end: !options.halfOpen }).pipe(socket);
        if (options.halfOpen) socket.on('end', () => channel.eof());
      });
      socket.on('error', reject);
    });
  });

  const sockets: Socket[] = [];
  const endpoint = await listen(
    createServer((socket) => {
      sockets.push(socket);
      server.injectSocket(socket);
    }),
  );
  /** Without SSH's own farewell. */
  const hangUp = () => sockets.forEach((socket) => socket.end());
  const typed = () => (existsSync(join(home, 'typed')) ? readFileSync(join(home, 'typed'), 'utf8') : '');
  return { ...endpoint, user: 'pi', seen, typed, hangUp };
}

export function poolWith(access: Partial<SshAccess> = {}, options: Parameters<typeof openPool>[1] = {}) {
  const defaults = { privateKey: userKey.openSsh, passphrase: undefined, agent: undefined, jump: undefined };
  const pool = openPool({ ...defaults, knownHosts: [], pins: {}, ...access }, options);
  afterThisTest(() => pool.close());
  return pool;
}

export function hello(pool: ReturnType<typeof poolWith>, host: Awaited<ReturnType<typeof startHost>>): Promise<string> {
  return pool.run(host, { script: 'printf hello' }, 10_000);
}
