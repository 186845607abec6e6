import { createPublicKey, randomUUID, X509Certificate } from 'node:crypto';
import { rmSync } from 'node:fs';
import ipaddr from 'ipaddr.js';
import { stringify } from 'yaml';
import { ensureLeaf, issue, newKey } from '../../shared/certificates.ts';
import { read, readOrCreate, write } from '../../shared/files.ts';
import { kubeconfig, Kubernetes, type Access } from '../../shared/kubernetes.ts';
import type { Config } from '../config/load.ts';
import { secretsFolder, writeAuthority } from '../machine/secrets.ts';

export const pki = `${secretsFolder}/kubernetes`;

const clients = {
  admin: '/O=system:masters/CN=talos:admin',
  'kubelet-client': '/O=system:masters/CN=apiserver-kubelet-client',
  'kube-controller-manager': '/O=system:kube-controller-manager/CN=system:kube-controller-manager',
  'kube-scheduler': '/O=system:kube-scheduler/CN=system:kube-scheduler',
};

/** The API has the first address of each service range, and DNS the tenth. */
export function serviceAddresses({ cluster }: Config, offset: number): string[] {
  return cluster.network.serviceSubnets.map((range) => {
    const bytes = ipaddr.parseCIDR(range)[0].toByteArray();
    return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) + offset)).toString();
  });
}

let localUrl = '';

const access = (client: string): Access => ({ url: localUrl, authority: `${pki}/ca.crt`, client: `${pki}/${client}` });

/** A control plane's client for its own API server. */
export const adminClient = (): Kubernetes => new Kubernetes(access('admin'));

function apiServerNames(config: Config, ownNames: string[]): string[] {
  const { controlPlane, apiServer, network } = config.cluster;
  const service = ['', '.default', '.default.svc', `.default.svc.${network.dnsDomain}`].map(
    (end) => `kubernetes${end}`,
  );
  const endpoint = new URL(controlPlane.endpoint).hostname;
  return [...ownNames, endpoint, ...apiServer.certSANs, ...service, ...serviceAddresses(config, 1)];
}

function writeApiServerSettings({ cluster }: Config): void {
  const apiVersion = 'apiserver.config.k8s.io/v1';
  const secret = cluster.secretboxEncryptionSecret;
  const providers = [...(secret ? [{ secretbox: { keys: [{ name: 'key2', secret }] } }] : []), { identity: {} }];
  const encryption = {
    apiVersion,
    kind: 'EncryptionConfiguration',
    resources: [{ resources: ['secrets'], providers }],
  };
  const admission = { apiVersion, kind: 'AdmissionConfiguration', plugins: cluster.apiServer.admissionControl };
  write(`${pki}/encryption.yaml`, stringify(encryption));
  write(`${pki}/admission.yaml`, stringify(admission));
  write(`${pki}/service-account.key`, cluster.serviceAccount.key);
  write(
    `${pki}/service-account.pub`,
    createPublicKey(cluster.serviceAccount.key).export({ type: 'spki', format: 'pem' }),
  );
}

/** Every file that the control plane's programs read. */
export async function writeCredentials(config: Config, ownNames: string[]): Promise<void> {
  const [authority, aggregator] = [`${pki}/ca`, `${pki}/aggregator-ca`];
  localUrl = `https://127.0.0.1:${config.cluster.controlPlane.localAPIServerPort}`;
  writeAuthority(authority, config.cluster.ca);
  writeAuthority(aggregator, config.cluster.aggregatorCA);
  writeApiServerSettings(config);
  const names = apiServerNames(config, ownNames);
  await ensureLeaf(`${pki}/apiserver`, { authority, subject: '/CN=kube-apiserver', usage: 'serverAuth', names });
  await ensureLeaf(`${pki}/front-proxy`, {
    authority: aggregator,
    subject: '/CN=front-proxy-client',
    usage: 'clientAuth',
  });
  for (const [client, subject] of Object.entries(clients)) {
    await ensureLeaf(`${pki}/${client}`, { authority, subject, usage: 'clientAuth' });
    write(`${pki}/${client}.kubeconfig`, kubeconfig(access(client)));
  }
}

/** A fresh credential for a year, made from the configuration alone: the cluster need not run. */
export async function adminKubeconfig({ cluster }: Config): Promise<string> {
  const folder = `${secretsFolder}/${randomUUID()}`;
  const authority = `${folder}/ca`;
  writeAuthority(authority, cluster.ca);
  readOrCreate(`${folder}/key`, newKey);
  const chain = await issue(`${folder}/key`, { authority, subject: '/O=system:masters/CN=admin', usage: 'clientAuth' });
  const user = {
    'client-certificate-data': btoa(new X509Certificate(chain).toString()),
    'client-key-data': btoa(read(`${folder}/key`)),
  };
  rmSync(folder, { recursive: true });
  const { clusterName, controlPlane } = cluster;
  const name = `admin@${clusterName}`;
  const server = { server: controlPlane.endpoint, 'certificate-authority-data': btoa(cluster.ca.crt) };
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: clusterName, cluster: server }],
    users: [{ name, user }],
    contexts: [{ context: { cluster: clusterName, namespace: 'default', user: name }, name }],
    'current-context': name,
  };
  return stringify(config, { indentSeq: false, lineWidth: 0 });
}
