// The objects that Talos puts into a cluster.
import { parseAllDocuments } from 'yaml';
import { messageOf } from '../../shared/log.ts';
import { run, toFlags } from '../../shared/programs.ts';
import type { Config } from '../config/load.ts';
import { clusterUrl } from '../network/kube-prism.ts';
import { pki } from './credentials.ts';
import { asExtras, programOf, releases, releasesFolder } from './releases.ts';

type Manifests = Record<string, object[]>;

const rbac = 'rbac.authorization.k8s.io';
const inKubeSystem = (name: string): object => ({ name, namespace: 'kube-system' });
const group = (name: string): object => ({ kind: 'Group', name, apiGroup: rbac });

const binding = (name: string, role: string, ...subjects: object[]): object => ({
  apiVersion: `${rbac}/v1`,
  kind: 'ClusterRoleBinding',
  metadata: { name },
  roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: role },
  subjects,
});

function bootstrapToken(token: string): object {
  const [id = '', secret = ''] = token.split('.');
  const data = {
    'token-id': btoa(id),
    'token-secret': btoa(secret),
    'usage-bootstrap-authentication': btoa('true'),
    'auth-extra-groups': btoa('system:bootstrappers:nodes'),
  };
  const metadata = inKubeSystem(`bootstrap-token-${id}`);
  return { apiVersion: 'v1', kind: 'Secret', metadata, type: 'bootstrap.kubernetes.io/token', data };
}

/** The stand-in's pod network watches the Nodes with the kubelet's certificate. */
function flannel(): object[] {
  const rules = [{ apiGroups: [''], resources: ['nodes'], verbs: ['list', 'watch'] }];
  return [
    { apiVersion: `${rbac}/v1`, kind: 'ClusterRole', metadata: { name: 'flannel' }, rules },
    binding('flannel', 'flannel', group('system:nodes')),
  ];
}

/** The image is busybox, so the real kube-proxy and its iptables come from the host. */
function kubeProxy(config: Config): object[] {
  const { proxy, network } = config.cluster;
  const name = 'kube-proxy';
  const { hostname, port } = new URL(clusterUrl(config));
  const flags = {
    'cluster-cidr': network.podSubnets.join(','),
    'hostname-override': '$(NODE_NAME)',
    'proxy-mode': 'nftables',
    'conntrack-max-per-core': 0,
    'conntrack-tcp-timeout-close-wait': '0s',
    'conntrack-tcp-timeout-established': '0s',
    'oom-score-adj': 0,
  };
  const hostMounts = Object.entries({ usr: '/usr', lib: '/lib', lib64: '/lib64', releases: releasesFolder });
  const container = {
    name,
    image: proxy.image,
    command: [programOf(name, proxy.image), ...toFlags(flags, asExtras(proxy.extraArgs))],
    env: [
      { name: 'NODE_NAME', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } },
      { name: 'KUBERNETES_SERVICE_HOST', value: hostname },
      { name: 'KUBERNETES_SERVICE_PORT', value: port || '443' },
      { name: 'PATH', value: '/usr/sbin:/usr/bin' },
    ],
    securityContext: { privileged: true },
    volumeMounts: hostMounts.map(([volume, mountPath]) => ({ name: volume, mountPath, readOnly: true })),
  };
  const labels = { tier: 'node', 'k8s-app': name };
  const spec = {
    hostNetwork: true,
    serviceAccountName: name,
    tolerations: [{ operator: 'Exists' }],
    containers: [container],
    volumes: hostMounts.map(([volume, path]) => ({ name: volume, hostPath: { path } })),
  };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: inKubeSystem(name) },
    binding(name, 'system:node-proxier', { kind: 'ServiceAccount', ...inKubeSystem(name) }),
    {
      apiVersion: 'apps/v1',
      kind: 'DaemonSet',
      metadata: { ...inKubeSystem(name), labels },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    },
  ];
}

const objectsIn = (text: string): object[] =>
  parseAllDocuments(text).flatMap((document) => (document.toJS() as object | null) ?? []);

export function manifestsOf(config: Config): Manifests {
  const { token, network, proxy, inlineManifests } = config.cluster;
  const [bootstrappers, nodes] = [group('system:bootstrappers:nodes'), group('system:nodes')];
  const requests = 'system:certificates.k8s.io:certificatesigningrequests';
  return {
    '00-kubelet-bootstrapping-token': [bootstrapToken(token)],
    '01-csr-node-bootstrap': [
      binding('system-bootstrap-node-bootstrapper', 'system:node-bootstrapper', bootstrappers, nodes),
    ],
    '01-csr-approver-role-binding': [
      binding('system-bootstrap-approve-node-client-csr', `${requests}:nodeclient`, bootstrappers),
    ],
    '01-csr-renewal-role-binding': [binding('system-bootstrap-node-renewal', `${requests}:selfnodeclient`, nodes)],
    ...(network.cni.name === 'flannel' && { '05-flannel': flannel() }),
    ...(!proxy.disabled && { '10-kube-proxy': kubeProxy(config) }),
    ...Object.fromEntries(inlineManifests.map(({ name, contents }) => [`99-${name}`, objectsIn(contents)])),
  };
}

/** As in Talos 1.12, what is missing is created, and nothing is ever changed or removed. */
export async function createManifests(manifests: Manifests): Promise<void> {
  const list = { apiVersion: 'v1', kind: 'List', items: Object.values(manifests).flat() };
  const kubectl = `${releasesFolder}/${releases().at(-1) ?? ''}/kubectl`;
  const options = [`--kubeconfig=${pki}/admin.kubeconfig`, '--cache-dir=/run/talos/kubectl', '--validate=false'];
  await run([kubectl, ...options, 'create', '--field-manager=talos', '--filename=-'], JSON.stringify(list)).catch(
    (error: unknown) => {
      const problems = messageOf(error)
        .split('\n')
        .filter((line) => !/^Warning|\(AlreadyExists\)/.test(line));
      if (problems.length > 0) throw new Error(problems.join('\n'));
    },
  );
}
