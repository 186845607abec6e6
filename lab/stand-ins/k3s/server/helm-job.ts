// What the pod of a HelmChart's Job does with Helm. The stand-in does it on the server.
import { write } from '../../shared/files.ts';
import type { Kubernetes } from '../../shared/kubernetes.ts';
import { log, messageOf, notImplemented } from '../../shared/log.ts';
import { run } from '../../shared/programs.ts';
import type { FailurePolicy } from './helm-kinds.ts';
import type { Server } from './server.ts';

export interface Release {
  name: string;
  namespace: string;
}

export interface Installation extends Release {
  chart: string;
  values: string[];
  failurePolicy: FailurePolicy;
}

interface Revision {
  metadata: { name: string; labels: { version: string; status: string } };
}

function helm({ folder }: Server, { name, namespace }: Release, command: string, ...args: string[]): Promise<string> {
  const target = [`--kubeconfig=${folder}/cred/supervisor.kubeconfig`, `--namespace=${namespace}`];
  return run(['env', 'HOME=/run/k3s/helm', '/opt/lab/helm', command, name, ...args, ...target]);
}

export async function uninstall(server: Server, release: Release): Promise<void> {
  await helm(server, release, 'uninstall', '--ignore-not-found');
}

/** A revision that was interrupted is dropped, where k3s marks it as failed. */
async function statusOf(api: Kubernetes, release: Release): Promise<string | undefined> {
  const secrets = `/api/v1/namespaces/${release.namespace}/secrets`;
  const { items } = await api.get<{ items: Revision[] }>(
    `${secrets}?labelSelector=owner%3Dhelm,name%3D${release.name}`,
  );
  const newest = items.sort((a, b) => Number(a.metadata.labels.version) - Number(b.metadata.labels.version)).at(-1);
  if (!newest || !/^(pending|uninstalling)/.test(newest.metadata.labels.status)) return newest?.metadata.labels.status;
  await api.send('DELETE', `${secrets}/${newest.metadata.name}`);
  return statusOf(api, release);
}

/** One try of the Job. It throws where the Job's pod would exit with an error. */
export async function install(server: Server, api: Kubernetes, installation: Installation): Promise<void> {
  const { name, chart, values, failurePolicy } = installation;
  const archive = /^https:\/\/%\{KUBERNETES_API\}%\/static\/charts\/([^/]+)$/.exec(chart)?.[1];
  if (!archive) throw notImplemented('a HelmChart that k3s does not package');
  const flags = values.map((content, index) => {
    write(`/run/k3s/helm/values-${index}.yaml`, content);
    return `--values=/run/k3s/helm/values-${index}.yaml`;
  });
  // k3s's build of Traefik's chart has no folder of CRDs.
  const upgrade = (): Promise<string> =>
    helm(server, installation, 'upgrade', `/opt/lab/charts/${name}/${archive}`, '--install', '--skip-crds', ...flags);

  if ((await statusOf(api, installation)) !== 'failed') await upgrade();
  else if (failurePolicy === 'abort') throw new Error('the release has failed, and the failure policy is abort');
  // The real Job exits with 0 here, even if the upgrade fails.
  else if (failurePolicy === 'retry') await upgrade().catch((error: unknown) => log('error', messageOf(error)));
  else await uninstall(server, installation).then(upgrade);
}
