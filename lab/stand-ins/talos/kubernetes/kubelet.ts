import { existsSync, mkdirSync } from 'node:fs';
import { stringify } from 'yaml';
import { relink, write } from '../../shared/files.ts';
import { fetchText } from '../../shared/https.ts';
import { Kubernetes } from '../../shared/kubernetes.ts';
import { toFlags } from '../../shared/programs.ts';
import type { Config } from '../config/load.ts';
import { onChange } from '../machine/changes.ts';
import type { Machine } from '../machine/machine.ts';
import { clusterUrl } from '../network/kube-prism.ts';
import { serviceAddresses } from './credentials.ts';
import { controlPlaneTaints } from './node-metadata.ts';
import { asExtras, programOf } from './releases.ts';
import { containerdSocket } from './runtime.ts';

const folder = '/etc/kubernetes';
const authority = `${folder}/pki/ca.crt`;
const certificateAndKey = '/var/lib/kubelet/pki/kubelet-client-current.pem';

export const staticPodFolder = `${folder}/manifests`;

export const hasJoined = (): boolean => existsSync(certificateAndKey);

export const kubeletClient = (config: Config): Kubernetes =>
  new Kubernetes({ url: clusterUrl(config), authority, client: `${folder}/pki/client` });

function bootstrapKubeconfig(config: Config): string {
  return stringify({
    clusters: [{ name: 'local', cluster: { server: clusterUrl(config), 'certificate-authority': authority } }],
    users: [{ name: 'kubelet', user: { token: config.cluster.token } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'kubelet' } }],
    'current-context': 'local',
  });
}

function configuration(machine: Machine): string {
  const { config } = machine;
  const { kubelet } = config.machine;
  return stringify({
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    authentication: { x509: { clientCAFile: authority } },
    rotateCertificates: true,
    staticPodPath: staticPodFolder,
    containerRuntimeEndpoint: `unix://${containerdSocket}`,
    clusterDNS: kubelet.clusterDNS ?? serviceAddresses(config, 10),
    clusterDomain: config.cluster.network.dnsDomain,
    registerWithTaints: controlPlaneTaints(machine),
    failSwapOn: false,
    // A new node often misses the first renewal of its Lease, and by default the next comes ten seconds later.
    nodeLeaseDurationSeconds: 8,
    // By default a Node is Ready up to ten seconds after it has its pod network.
    nodeStatusUpdateFrequency: '3s',
    nodeStatusReportFrequency: '5m',
    // A static pod that changes while the API is down gets its mirror pod at the next sync, by default after a minute.
    syncFrequency: '10s',
    // These suit a host that is a container: it shares its disk, and cannot fetch an image again.
    resolvConf: '',
    cgroupDriver: 'cgroupfs',
    oomScoreAdj: 0,
    imageGCHighThresholdPercent: 100,
    evictionHard: { 'nodefs.available': '100Mi', 'imagefs.available': '100Mi' },
    ...kubelet.extraConfig,
  });
}

function command({ config, nodeName, addresses }: Machine): string[] {
  const { image, extraArgs } = config.machine.kubelet;
  const flags = {
    config: `${folder}/kubelet.yaml`,
    'bootstrap-kubeconfig': `${folder}/bootstrap-kubeconfig`,
    kubeconfig: `${folder}/kubeconfig-kubelet`,
    'hostname-override': nodeName,
    'node-ip': addresses[0],
    'cloud-provider': config.cluster.externalCloudProvider.enabled ? 'external' : undefined,
  };
  return [programOf('kubelet', image), ...toFlags(flags, asExtras(extraArgs))];
}

function tokenWorks(config: Config): Promise<boolean> {
  const options = { ca: config.cluster.ca.crt, headers: { authorization: `Bearer ${config.cluster.token}` } };
  const requests = `${clusterUrl(config)}/apis/certificates.k8s.io/v1/certificatesigningrequests?limit=1`;
  return fetchText(requests, options).then(
    () => true,
    () => false,
  );
}

async function probe(): Promise<void> {
  const { ok, status } = await fetch('http://127.0.0.1:10248/healthz', { signal: AbortSignal.timeout(5000) });
  if (!ok) throw new Error(`expected HTTP status OK, got ${status}`);
}

export function startKubelet(machine: Machine): void {
  const service = machine.services.kubelet;
  const writeFiles = onChange((files: Record<string, string>) => {
    for (const [path, content] of Object.entries(files)) write(path, content);
    mkdirSync(staticPodFolder, { recursive: true });
    for (const extension of ['crt', 'key']) relink(`${folder}/pki/client.${extension}`, certificateAndKey);
  });
  // A kubelet whose certificate requests have failed backs off for up to 30 s, so it is restarted once the token works.
  let mayJoin = hasJoined();
  machine.control('kubelet', 400, async () => {
    const { config } = machine;
    mayJoin ||= await tokenWorks(config);
    const files = {
      [authority]: config.cluster.ca.crt,
      [`${folder}/bootstrap-kubeconfig`]: bootstrapKubeconfig(config),
      [`${folder}/kubelet.yaml`]: configuration(machine),
    };
    await writeFiles(files);
    await service.keepRunning(command(machine), [files, mayJoin]);
    if (!service.healthy) await service.check(probe);
  });
}
