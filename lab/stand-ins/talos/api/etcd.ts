import { randomUUID } from 'node:crypto';
import { createReadStream, rmSync } from 'node:fs';
import { write } from '../../shared/files.ts';
import { failsAs, messageOf } from '../../shared/log.ts';
import { localEtcd } from '../etcd/client.ts';
import { forfeitLeadership, reachEtcd } from '../etcd/cluster.ts';
import { recoverySnapshot, type Bootstrap, type EtcdMember } from '../etcd/member.ts';
import type { Machine } from '../machine/machine.ts';
import type { Handlers } from './server.ts';
import { GrpcError } from './protobuf.ts';

export function requireControlPlane(machine: Machine, what: string): void {
  if (!machine.isControlPlane) throw new GrpcError('UNIMPLEMENTED', `${what} is only available on control plane nodes`);
}

export const etcdCalls = (machine: Machine, etcd: EtcdMember): Handlers => ({
  /** As in Talos, only this node's disk is checked for an existing cluster. */
  Bootstrap(options: Bootstrap) {
    if (!machine.services.cri.healthy) throw new GrpcError('FAILED_PRECONDITION', 'bootstrap is not available yet');
    if (!machine.isControlPlane) {
      throw new GrpcError('FAILED_PRECONDITION', 'bootstrap can only be performed on a control plane node');
    }
    if (etcd.hasData) throw new GrpcError('ALREADY_EXISTS', 'etcd data directory is not empty');
    etcd.bootstrap(options);
    return {};
  },

  async EtcdMemberList({ local }: { local: boolean }) {
    requireControlPlane(machine, 'member list');
    const members = await (local ? localEtcd : await reachEtcd(machine)).members();
    return { members, names: members.map(({ name = '' }) => name) };
  },

  async EtcdStatus() {
    requireControlPlane(machine, 'etcd status');
    const status = await localEtcd.status().catch(failsAs('failed to query etcd status'));
    const storageVersion = status.version.replace(/\d+$/, '0');
    return { status: { ...status, memberID: status.header.member_id, storageVersion } };
  },

  EtcdAlarmList() {
    requireControlPlane(machine, 'etcd alarm list');
    return localEtcd.call<object>('maintenance/alarm').catch(failsAs('failed to list etcd alarms'));
  },

  async *EtcdSnapshot() {
    requireControlPlane(machine, 'etcd snapshot');
    const file = `/var/lib/snapshot-${randomUUID()}`;
    try {
      await localEtcd.saveSnapshot(file).catch(failsAs('failed reading etcd snapshot'));
      for await (const bytes of createReadStream(file)) yield { bytes: bytes as Buffer };
    } finally {
      rmSync(file, { force: true });
    }
  },

  EtcdRecover(chunks: { bytes: Buffer }[]) {
    requireControlPlane(machine, 'etcd recover');
    write(recoverySnapshot, Buffer.concat(chunks.map(({ bytes }) => bytes)));
    return {};
  },

  async EtcdLeaveCluster() {
    requireControlPlane(machine, 'etcd leave');
    await etcd.leave();
    return {};
  },

  async EtcdRemoveMemberByID({ ID }: { ID: string }) {
    requireControlPlane(machine, 'etcd remove member');
    await (await reachEtcd(machine)).remove(ID).catch((error: unknown) => {
      const message = messageOf(error);
      if (message.includes('member not found')) throw new GrpcError('NOT_FOUND', message);
      throw new Error(`failed to remove member: ${message}`);
    });
    return {};
  },

  async EtcdForfeitLeadership() {
    requireControlPlane(machine, 'etcd forfeit leadership');
    return { name: await forfeitLeadership().catch(failsAs('failed to forfeit leadership')) };
  },
});
