// Access to a control plane's API server and etcd. etcd is reached through Talos's API, and needs no open port.
import { checkedSnapshot, type Etcd } from '../../cluster/api/etcd.ts';
import { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { ControlPlaneAccess } from '../../cluster/distribution.ts';
import { adminIn } from '../../cluster/kubeconfig.ts';
import { API_PORT } from '../../cluster/spec.ts';
import { addressIn } from '../../system/address.ts';
import type { Run } from '../../system/run.ts';
import { dialDirectly } from '../../system/ssh/connect.ts';
import { builtInsOf } from './built-ins.ts';
import { parseDocuments, recordsIn, textAt, valueAt } from './config-documents.ts';
import type { NodeApi } from './node-api.ts';
import { authorityHash } from './secrets.ts';

const VIP_ADVICE =
  'Talos serves it itself: see which node holds it with `talosctl get addresses`, and why none does with `talosctl logs controller-runtime`.';

export async function accessThrough(node: NodeApi, run: Run): Promise<ControlPlaneAccess> {
  const text = await node.text(['kubeconfig', '-', '--merge=false']);
  const admin = adminIn(text);
  const clusters = recordsIn(valueAt(parseDocuments(text), 'Config', 'clusters'));
  const ca = textAt(clusters, 'cluster', 'certificate-authority-data');
  if (!admin || !ca) throw new Error('Talos gave no kubeconfig');
  run.redactor.add(admin.key);

  const credentials = { ...admin, ca: atob(ca) };
  const dial: ControlPlaneAccess['dial'] = () => dialDirectly({ address: node.address, port: API_PORT });
  const api = new KubernetesApi({ host: node.address, credentials, dial }, run.signal);
  return {
    api,
    credentials,
    dial,
    authority: authorityHash(ca),
    etcd: etcdOf(node, run),
    builtIns: builtInsOf(node, api),
    vipAdvice: VIP_ADVICE,
  };
}

function etcdOf(node: NodeApi, run: Run): Etcd {
  return {
    async status() {
      const [status] = await node.query('EtcdStatus');
      if (!status) throw new Error('etcd answered nothing');
      const { memberId, protocolVersion: etcdVersion, leader, isLearner } = status;
      // Talos does not report the cluster's ID. A split cluster still shows in the member lists.
      return { etcdClusterId: 'unknown', memberId, etcdVersion, voting: leader !== '0' && !isLearner };
    },
    async members() {
      return (await node.query('EtcdMemberList', { queryLocal: true })).map((member) => ({
        id: member.id,
        node: member.hostname,
        address: addressIn(member.peerUrls[0] ?? '') ?? '',
        learner: member.isLearner,
      }));
    },
    alarms: () => node.query('EtcdAlarmList'),
    async remove({ id }) {
      await node.call(['etcd', 'remove-member', BigInt(id).toString(16).padStart(16, '0')]);
    },
    async snapshot() {
      const call = { writes: 'snapshot', timeoutMs: run.timeoutMs };
      return checkedSnapshot((await node.call(['etcd', 'snapshot', 'snapshot'], call)).output);
    },
  };
}
