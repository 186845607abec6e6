// k3s's packaged components: Traefik, ServiceLB and local-path.
import { readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { read, write } from '../../shared/files.ts';
import type { Kubernetes, KubernetesNode } from '../../shared/kubernetes.ts';
import { repeat, retry } from '../../shared/retry.ts';
import { helmController } from './helm-controller.ts';
import { defineHelmKinds, group, hasRetryPolicy } from './helm-kinds.ts';
import { startManifestWatcher } from './manifests.ts';
import type { Server } from './server.ts';
import { reconcileLoadBalancers } from './service-lb.ts';

const source = '/opt/lab/k3s/packaged';

/** One server at a time runs the controllers: the one whose controller manager leads. */
async function leads(api: Kubernetes): Promise<boolean> {
  const path = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager';
  const { spec } = await api.get<{ spec: { holderIdentity?: string } }>(path);
  return spec.holderIdentity?.startsWith(`${hostname()}_`) ?? false;
}

export async function startPackagedComponents(
  server: Server,
  api: Kubernetes,
  nodes: Map<string, KubernetesNode>,
): Promise<void> {
  const disabled = server.options.items('disable');
  // The file of a disabled component is left from an earlier start, and the watcher deletes it with its resources.
  for (const file of readdirSync(source).filter((name) => !disabled.includes(name.replace('.yaml', '')))) {
    const content = read(`${source}/${file}`);
    const withoutRetry = content.replaceAll('  failurePolicy: retry\n', '');
    write(`${server.folder}/manifests/${file}`, hasRetryPolicy(server) ? content : withoutRetry);
  }
  await retry('Waiting for the CRDs', 200, () => defineHelmKinds(server, api));
  startManifestWatcher(server, api);

  const controllers = [
    ...(server.options.isOn('disable-helm-controller') ? [] : [helmController(server, api)]),
    ...(disabled.includes('servicelb') ? [] : [(): Promise<void> => reconcileLoadBalancers(api, nodes)]),
  ];
  // The real Helm controller acts on a changed HelmChartConfig at once, so a change does not wait for the next round.
  const configs = api.watch(`/apis/${group}/v1/helmchartconfigs`);
  for (const round of controllers) {
    let last = { time: 0, configs: '' };
    repeat('Running packaged controllers', 100, async () => {
      const now = { time: Date.now(), configs: JSON.stringify([...configs]) };
      if (now.configs === last.configs && now.time - last.time < 2000) return;
      last = now;
      if (await leads(api)) await round();
    });
  }
}
