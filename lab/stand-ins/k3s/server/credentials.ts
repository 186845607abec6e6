// The contents of server/tls and server/cred, the token files and the administrator's kubeconfig.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { ensureAuthority, ensureLeaf, type Leaf } from '../../shared/certificates.ts';
import { read, readOrCreate, relink, write } from '../../shared/files.ts';
import { hostAndPort } from '../../shared/https.ts';
import { kubeconfig } from '../../shared/kubernetes.ts';
import { addressInRange, loopback } from '../settings/cluster.ts';
import { formatToken } from '../settings/token.ts';
import type { Tokens } from './bootstrap.ts';
import { apiServerAddress, directAccess, port, type Server } from './server.ts';

const authorities = {
  'server-ca': 'k3s-server-ca',
  'client-ca': 'k3s-client-ca',
  'request-header-ca': 'k3s-request-header-ca',
  'etcd/server-ca': 'etcd-server-ca',
  'etcd/peer-ca': 'etcd-peer-ca',
};

/** The file `server/token` is never read. Without a token or `cred/passwd`, a new password overwrites it. */
export function choosePasswords(folder: string, { token, agentToken }: Tokens): Server['passwords'] {
  const file = `${folder}/cred/passwd`;
  const saved = existsSync(file) ? /^(.*),server,server,/m.exec(read(file))?.[1] : undefined;
  const server = token?.password ?? saved ?? randomBytes(16).toString('hex');
  return { server, node: agentToken?.password ?? server };
}

function leaves({ name, addresses, options, cluster }: Server): Record<string, Leaf> {
  const local = ['localhost', '127.0.0.1', '::1', name, hostname(), ...addresses];
  const names = [...local, ...options.items('advertise-address'), ...options.items('tls-san')];
  const service = ['', '.default', '.default.svc', `.default.svc.${cluster.critical['cluster-domain']}`];
  const apiNames = [
    ...names,
    ...service.map((suffix) => `kubernetes${suffix}`),
    ...cluster.critical['service-cidr'].map((range) => addressInRange(range, 1)),
    apiServerAddress,
  ];
  const client = (subject: string, authority = 'client-ca'): Leaf => ({ authority, subject, usage: 'clientAuth' });
  const both = 'serverAuth,clientAuth';
  return {
    'client-admin': client('/O=system:masters/CN=system:admin'),
    'client-supervisor': client('/O=system:masters/CN=system:k3s-supervisor'),
    'client-kube-apiserver': client('/O=system:masters/CN=system:apiserver'),
    'client-controller': client('/CN=system:kube-controller-manager'),
    'client-scheduler': client('/CN=system:kube-scheduler'),
    'client-auth-proxy': client('/CN=system:auth-proxy', 'request-header-ca'),
    'serving-kube-apiserver': {
      authority: 'server-ca',
      subject: '/CN=kube-apiserver',
      usage: 'serverAuth',
      names: apiNames,
    },
    'etcd/client': client('/CN=etcd-client', 'etcd/server-ca'),
    'etcd/server-client': { authority: 'etcd/server-ca', subject: '/CN=etcd-server', usage: both, names },
    'etcd/peer-server-client': { authority: 'etcd/peer-ca', subject: '/CN=etcd-peer', usage: both, names },
  };
}

function newServiceAccountKey(): string {
  return generateKeyPairSync('rsa', { modulusLength: 2048 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .toString();
}

function newEncryptionConfig(provider: string): string {
  if (!['aescbc', 'secretbox'].includes(provider)) {
    throw new Error(`unsupported secrets-encryption-provider ${provider}`);
  }
  const keys = [{ name: `${provider}key`, secret: randomBytes(32).toString('base64') }];
  return JSON.stringify({
    kind: 'EncryptionConfiguration',
    apiVersion: 'apiserver.config.k8s.io/v1',
    resources: [{ resources: ['secrets'], providers: [{ [provider]: { keys } }, { identity: {} }] }],
  });
}

function writeTokens({ folder, passwords }: Server): void {
  const authority = read(`${folder}/tls/server-ca.crt`);
  const file = `${folder}/cred/passwd`;
  const users = `${passwords.node},node,node,k3s:agent\n${passwords.server},server,server,k3s:server\n`;
  // The file's age is compared with that of the datastore's copy, so an unchanged file is not rewritten.
  if (!existsSync(file) || read(file) !== users) write(file, users);
  write(`${folder}/token`, `${formatToken(authority, 'server', passwords.server)}\n`);
  relink(`${folder}/node-token`, `${folder}/token`);
  if (passwords.node === passwords.server) relink(`${folder}/agent-token`, `${folder}/token`);
  else write(`${folder}/agent-token`, `${formatToken(authority, 'node', passwords.node)}\n`);
}

function writeKubeconfigs(server: Server): void {
  const { folder, options, cluster } = server;
  for (const name of ['admin', 'supervisor', 'controller', 'scheduler']) {
    write(`${folder}/cred/${name}.kubeconfig`, kubeconfig(directAccess(server, `client-${name}`)));
  }
  const admin = { ...directAccess(server, 'client-admin'), url: `https://${hostAndPort(loopback(cluster), port)}` };
  const mode = parseInt(options.text('write-kubeconfig-mode') ?? '600', 8);
  write(options.text('write-kubeconfig') ?? '/etc/rancher/k3s/k3s.yaml', kubeconfig(admin, 'embedded'), mode);
}

/** Creates the files that are missing. An empty host gets new authorities, and so becomes a new cluster. */
export async function ensureCredentials(server: Server): Promise<void> {
  const { folder, options } = server;
  const tls = `${folder}/tls`;
  await Promise.all(Object.entries(authorities).map(([file, name]) => ensureAuthority(`${tls}/${file}`, name)));
  await Promise.all(
    Object.entries(leaves(server)).map(([file, leaf]) =>
      ensureLeaf(`${tls}/${file}`, { ...leaf, authority: `${tls}/${leaf.authority}` }),
    ),
  );
  write(`${tls}/service.current.key`, readOrCreate(`${tls}/service.key`, newServiceAccountKey));
  if (options.isOn('secrets-encryption')) {
    const provider = options.text('secrets-encryption-provider') ?? 'aescbc';
    readOrCreate(`${folder}/cred/encryption-config.json`, () => newEncryptionConfig(provider));
  }
  writeTokens(server);
  writeKubeconfigs(server);
}
