// The control plane's three programs, with the flags that Talos gives them.
import type { Config } from '../config/load.ts';
import { clientUrl, etcdAuthority, etcdIdentity } from '../etcd/client.ts';
import type { Machine } from '../machine/machine.ts';
import { pki } from './credentials.ts';

type Flags = Record<string, string | number | boolean | undefined>;

export interface Component {
  name: string;
  /** The resource that holds the program's settings. */
  resource: string;
  settings: (config: Config) => { enabled: boolean; image: string; extraArgs: Record<string, string> };
  port: (config: Config) => number;
  flags: (machine: Machine) => Flags;
}

const servingFlags = { 'tls-cert-file': `${pki}/apiserver.crt`, 'tls-private-key-file': `${pki}/apiserver.key` };

const controllerFlags = (name: string): Flags => ({
  kubeconfig: `${pki}/${name}.kubeconfig`,
  'authentication-kubeconfig': `${pki}/${name}.kubeconfig`,
  'authorization-kubeconfig': `${pki}/${name}.kubeconfig`,
  'bind-address': '127.0.0.1',
  // Without these, each start would generate a key.
  ...servingFlags,
});

const apiServer: Component = {
  name: 'kube-apiserver',
  resource: 'APIServerConfigs.kubernetes.talos.dev',
  settings: ({ cluster }) => ({ enabled: true, ...cluster.apiServer }),
  port: ({ cluster }) => cluster.controlPlane.localAPIServerPort,
  flags: ({ config: { cluster }, addresses }) => ({
    ...servingFlags,
    'advertise-address': addresses[0],
    'secure-port': cluster.controlPlane.localAPIServerPort,
    'permit-address-sharing': true,
    'allow-privileged': true,
    'anonymous-auth': false,
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'admission-control-config-file': `${pki}/admission.yaml`,
    'enable-bootstrap-token-auth': true,
    'encryption-provider-config': `${pki}/encryption.yaml`,
    'client-ca-file': `${pki}/ca.crt`,
    'etcd-servers': clientUrl('127.0.0.1'),
    'etcd-cafile': `${etcdAuthority}.crt`,
    'etcd-certfile': `${etcdIdentity}.crt`,
    'etcd-keyfile': `${etcdIdentity}.key`,
    'kubelet-client-certificate': `${pki}/kubelet-client.crt`,
    'kubelet-client-key': `${pki}/kubelet-client.key`,
    'kubelet-preferred-address-types': 'InternalIP,ExternalIP,Hostname',
    'proxy-client-cert-file': `${pki}/front-proxy.crt`,
    'proxy-client-key-file': `${pki}/front-proxy.key`,
    'requestheader-client-ca-file': `${pki}/aggregator-ca.crt`,
    'requestheader-allowed-names': 'front-proxy-client',
    'requestheader-username-headers': 'X-Remote-User',
    'requestheader-group-headers': 'X-Remote-Group',
    'requestheader-extra-headers-prefix': 'X-Remote-Extra-',
    // As in Talos, a new endpoint invalidates every service account's token.
    'api-audiences': cluster.controlPlane.endpoint,
    'service-account-issuer': cluster.controlPlane.endpoint,
    'service-account-key-file': `${pki}/service-account.pub`,
    'service-account-signing-key-file': `${pki}/service-account.key`,
    'service-cluster-ip-range': cluster.network.serviceSubnets.join(','),
    profiling: false,
  }),
};

const controllerManager: Component = {
  name: 'kube-controller-manager',
  resource: 'ControllerManagerConfigs.kubernetes.talos.dev',
  settings: ({ machine, cluster }) => ({
    enabled: !machine.controlPlane.controllerManager.disabled,
    ...cluster.controllerManager,
  }),
  port: () => 10257,
  flags: ({ config: { cluster } }) => ({
    ...controllerFlags('kube-controller-manager'),
    controllers: '*,tokencleaner',
    'allocate-node-cidrs': true,
    'configure-cloud-routes': false,
    'cluster-cidr': cluster.network.podSubnets.join(','),
    'service-cluster-ip-range': cluster.network.serviceSubnets.join(','),
    'cluster-signing-cert-file': `${pki}/ca.crt`,
    'cluster-signing-key-file': `${pki}/ca.key`,
    'root-ca-file': `${pki}/ca.crt`,
    'service-account-private-key-file': `${pki}/service-account.key`,
    'use-service-account-credentials': true,
    // The default rate makes the controllers take seconds to start.
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
  }),
};

const scheduler: Component = {
  name: 'kube-scheduler',
  resource: 'SchedulerConfigs.kubernetes.talos.dev',
  settings: ({ machine, cluster }) => ({ enabled: !machine.controlPlane.scheduler.disabled, ...cluster.scheduler }),
  port: () => 10259,
  flags: () => controllerFlags('kube-scheduler'),
};

export const components = [apiServer, controllerManager, scheduler];
