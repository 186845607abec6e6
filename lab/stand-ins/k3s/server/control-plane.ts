import { toFlags } from '../../shared/programs.ts';
import { startComponent } from '../components.ts';
import { localEndpoint } from './etcd-client.ts';
import { apiServerAddress, port, type Server } from './server.ts';

export function startApiServer(server: Server): void {
  const { folder, options, version } = server;
  const { critical } = server.cluster;
  const tls = `${folder}/tls`;
  const issuer = `https://kubernetes.default.svc.${critical['cluster-domain']}`;
  const flags = {
    version,
    'advertise-address': options.text('advertise-address') ?? server.addresses[0],
    'bind-address': apiServerAddress,
    'secure-port': port,
    'permit-port-sharing': true,
    'permit-address-sharing': true,
    'allow-privileged': true,
    'anonymous-auth': false,
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'client-ca-file': `${tls}/client-ca.crt`,
    'tls-cert-file': `${tls}/serving-kube-apiserver.crt`,
    'tls-private-key-file': `${tls}/serving-kube-apiserver.key`,
    'etcd-servers': localEndpoint(server),
    'etcd-cafile': `${tls}/etcd/server-ca.crt`,
    'etcd-certfile': `${tls}/etcd/client.crt`,
    'etcd-keyfile': `${tls}/etcd/client.key`,
    'kubelet-certificate-authority': `${tls}/server-ca.crt`,
    'kubelet-client-certificate': `${tls}/client-kube-apiserver.crt`,
    'kubelet-client-key': `${tls}/client-kube-apiserver.key`,
    'kubelet-preferred-address-types': 'InternalIP,ExternalIP,Hostname',
    'proxy-client-cert-file': `${tls}/client-auth-proxy.crt`,
    'proxy-client-key-file': `${tls}/client-auth-proxy.key`,
    'requestheader-client-ca-file': `${tls}/request-header-ca.crt`,
    'requestheader-allowed-names': 'system:auth-proxy',
    'requestheader-username-headers': 'X-Remote-User',
    'requestheader-group-headers': 'X-Remote-Group',
    'requestheader-extra-headers-prefix': 'X-Remote-Extra-',
    'api-audiences': `${issuer},k3s`,
    'service-account-issuer': issuer,
    'service-account-key-file': `${tls}/service.key`,
    'service-account-signing-key-file': `${tls}/service.current.key`,
    'service-cluster-ip-range': critical['service-cidr'].join(','),
    'service-node-port-range': options.text('service-node-port-range'),
    'encryption-provider-config': options.isOn('secrets-encryption')
      ? `${folder}/cred/encryption-config.json`
      : undefined,
    profiling: false,
  };
  startComponent(`${server.programs}/kube-apiserver`, toFlags(flags, options.list('kube-apiserver-arg')));
}

export function startControllers({ folder, options, programs, cluster }: Server): void {
  const tls = `${folder}/tls`;
  const common = (name: string): Record<string, string> => ({
    kubeconfig: `${folder}/cred/${name}.kubeconfig`,
    'authentication-kubeconfig': `${folder}/cred/${name}.kubeconfig`,
    'authorization-kubeconfig': `${folder}/cred/${name}.kubeconfig`,
    'bind-address': '127.0.0.1',
    // Without a certificate, each controller would generate a key at every start.
    'tls-cert-file': `${tls}/serving-kube-apiserver.crt`,
    'tls-private-key-file': `${tls}/serving-kube-apiserver.key`,
  });
  const manager = {
    ...common('controller'),
    'allocate-node-cidrs': true,
    'cluster-cidr': cluster.critical['cluster-cidr'].join(','),
    'service-cluster-ip-range': cluster.critical['service-cidr'].join(','),
    'cluster-signing-cert-file': `${tls}/client-ca.crt`,
    'cluster-signing-key-file': `${tls}/client-ca.key`,
    'root-ca-file': `${tls}/server-ca.crt`,
    'service-account-private-key-file': `${tls}/service.current.key`,
    'use-service-account-credentials': true,
    // The default rate makes the controllers take seconds to start.
    'kube-api-qps': 500,
    'kube-api-burst': 1000,
  };
  startComponent(`${programs}/kube-controller-manager`, toFlags(manager, options.list('kube-controller-manager-arg')));
  if (options.isOn('disable-scheduler')) return;
  startComponent(`${programs}/kube-scheduler`, toFlags(common('scheduler'), options.list('kube-scheduler-arg')));
}
