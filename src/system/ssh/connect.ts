import { once } from 'node:events';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import ssh2, { type Client, type ParsedKey } from 'ssh2';
import { hostPort, type Endpoint } from '../address.ts';
import { closingOnFailure, within } from '../wait.ts';
import { LockedOut, UntrustedHostKey } from './errors.ts';
import { formatHostKey, type HostKeys } from './host-keys.ts';

const CONNECT_TIMEOUT_MS = 10_000;
// sshd may spend ten seconds on a reverse look-up or on the message of the day.
const LOGIN_TIMEOUT_MS = 20_000;

export interface Login extends Endpoint {
  readonly user: string;
}

/** A private key, or the socket of an SSH agent. */
export type Identity =
  { readonly type: 'publickey'; readonly key: ParsedKey } | { readonly type: 'agent'; readonly agent: string };

export async function dialDirectly({ address, port }: Endpoint, signal?: AbortSignal): Promise<Duplex> {
  const socket = new Socket().setNoDelay().connect(port, address);
  await closingOnFailure(socket, within(CONNECT_TIMEOUT_MS, signal, once(socket, 'connect')));
  return socket;
}

export function dialThrough(client: Client, { address, port }: Endpoint, signal?: AbortSignal): Promise<Duplex> {
  const opened = new Promise<Duplex>((resolve, reject) => {
    client.forwardOut('127.0.0.1', 0, address, port, (error, channel) => (error ? reject(error) : resolve(channel)));
  });
  return within(CONNECT_TIMEOUT_MS, signal, opened);
}

export async function logIn(
  sock: Duplex,
  login: Login,
  { identity, hostKeys, signal }: { identity: Identity; hostKeys: HostKeys; signal?: AbortSignal },
): Promise<Client> {
  const client = new ssh2.Client();
  // Unlike a socket, a jump host's channel stays half open when the far end hangs up, as it does to reboot.
  sock.on('end', () => sock.destroy());
  const ready = new Promise<Client>((resolve, reject) => {
    client.on('ready', () => resolve(client));
    client.on('close', () => reject(new Error('the host closed the connection')));
    let agentError: Error | undefined;
    client.on('error', (error) => {
      // If the agent fails with one key, the next key is still tried.
      if (error.level === 'agent') agentError = error;
      else if (error.level !== 'client-authentication') reject(error);
      else reject(agentError ? agentFailed(agentError) : keyRefused(login, identity));
    });
    client.connect({
      sock,
      username: login.user,
      authHandler: [{ ...identity, username: login.user }],
      algorithms: { serverHostKey: hostKeys.algorithmsFor(login) },
      hostVerifier: (blob: Buffer): boolean => {
        const key = formatHostKey(blob);
        const trusted = hostKeys.accept(login, key);
        if (!trusted) reject(new UntrustedHostKey(login, key));
        return trusted;
      },
      readyTimeout: 0,
      keepaliveInterval: 5000,
      keepaliveCountMax: 5,
    });
  });
  return closingOnFailure(sock, within(LOGIN_TIMEOUT_MS, signal, ready));
}

function agentFailed({ message }: Error): LockedOut {
  return new LockedOut(`the SSH agent cannot be used: ${message}. Check SSH_AUTH_SOCK, or give ssh-private-key.`);
}

function keyRefused(login: Login, identity: Identity): LockedOut {
  const offered = identity.type === 'agent' ? 'any key of the SSH agent' : 'ssh-private-key';
  return new LockedOut(
    `${hostPort(login)} does not accept ${offered} for the user ${login.user}. ` +
      "Check ssh-user, and that the public key is in that user's authorized_keys.",
  );
}
