// A VIP belongs to the control plane whose lease holds its key in etcd. Without a quorum, no node holds it.
import { log } from '../../shared/log.ts';
import { run } from '../../shared/programs.ts';
import { localEtcd } from '../etcd/client.ts';
import type { Machine } from '../machine/machine.ts';

// Talos's lease lasts a minute.
const leaseSeconds = 10;

async function campaign(vip: string, lease: string): Promise<boolean> {
  const key = btoa(`talos:v1:vip:election:${vip}`);
  const { kvs = [] } = await localEtcd.call<{ kvs?: { lease: string }[] }>('kv/range', { key });
  if (kvs.length > 0) return kvs[0]?.lease === lease;
  const { succeeded = false } = await localEtcd.call<{ succeeded?: boolean }>('kv/txn', {
    compare: [{ key, target: 'CREATE', create_revision: 0 }],
    success: [{ request_put: { key, lease } }],
  });
  return succeeded;
}

export function startVips(machine: Machine): void {
  const device = machine.link.name;
  const held = new Set<string>();
  let lease: { ID: string; renewed: number } | undefined;

  async function resign(): Promise<void> {
    const ID = lease?.ID;
    const vips = [...held];
    lease = undefined;
    held.clear();
    // The network's controller may already have removed the address, and without a quorum the lease just runs out.
    await Promise.allSettled(vips.map((vip) => run(['ip', 'address', 'delete', `${vip}/32`, 'dev', device])));
    if (ID) await localEtcd.call('lease/revoke', { ID }).catch(() => undefined);
  }

  async function renew(): Promise<string> {
    const renewed = Date.now();
    const { ID } = lease ?? (await localEtcd.call<{ ID: string }>('lease/grant', { TTL: leaseSeconds }));
    const { result } = await localEtcd.call<{ result?: { TTL?: string } }>('lease/keepalive', { ID });
    if (!result?.TTL) throw new Error('the lease was not renewed');
    lease = { ID, renewed };
    return ID;
  }

  machine.shutdownHooks.push(resign);
  machine.control('VIP', 500, async () => {
    const { vips } = machine.network;
    const serves = machine.staticPods.get('kube-apiserver')?.isRunning && machine.services.etcd.isRunning;
    const expired = lease && Date.now() - lease.renewed > leaseSeconds * 1000;
    if (!serves || expired || [...held].some((vip) => !vips.includes(vip))) return resign();
    if (vips.length === 0 || (!lease && !machine.staticPods.get('kube-apiserver')?.healthy)) return;
    const id = await renew();
    for (const vip of vips.filter((candidate) => !held.has(candidate))) {
      if (!(await campaign(vip, id)) || machine.halted) continue;
      held.add(vip);
      await run(['ip', 'address', 'replace', `${vip}/32`, 'dev', device]);
      log('info', `enabled shared IP ${vip}`);
      await run(['arping', '-U', '-c1', '-I', device, vip]);
    }
  });
}
