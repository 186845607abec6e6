import { stringify } from 'yaml';
import { write } from '../../shared/files.ts';
import { toFlags } from '../../shared/programs.ts';
import { waitForPort } from '../../shared/retry.ts';
import { startComponent } from '../components.ts';
import type { Cluster } from '../settings/cluster.ts';
import type { Machine } from '../settings/machine.ts';
import { containerdSocket } from './containerd.ts';

export async function startKubelet(machine: Machine, { critical }: Cluster): Promise<void> {
  const { options, name } = machine;
  const ownCloud = !critical['disable-cloud-controller'];
  const folder = `${machine.dataFolder}/agent`;
  const configFile = `${folder}/etc/kubelet.conf.d/00-k3s-defaults.conf`;
  const config = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: machine.addresses[0].includes(':') ? '::' : '0.0.0.0',
    authentication: { x509: { clientCAFile: `${folder}/client-ca.crt` } },
    tlsCertFile: `${folder}/serving-kubelet.crt`,
    tlsPrivateKeyFile: `${folder}/serving-kubelet.key`,
    containerRuntimeEndpoint: `unix://${containerdSocket}`,
    clusterDNS: critical['cluster-dns'],
    clusterDomain: critical['cluster-domain'],
    providerID: ownCloud ? `k3s://${name}` : undefined,
    protectKernelDefaults: options.isOn('protect-kernel-defaults'),
    resolvConf: options.text('resolv-conf') ?? '',
    failSwapOn: false,
    // A new node often misses the first renewal of its Lease, and by default the next comes ten seconds later.
    nodeLeaseDurationSeconds: 8,
    // By default a Node is Ready up to ten seconds after it has its pod network.
    nodeStatusUpdateFrequency: '3s',
    nodeStatusReportFrequency: '5m',
    // The remaining settings are for a host that is a container, shares its disk and cannot pull an image again.
    cgroupDriver: 'cgroupfs',
    oomScoreAdj: 0,
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'nodefs.available': '100Mi', 'imagefs.available': '100Mi' },
  };
  write(configFile, stringify(config));
  const flags = {
    version: machine.version,
    config: configFile,
    kubeconfig: `${folder}/kubelet.kubeconfig`,
    'hostname-override': name,
    // With an external cloud controller and two addresses, k3s passes no node-ip.
    'node-ip': ownCloud || machine.addresses.length === 1 ? machine.addresses.join(',') : undefined,
    // The kubelet itself uses both only when it creates the Node.
    'node-labels': options.list('node-label').join(',') || undefined,
    'register-with-taints': options.list('node-taint').join(',') || undefined,
  };
  // k3s's own cloud controller would remove the taint that this argument causes.
  const extra = options.list('kubelet-arg').filter((arg) => !(ownCloud && /^-*cloud-provider=external$/.test(arg)));
  startComponent(`${machine.programs}/kubelet`, toFlags(flags, extra));
  await waitForPort('Waiting for the kubelet', '127.0.0.1', 10248);
}

export function startKubeProxy({ dataFolder, name, programs, options }: Machine, { critical }: Cluster): void {
  const flags = {
    kubeconfig: `${dataFolder}/agent/kubeproxy.kubeconfig`,
    'hostname-override': name,
    'cluster-cidr': critical['cluster-cidr'].join(','),
    'proxy-mode': 'iptables',
    'healthz-bind-address': '127.0.0.1',
    'conntrack-max-per-core': 0,
    'conntrack-tcp-timeout-close-wait': '0s',
    'conntrack-tcp-timeout-established': '0s',
    'oom-score-adj': 0,
  };
  startComponent(`${programs}/kube-proxy`, toFlags(flags, options.list('kube-proxy-arg')));
}
