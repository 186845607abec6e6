// A control plane's API server and etcd. etcd is reached through Talos's API, which needs no port of its own.
import { z } from 'zod';
import { checkedSnapshot, type Etcd } from '../../cluster/api/etcd.ts';
import { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ControlPlaneAccess } from '../../cluster/distribution.ts';
import { adminIn } from '../../cluster/kubeconfig.ts';
import { API_PORT } from '../../cluster/spec.ts';
import { addressIn } from '../../system/address.ts';
import { structured } from '../../system/fields.ts';
import type { Run } from '../../system/run.ts';
import { dialDirectly } from '../../system/ssh/connect.ts';
import { builtInsOf } from './built-ins.ts';
import { authorityHash } from './secrets.ts';
import type { NodeApi } from './talosctl.ts';
import { VIP_ADVICE } from './vip.ts';

const kubeconfig = z.object({
  clusters: z.tuple([z.object({ cluster: z.object({ 'certificate-authority-data': z.base64() }) })]),
});

const decimal = (hexadecimal = '0'): string => String(BigInt(`0x${hexadecimal}`));

export async function accessThrough(node: NodeApi, run: Run): Promise<ControlPlaneAccess> {
  const text = await node.text(['kubeconfig', '-', '--merge=false']);
  const [admin, ca] = [
    adminIn(text),
    kubeconfig.safeParse(structured(text)).data?.clusters[0].cluster['certificate-authority-data'],
  ];
  if (!admin || !ca) throw new Error('Talos gave no kubeconfig');
  run.redactor.add(admin.key);

  const credentials = { ...admin, ca: atob(ca) };
  const dial: ControlPlaneAccess['dial'] = () => dialDirectly({ address: node.address, port: API_PORT });
  const api = new KubernetesApi({ host: node.address, credentials, dial });
  return {
    api,
    credentials,
    dial,
    authority: authorityHash(ca),
    etcd: etcdBehind(node, run),
    builtIns: builtInsOf(node, api),
    vipAdvice: VIP_ADVICE,
  };
}

function etcdBehind(node: NodeApi, run: Run): Etcd {
  return {
    async status() {
      const [row] = await node.table(['etcd', 'status']);
      if (!row) throw new Error('etcd answered nothing');
      return {
        // Talos does not tell it. Two sides of a cluster still show by their members.
        etcdClusterId: 'unknown',
        memberId: decimal(row.MEMBER),
        etcdVersion: row.PROTOCOL ?? '',
        voting: decimal(row.LEADER) !== '0' && row.LEARNER !== 'true',
      };
    },
    async members() {
      return (await node.table(['etcd', 'members'])).map((row) => ({
        id: decimal(row.ID),
        node: row.HOSTNAME ?? '',
        address: addressIn(row['PEER URLS']?.split(',')[0] ?? '') ?? '',
        learner: row.LEARNER === 'true',
      }));
    },
    async alarms() {
      return (await node.table(['etcd', 'alarm', 'list'])).map((row) => ({
        memberId: decimal(row.MEMBER),
        alarm: row.ALARM ?? '',
      }));
    },
    async remove({ id }) {
      await node.call(['etcd', 'remove-member', BigInt(id).toString(16).padStart(16, '0')]);
    },
    async snapshot() {
      const { output } = await node.call(['etcd', 'snapshot', 'snapshot'], {
        writes: 'snapshot',
        timeoutMs: run.timeoutMs,
      });
      return checkedSnapshot(output);
    },
  };
}
