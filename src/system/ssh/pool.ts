import type { Duplex } from 'node:stream';
import type { Client, ClientChannel } from 'ssh2';
import { contains, hostPort, type Endpoint } from '../address.ts';
import { isRecord } from '../collections.ts';
import { messageOf } from '../errors.ts';
import { within } from '../wait.ts';
import { dialDirectly, dialThrough, logIn, type Identity, type Login } from './connect.ts';
import { LockedOut } from './errors.ts';
import type { HostKeys } from './host-keys.ts';
import { commandFor, sendScript, type RootScript } from './root-script.ts';

const PROBE_TIMEOUT_MS = 1500;

// RFC 4254's reason for a channel that sshd's configuration forbids.
const ADMINISTRATIVELY_PROHIBITED = 1;

function isProhibited(error: unknown): boolean {
  return isRecord(error) && error.reason === ADMINISTRATIVELY_PROHIBITED;
}

/** The route into a private subnet. */
export interface SubnetRoute {
  readonly subnet: string;
  /** Without a gateway, only hosts with a public address can be reached. */
  readonly gateway: Login | undefined;
  /** Maps a host's private address to its public address. */
  readonly publicAddresses: Readonly<Record<string, string>>;
}

export interface SshOptions {
  readonly identity: Identity;
  readonly hostKeys: HostKeys;
  readonly jump?: Login | undefined;
  readonly sudoPassword?: string | undefined;
  readonly signal?: AbortSignal;
}

/** One connection to each host, opened at first use and again after it is lost. */
export class SshPool {
  route: SubnetRoute | undefined;
  private readonly clients = new Map<string, Promise<Client>>();

  constructor(readonly options: SshOptions) {}

  /** Runs a POSIX shell script as root, and resolves to its standard output. */
  async run(login: Login, script: RootScript, timeoutMs: number): Promise<string> {
    const { sudoPassword, signal } = this.options;
    signal?.throwIfAborted();
    const account = { user: login.user, sudoPassword };
    const client = await this.clientFor(login);
    const opened = new Promise<ClientChannel>((resolve, reject) => {
      client.exec(commandFor(account), (error, channel) => (error ? reject(error) : resolve(channel)));
    });
    const finished = opened.then((channel) => sendScript(channel, account, script));
    try {
      return await within(timeoutMs, signal, finished);
    } finally {
      opened.then((channel) => channel.close()).catch(() => undefined);
    }
  }

  /** Connects as the runner's other programs would have to: directly, or through a jump host. */
  async dial({ address, port }: Endpoint): Promise<Duplex> {
    const { route, options } = this;
    const { jump, signal } = options;
    const target = { address: route?.publicAddresses[address] ?? address, port };
    if (route && contains(route.subnet, target.address)) {
      const { gateway } = route;
      // A direct connection could reach another machine, which has the same address on the runner's own network.
      if (!gateway) throw new Error(`there is no way to ${address} at present`);
      return this.dialVia(gateway, () => this.dial(gateway), target);
    }
    return jump ? this.dialVia(jump, () => dialDirectly(jump, signal), target) : dialDirectly(target, signal);
  }

  /** Whether any machine is at the address, even one that refuses the connection. */
  async probePort(target: Endpoint): Promise<boolean> {
    const opened = this.dial(target).then((socket) => socket.destroy());
    return within(PROBE_TIMEOUT_MS, this.options.signal, opened).then(
      () => true,
      (error: unknown) => !(error instanceof LockedOut) && /ECONNREFUSED|connection refused/i.test(messageOf(error)),
    );
  }

  /** Connects from the host itself, which avoids firewalls. Dials directly if the host's sshd forbids forwarding. */
  async dialFrom(login: Login, target: Endpoint): Promise<Duplex> {
    try {
      // This ignores the run's signal, since a cancelled run still has to release its Lease.
      return await dialThrough(await this.clientFor(login), target);
    } catch (error) {
      if (isProhibited(error)) return this.dial(target);
      throw error;
    }
  }

  close(): void {
    for (const opening of this.clients.values()) {
      opening.then((client) => client.end().destroy()).catch(() => undefined);
    }
    this.clients.clear();
  }

  private async dialVia(jump: Login, reachJump: () => Promise<Duplex>, target: Endpoint): Promise<Duplex> {
    // The nodes behind a broken jump host must not be taken for powered off.
    const unusable = (why: string, cause: unknown): LockedOut =>
      new LockedOut(`the jump host ${hostPort(jump)} cannot be used: ${why}`, { cause });
    const client = await this.connected(jump, reachJump).catch((error: unknown) => {
      throw unusable(messageOf(error), error);
    });
    return dialThrough(client, target, this.options.signal).catch((error: unknown) => {
      if (!isProhibited(error)) throw error;
      throw unusable(
        `it forbids forwarding to ${hostPort(target)}. Check its AllowTcpForwarding and PermitOpen.`,
        error,
      );
    });
  }

  private clientFor(login: Login): Promise<Client> {
    return this.connected(login, () => this.dial(login));
  }

  private connected(login: Login, dial: () => Promise<Duplex>): Promise<Client> {
    const name = `${login.user}@${hostPort(login)}`;
    const existing = this.clients.get(name);
    if (existing) return existing;

    const opening = dial().then((socket) => logIn(socket, login, this.options));
    const forget = (): void => {
      if (this.clients.get(name) === opening) this.clients.delete(name);
    };
    opening.then((client) => client.on('end', forget).on('close', forget).on('error', forget), forget);
    this.clients.set(name, opening);
    return opening;
  }
}
