import { spawn } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, statfsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { notImplemented } from '../../shared/log.ts';
import { run } from '../../shared/programs.ts';
import type { EventFilter } from '../machine/events.ts';
import type { Machine } from '../machine/machine.ts';
import { logFile } from '../machine/service.ts';
import type { Call, Handlers } from './server.ts';
import { encode, GrpcError } from './protobuf.ts';

interface LogFilter {
  namespace: string;
  id: string;
  follow: boolean;
  /** Negative for all. */
  tail: number;
}

interface Listing {
  root: string;
  recurse: boolean;
  types: number[];
  withAttributes: boolean;
}

async function* lastLines(file: string, count: number, follow: boolean, signal: AbortSignal): AsyncGenerator<object> {
  const options = [`--lines=${count < 0 ? '+1' : count}`, ...(follow ? ['--follow'] : [])];
  const tail = spawn('tail', [...options, file], { signal }).on('error', () => undefined);
  for await (const bytes of tail.stdout) yield { bytes: bytes as Buffer };
}

export const diskCalls = (machine: Machine): Handlers => ({
  Disks: () => ({
    disks: machine.hardware.disks.map((disk) => ({ ...disk, isSystemDisk: disk.path === machine.systemDisk })),
  }),
});

export const inspectionCalls = (machine: Machine): Handlers => ({
  Version: () => ({
    build: { tag: machine.image.version, os: 'linux', arch: 'amd64' },
    platform: { name: machine.image.platform, mode: machine.mode },
    features: { rbac: true },
  }),

  ServiceList: () => ({
    services: machine.listedServices.map(({ id, state, changes, healthy, healthError }) => ({
      id,
      state,
      history: { changes },
      health: { unknown: healthy === undefined, healthy, message: healthError },
    })),
  }),

  async *Events(filter: EventFilter & { afterId: string }, { signal }: Call) {
    if (filter.afterId) throw notImplemented('reading events after an ID');
    const events = machine.events.watch(filter, signal);
    // talosctl waits for an empty event before it acts.
    yield {};
    for await (const { type, content, id, actor } of events) {
      yield { id, actor, payload: { typeUrl: `talos/runtime/machine.${type}`, value: encode(type, content) } };
    }
  },

  Logs({ namespace, id, follow, tail }: LogFilter, { signal }: Call) {
    if (namespace !== 'system') throw notImplemented("reading a pod's log");
    const service = machine.listedServices.find((candidate) => candidate.id === id);
    const file = logFile(['apid', 'trustd', 'controller-runtime'].includes(id) ? 'machined' : id);
    if (!(service ?? id === 'controller-runtime') || !existsSync(file)) {
      throw new Error(`log "${id}" was not registered`);
    }
    return lastLines(file, tail, follow, signal);
  },

  Dmesg: ({ follow, onlyNew }: { follow: boolean; onlyNew: boolean }, { signal }: Call) =>
    lastLines(logFile('machined'), onlyNew ? 0 : -1, follow, signal),

  *Read({ path }: { path: string }) {
    if (!existsSync(path)) throw new GrpcError('NOT_FOUND', `stat ${path}: no such file or directory`);
    if (!statSync(path).isFile()) throw new Error('path must be a regular file');
    yield { bytes: readFileSync(path) };
  },

  *ListFiles({ root, recurse, types, withAttributes }: Listing) {
    if (recurse || types.length > 0 || withAttributes) throw notImplemented('listing with options');
    if (!existsSync(root)) throw new Error(`lstat ${root}: no such file or directory`);
    const entry = (path: string, name: string): object => {
      const stats = lstatSync(path);
      return { path, name, size: stats.size, isFolder: stats.isDirectory() };
    };
    if (statSync(root).isDirectory()) yield* ['.', ...readdirSync(root)].map((name) => entry(join(root, name), name));
    else yield entry(root, basename(root));
  },

  // Lists only EPHEMERAL, which is the host's /var/lib. As in Talos, any mount that hangs blocks the call.
  async Mounts() {
    await run(['df', '--all']).catch(() => undefined);
    const { bsize, blocks, bavail } = statfsSync('/var/lib');
    const source = `${machine.systemDisk ?? ''}4`;
    return { mounts: [{ source, place: '/var', size: bsize * blocks, available: bsize * bavail }] };
  },
});
