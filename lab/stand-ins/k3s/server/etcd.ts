import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, renameSync, rmSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { loopback } from '../settings/cluster.ts';
import type { Supervisor } from '../settings/token.ts';
import { read, readOrCreate, write } from '../system/files.ts';
import { hostAndPort, hostOf } from '../system/https.ts';
import { log } from '../system/log.ts';
import { exit, runtimeFolder, startComponent } from '../system/processes.ts';
import { retry } from '../system/retry.ts';
import { EtcdClient, localEndpoint, type Member } from './etcd-client.ts';
import type { Server } from './server.ts';

type Config = Record<string, unknown>;

const etcdFolder = (serverFolder: string): string => `${serverFolder}/db/etcd`;
const url = (host: string, port: number): string => `https://${hostAndPort(host, port)}`;
const peerUrl = ({ addresses }: Server): string => url(addresses[0], 2380);

export const holdsEtcdData = (serverFolder: string): boolean => existsSync(`${etcdFolder(serverFolder)}/member/wal`);

export function memberName({ folder, name }: Server): string {
  return readOrCreate(`${etcdFolder(folder)}/name`, () => `${name}-${randomBytes(4).toString('hex')}`);
}

export function setAsideRemovedMember(serverFolder: string): void {
  const folder = etcdFolder(serverFolder);
  if (!existsSync(`${folder}/tombstone`)) return;
  log('info', 'tombstone file has been detected, removing data dir to rejoin the cluster');
  renameSync(folder, `${folder}-old-${Math.floor(Date.now() / 1000)}`);
}

function transportSecurity({ folder }: Server, pair: string, authority: string): Config {
  return {
    'cert-file': `${folder}/tls/etcd/${pair}.crt`,
    'key-file': `${folder}/tls/etcd/${pair}.key`,
    'client-cert-auth': true,
    'trusted-ca-file': `${folder}/tls/etcd/${authority}.crt`,
  };
}

// Through a file, as k3s does, so that `etcd-arg` means the same.
function launch(server: Server, folder: string, config: Config): void {
  const complete = {
    'data-dir': folder,
    'client-transport-security': transportSecurity(server, 'server-client', 'server-ca'),
    'peer-transport-security': transportSecurity(server, 'peer-server-client', 'peer-ca'),
    'experimental-watch-progress-notify-interval': 5e9,
    ...config,
  };
  write(`${folder}/config`, stringify(complete));
  chmodSync(folder, 0o700);
  startComponent(`${runtimeFolder}/bin/etcd`, [`--config-file=${folder}/config`], {
    onLine: (line) => {
      if (!line.includes('data-dir used by this member must be removed')) return;
      write(`${folder}/tombstone`, '');
      void exit(1, 'This node has been removed from the cluster - please restart k3s to rejoin the cluster');
    },
  });
}

function launchMember(server: Server, initial: Config): void {
  const { addresses, options } = server;
  const local = loopback(server.cluster);
  const metricsHosts = options.isOn('etcd-expose-metrics') ? [local, addresses[0]] : [local];
  const extras = options.list('etcd-arg').map((extra): [string, unknown] => {
    const [, name = '', value = 'true'] = /^-*([^=]*)(?:=(.*))?$/s.exec(extra) ?? [];
    return [name, parse(value)];
  });
  launch(server, etcdFolder(server.folder), {
    ...initial,
    name: memberName(server),
    'advertise-client-urls': url(addresses[0], 2379),
    'listen-client-urls': `${url(local, 2379)},${url(addresses[0], 2379)}`,
    'listen-client-http-urls': url(local, 2382),
    'listen-peer-urls': `${url(local, 2380)},${peerUrl(server)}`,
    'listen-metrics-urls': metricsHosts.map((host) => `http://${hostAndPort(host, 2381)}`).join(','),
    'election-timeout': 5000,
    'heartbeat-interval': 500,
    'snapshot-count': 10000,
    'experimental-initial-corrupt-check': true,
    ...Object.fromEntries(extras),
  });
}

