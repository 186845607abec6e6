import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { read, write } from '../../shared/files.ts';
import { hostOf } from '../../shared/https.ts';
import { log } from '../../shared/log.ts';
import { repeat, retry } from '../../shared/retry.ts';
import type { Machine } from '../settings/machine.ts';
import type { Supervisor } from '../settings/token.ts';

interface Saved {
  ServerURL: string;
  ServerAddresses: string[];
}

/** An agent's local load balancer. It uses one server until that server fails. `server` only seeds the list. */
export class Balancer {
  readonly #file: string;
  readonly #seed: string;
  readonly #port: number;
  readonly #isIPv6: boolean;
  readonly #connections = new Map<Socket, string>();
  #servers: string[] = [];
  #preferred: string | undefined;

  constructor({ addresses, dataFolder, options }: Machine, seed: string) {
    if (!seed.startsWith('https://')) throw new Error(`only https:// URLs are supported, invalid scheme: ${seed}`);
    this.#file = `${dataFolder}/agent/etc/k3s-agent-load-balancer.json`;
    this.#seed = seed;
    this.#port = Number(options.text('lb-server-port') ?? 6444);
    this.#isIPv6 = addresses[0].includes(':');
    const saved = existsSync(this.#file) ? (JSON.parse(read(this.#file)) as Saved) : undefined;
    if (saved?.ServerURL === seed) this.#servers = saved.ServerAddresses;
  }

  async listen(): Promise<string> {
    const listener = createServer({ noDelay: true }, (client) => void this.#forward(client));
    await once(listener.listen(this.#port, this.#isIPv6 ? '::1' : '127.0.0.1'), 'listening');
    return `https://${this.#isIPv6 ? '[::1]' : '127.0.0.1'}:${this.#port}`;
  }

  /** Refreshes the list of servers. The request is also the health check of the server in use. */
  async follow(supervisor: Supervisor): Promise<void> {
    const refresh = async (): Promise<void> => {
      const asked = this.#preferred;
      try {
        this.#update(await supervisor<string[]>('/v1-k3s/apiservers'));
      } catch (error) {
        this.#abandon(asked);
        throw error;
      }
    };
    await retry('Failed to get apiservers', 1000, refresh);
    repeat('Failed to get apiservers', 3000, refresh);
  }

  #update(servers: string[]): void {
    if (servers.length === 0 || servers.toSorted().join() === this.#servers.toSorted().join()) return;
    log('info', `Updated load balancer k3s-agent-load-balancer server addresses -> [${servers.join(' ')}]`);
    this.#servers = servers;
    write(this.#file, JSON.stringify({ ServerURL: this.#seed, ServerAddresses: servers } satisfies Saved, null, 2));
    if (!servers.includes(this.#preferred ?? '')) this.#preferred = servers[randomInt(servers.length)];
  }

  #abandon(server: string | undefined): void {
    for (const [connection, target] of this.#connections) if (target === server) connection.destroy();
    if (this.#preferred === server) {
      this.#preferred = this.#servers[(this.#servers.indexOf(server ?? '') + 1) % this.#servers.length];
    }
  }

  async #forward(client: Socket): Promise<void> {
    client.on('error', () => client.destroy());
    for (const server of new Set([this.#preferred ?? [], this.#servers, new URL(this.#seed).host].flat())) {
      const url = `https://${server}`;
      const upstream = connect({ host: hostOf(url), port: Number(new URL(url).port || 443), noDelay: true });
      try {
        await once(upstream, 'connect', { signal: AbortSignal.timeout(2000) });
      } catch {
        upstream.destroy();
        this.#abandon(server);
        continue;
      }
      this.#preferred = server;
      this.#connections.set(upstream, server);
      pipeline(client, upstream, client, () => this.#connections.delete(upstream));
      return;
    }
    client.destroy();
  }
}
