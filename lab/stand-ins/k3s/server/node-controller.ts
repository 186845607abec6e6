// Ties Nodes to etcd members and node passwords. Every server runs this, so each step may happen twice.
import semver from 'semver';
import { hostOf } from '../../shared/https.ts';
import type { Kubernetes, KubernetesNode } from '../../shared/kubernetes.ts';
import { log } from '../../shared/log.ts';
import { repeat } from '../../shared/retry.ts';
import { EtcdClient } from './etcd-client.ts';
import { memberName } from './etcd.ts';
import { forgetPassword } from './node-admission.ts';
import type { Server } from './server.ts';

const finalizer = 'wrangler.cattle.io/node';
const nameKey = 'etcd.k3s.cattle.io/node-name';
const addressKey = 'etcd.k3s.cattle.io/node-address';
const removeKey = 'etcd.k3s.cattle.io/remove';
const removedKey = 'etcd.k3s.cattle.io/removed-node-name';
const roleLabel = (role: string): string => `node-role.kubernetes.io/${role}`;

const lacks = (present: Record<string, string>, wanted: Record<string, string>): boolean =>
  Object.entries(wanted).some(([key, value]) => present[key] !== value);

/** What a server's own Node is missing, if anything. */
function ownMetadata(
  server: Server,
  { labels = {}, annotations = {} }: KubernetesNode['metadata'],
): object | undefined {
  const member = server.datastore === 'etcd' ? memberName(server) : undefined;
  if (member && annotations[removedKey] === member) return undefined;
  const roles = [
    'control-plane',
    ...(member ? ['etcd'] : []),
    ...(semver.minor(server.version) < 34 ? ['master'] : []),
  ];
  const wanted = {
    labels: Object.fromEntries(roles.map((role) => [roleLabel(role), 'true'])),
    annotations: Object.fromEntries(
      member
        ? [
            [nameKey, member],
            [addressKey, server.addresses[0]],
          ]
        : [],
    ),
  };
  return lacks(labels, wanted.labels) || lacks(annotations, wanted.annotations) ? wanted : undefined;
}

async function removeMember(
  server: Server,
  { labels = {}, annotations = {} }: KubernetesNode['metadata'],
): Promise<void> {
  const name = annotations[nameKey];
  if (!name || !labels[roleLabel('etcd')]) return;
  const etcd = new EtcdClient(server);
  const member = (await etcd.members()).find(
    (candidate) => candidate.name === name && candidate.peerURLs.some((url) => hostOf(url) === annotations[addressKey]),
  );
  if (!member) return;
  log('info', `Removing name=${name} id=${member.ID} from etcd`);
  await etcd.call('member', 'remove', member.ID);
}

async function reconcile(server: Server, api: Kubernetes, { metadata }: KubernetesNode): Promise<void> {
  const { name, resourceVersion, finalizers = [], annotations = {} } = metadata;
  const patch = (change: object): Promise<void> => api.patchNode(name, { ...change, resourceVersion });
  const missing = name === server.name && ownMetadata(server, metadata);

  if (metadata.deletionTimestamp) {
    if (!finalizers.includes(finalizer)) return;
    await removeMember(server, metadata);
    await forgetPassword(api, name);
    await patch({ finalizers: finalizers.filter((other) => other !== finalizer) });
  } else if (!finalizers.includes(finalizer)) {
    await patch({ finalizers: [...finalizers, finalizer] });
  } else if (missing) {
    await patch(missing);
  } else if (annotations[removeKey]?.toLowerCase() === 'true' && annotations[nameKey]) {
    if (annotations[removedKey]) {
      // The node has joined again under a new member name.
      await patch({ annotations: { [removeKey]: null, [removedKey]: null } });
    } else {
      await removeMember(server, metadata);
      await patch({ annotations: { [removedKey]: annotations[nameKey], [nameKey]: null, [addressKey]: null } });
    }
  }
}

export function startNodeController(server: Server, api: Kubernetes, nodes: Map<string, KubernetesNode>): void {
  repeat('Reconciling nodes', 300, async () => {
    const results = await Promise.allSettled([...nodes.values()].map((node) => reconcile(server, api, node)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) throw failure.reason;
  });
}
