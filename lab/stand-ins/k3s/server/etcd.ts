import { randomBytes } from 'node:crypto';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { parse } from 'yaml';
import { read, readOrCreate, unixTime } from '../../shared/files.ts';
import { hostAndPort, hostOf } from '../../shared/https.ts';
import { log } from '../../shared/log.ts';
import { retry, waitForPort } from '../../shared/retry.ts';
import { exit } from '../components.ts';
import { loopback } from '../settings/cluster.ts';
import type { Supervisor } from '../settings/token.ts';
import { EtcdClient, etcdctl, type Member } from './etcd-client.ts';
import { etcdUrl as url, launchEtcd, type EtcdConfig } from './etcd-process.ts';
import type { Server } from './server.ts';

export const etcdFolder = (serverFolder: string): string => `${serverFolder}/db/etcd`;
const peerUrl = ({ addresses }: Server): string => url(addresses[0], 2380);

export const holdsEtcdData = (serverFolder: string): boolean => existsSync(`${etcdFolder(serverFolder)}/member/wal`);

export function memberName({ folder, name }: Server): string {
  return readOrCreate(`${etcdFolder(folder)}/name`, () => `${name}-${randomBytes(4).toString('hex')}`);
}

export function setAsideRemovedMember(serverFolder: string): void {
  const folder = etcdFolder(serverFolder);
  if (!existsSync(`${folder}/tombstone`)) return;
  log('info', 'tombstone file has been detected, removing data dir to rejoin the cluster');
  renameSync(folder, `${folder}-backup-${unixTime()}`);
}

function launchMember(server: Server, overrides: EtcdConfig): void {
  const { addresses, options } = server;
  const local = loopback(server.cluster);
  const metricsHosts = options.isOn('etcd-expose-metrics') ? [local, addresses[0]] : [local];
  const extras = options.list('etcd-arg').map((extra): [string, unknown] => {
    const [, name = '', value = 'true'] = /^-*([^=]*)(?:=(.*))?$/s.exec(extra) ?? [];
    return [name, parse(value)];
  });
  launchEtcd(server, etcdFolder(server.folder), {
    'initial-advertise-peer-urls': peerUrl(server),
    name: memberName(server),
    'advertise-client-urls': url(addresses[0], 2379),
    'listen-client-urls': `${url(local, 2379)},${url(addresses[0], 2379)}`,
    'listen-client-http-urls': url(local, 2382),
    'listen-peer-urls': `${url(local, 2380)},${peerUrl(server)}`,
    'listen-metrics-urls': metricsHosts.map((host) => `http://${hostAndPort(host, 2381)}`).join(','),
    // k3s has 5000 and 500, which makes every election a wait of five to ten seconds.
    'election-timeout': 1500,
    'heartbeat-interval': 250,
    'snapshot-count': 10000,
    'experimental-initial-corrupt-check': true,
    ...overrides,
    ...Object.fromEntries(extras),
  });
}

/** Adds this server as a learner, unless an earlier attempt did, and returns the value for `initial-cluster`. */
async function addAsLearner(server: Server, supervisor: Supervisor): Promise<string> {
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
  await waitForPort('Waiting for etcd', loopback(server.cluster), 2379);
  await retry('Failed to test etcd connection', 200, async () => {
    const status = await local.call('endpoint', 'status', '--write-out=fields');
    if (status.includes('"IsLearner" : true')) {
      await others.call('member', 'promote', BigInt(/"MemberID" : (\d+)/.exec(status)?.[1] ?? 0).toString(16));
    }
    // This read is linearizable, so it needs a quorum.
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
    cluster = await addAsLearner(server, supervisor);
    state = 'existing';
  }
  launchMember(server, { 'initial-cluster': cluster, 'initial-cluster-state': state });
  await becomeVoter(server, cluster);
}

/** Makes the data folder of a cluster of one from a snapshot, whose hash etcd checks. */
export async function restoreMember(server: Server, snapshot: string, ...flags: string[]): Promise<void> {
  // The name is only a placeholder: a member publishes its own when it starts.
  const member = [`--name=restored`, `--initial-cluster=restored=${peerUrl(server)}`];
  const place = [`--data-dir=${etcdFolder(server.folder)}`, `--initial-advertise-peer-urls=${peerUrl(server)}`];
  await etcdctl(['snapshot', 'restore', snapshot, ...member, ...place, ...flags]);
}

/** Drops every other member and takes this server's present address. Meanwhile no other host can connect. */
export async function startAsOnlyMember(server: Server): Promise<void> {
  const local = loopback(server.cluster);
  log('info', 'Starting etcd for new cluster, cluster-reset=true');
  launchMember(server, {
    'force-new-cluster': true,
    'initial-cluster': `${memberName(server)}=${peerUrl(server)}`,
    'advertise-client-urls': url(local, 2379),
    'listen-client-urls': url(local, 2379),
    'listen-peer-urls': url(local, 2380),
    'election-timeout': 100,
    'heartbeat-interval': 20,
  });
  const etcd = new EtcdClient(server);
  await waitForPort('Waiting for etcd', local, 2379);
  await retry('Failed to test etcd connection', 200, async () => {
    const [member, ...others] = await etcd.members();
    if (member?.name !== memberName(server) || others.length > 0) throw new Error('the members are not reset yet');
    await etcd.call('member', 'update', member.ID, `--peer-urls=${peerUrl(server)}`);
  });
}