/** Adds this server as a learner, unless an earlier attempt did, and returns the members that it will find. */
async function enrol(server: Server, supervisor: Supervisor): Promise<string> {
  const name = memberName(server);
  const isAtOurAddress = (member: Member): boolean => member.peerURLs.includes(peerUrl(server));
  const known = await retry('Waiting to retrieve etcd cluster member list', 1000, () =>
    supervisor<{ members: Member[] }>('/db/info'),
  );
  const voters = known.members.filter((member) => !member.isLearner && !isAtOurAddress(member));
  const etcd = new EtcdClient(
    server,
    voters.flatMap((member) => member.clientURLs ?? []),
  );

  return retry('Waiting for other members to finish joining etcd cluster', 500, async () => {
    const members = await etcd.members();
    if (members.some((member) => member.name !== name && member.name?.replace(/-[^-]*$/, '') === server.name)) {
      rmSync(`${etcdFolder(server.folder)}/name`, { force: true });
      await exit(1, 'etcd cluster join failed: duplicate node name found, please use a unique name for this node');
    }
    const others = members.filter((member) => !isAtOurAddress(member) || (member.name ?? name) !== name);
    if (others.length === members.length) {
      log('info', `Adding member ${name}=${peerUrl(server)} to etcd cluster`);
      await etcd
        .call('member', 'add', name, '--learner', `--peer-urls=${peerUrl(server)}`)
        .catch(async (error: unknown) => {
          const { message } = error as Error;
          if (!/too many learner|unhealthy cluster|deadline/.test(message)) {
            await exit(1, `etcd cluster join failed: ${message}`);
          }
          throw error;
        });
    }
    const entries = others.map((member) => `${member.name ?? ''}=${member.peerURLs[0] ?? ''}`);
    return [...entries, `${name}=${peerUrl(server)}`].join(',');
  });
}

/** In k3s the leader promotes learners; here a learner asks for it, which is quicker. */
async function becomeVoter(server: Server, initialCluster: string): Promise<void> {
  const peers = initialCluster.split(',').map((entry) => url(hostOf(entry.replace(/^[^=]*=/, '')), 2379));
  const others = new EtcdClient(
    server,
    peers.filter((peer) => hostOf(peer) !== hostOf(peerUrl(server))),
  );
  const local = new EtcdClient(server);
  await retry('Failed to test etcd connection', 200, async () => {
    const status = await local.call('endpoint', 'status', '--write-out=fields');
    if (status.includes('"IsLearner" : true')) {
      await others.call('member', 'promote', BigInt(/"MemberID" : (\d+)/.exec(status)?.[1] ?? 0).toString(16));
    }
    // A linearizable read: it needs a quorum.
    await local.call('get', 'health');
    // A server whose address has changed never gets past this, as in k3s.
    const expected = `${memberName(server)}=${peerUrl(server)}`;
    const found = (await local.members()).map((member) => `${member.name ?? ''}=${member.peerURLs.join(',')}`);
    if (!found.includes(expected)) {
      throw new Error(
        `this server is not a member of the etcd cluster. Found [${found.join(' ')}], expect: ${expected}`,
      );
    }
  });
}

/** Resumes, joins or founds, in that order of preference, and returns once this member votes in a quorum. */
export async function startEtcd(server: Server, supervisor: Supervisor | undefined): Promise<void> {
  let cluster = `${memberName(server)}=${peerUrl(server)}`;
  let state = 'new';
  const configFile = `${etcdFolder(server.folder)}/config`;
  if (holdsEtcdData(server.folder)) {
    if (existsSync(configFile)) cluster = (parse(read(configFile)) as { 'initial-cluster': string })['initial-cluster'];
    state = 'existing';
  } else if (supervisor) {
    cluster = await enrol(server, supervisor);
    state = 'existing';
  }
  launchMember(server, {
    'initial-advertise-peer-urls': peerUrl(server),
    'initial-cluster': cluster,
    'initial-cluster-state': state,
  });
  await becomeVoter(server, cluster);
}

/** In place of SQLite: an etcd that nobody can join, away from etcd's folder and ports. */
export async function startLoneDatastore(server: Server): Promise<void> {
  const peer = url(loopback(server.cluster), 2400);
  write(`${server.folder}/db/state.db`, 'The stand-in keeps this data in state.db.d.\n');
  launch(server, `${server.folder}/db/state.db.d`, {
    name: 'kine',
    'listen-client-urls': localEndpoint(server),
    'advertise-client-urls': localEndpoint(server),
    'listen-peer-urls': peer,
    'initial-advertise-peer-urls': peer,
    'initial-cluster': `kine=${peer}`,
  });
  await retry('Waiting for the datastore', 200, () => new EtcdClient(server).call('get', 'health'));
}
