// The operations of a control plane on the etcd cluster as a whole.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/log.ts';
import type { Machine } from '../machine/machine.ts';
import { clientUrl, EtcdClient, localEtcd, type Member } from './client.ts';

export const hexadecimal = (id: string): string => BigInt(id).toString(16).padStart(16, '0');

/** The first control plane whose member votes and has a quorum. */
export async function reachEtcd(machine: Machine): Promise<EtcdClient> {
  const attempts = machine.controlPlanes.map(async (address) => {
    const client = new EtcdClient(clientUrl(address));
    await client.requireQuorum();
    return client;
  });
  return Promise.any(attempts).catch((error: unknown) => {
    throw new Error(
      `error reaching etcd: ${((error as AggregateError).errors as unknown[]).map(messageOf).join('; ')}`,
    );
  });
}

/** Joins as a learner, and returns etcd's initial cluster. As in Talos, a member of the same name is removed first. */
export async function addLearner(machine: Machine, peerUrl: string): Promise<string> {
  const { hostname } = machine;
  const client = await reachEtcd(machine);
  let members = await client.members();
  for (const { ID } of members.filter(({ name }) => name === hostname)) await client.remove(ID);
  const isOwnLearner = ({ name, peerURLs }: Member): boolean => !name && peerURLs.includes(peerUrl);
  if (!members.some(isOwnLearner)) {
    ({ members } = await client.call<{ members: Member[] }>('cluster/member/add', {
      peerURLs: [peerUrl],
      isLearner: true,
    }));
  }
  return members
    .flatMap((member) =>
      member.peerURLs.map((url) => `${isOwnLearner(member) ? hostname : (member.name ?? '')}=${url}`),
    )
    .join(',');
}

/** etcd refuses changes for some seconds after a member has connected, and a member that removes itself may stop first. */
export async function removeOwnMember(machine: Machine, id: string): Promise<void> {
  const deadline = Date.now() + 300_000;
  for (;;) {
    const failure = await (await reachEtcd(machine)).remove(id).catch(messageOf);
    if (!failure || failure.includes('member not found')) return;
    if (!/unhealthy cluster|server stopped|socket hang up/.test(failure) || Date.now() > deadline) {
      throw new Error(failure);
    }
    await sleep(1000);
  }
}

export async function requireSafeUpgrade(machine: Machine): Promise<void> {
  const members = await (await reachEtcd(machine)).members();
  if (members.length === 2) {
    throw new Error('etcd member count(2) is insufficient to maintain quorum if upgrade commences');
  }
  for (const { ID, clientURLs: [url] = [] } of members) {
    const member = `etcd member ${hexadecimal(ID)}`;
    if (!url) throw new Error(`${member} is not started, all members must be running to perform an upgrade`);
    await new EtcdClient(url).requireQuorum().catch((error: unknown) => {
      throw new Error(
        `${member} is not healthy; all members must be healthy to perform an upgrade: ${messageOf(error)}`,
      );
    });
  }
}

/** Returns the new leader's name, or nothing if this member was not the leader. */
export async function forfeitLeadership(): Promise<string | undefined> {
  const { header, leader } = await localEtcd.status();
  const successor = (await localEtcd.members()).find(({ ID }) => ID !== header.member_id);
  if (!successor) throw new Error('cannot forfeit leadership, only one member');
  if (leader !== header.member_id) return undefined;
  await localEtcd.call('maintenance/transfer-leadership', { targetID: successor.ID });
  return successor.name;
}
