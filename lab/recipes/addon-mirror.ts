import { link } from 'node:fs/promises';
import { artifact } from '../cache/artifact.ts';
import { run } from '../programs.ts';
import { publishChart } from './chart-repositories.ts';
import { charts } from './charts.ts';
import { hostPackages } from './host-packages.ts';
import { created, mirror, writeChecksums } from './mirror.ts';
import { providerVersion, pulumiKubernetes } from './pulumi-kubernetes.ts';

async function publishProvider(root: string): Promise<void> {
  const folder = await created(`${root}/github.com/pulumi/pulumi-kubernetes/releases/download/v${providerVersion}`);
  const archive = `pulumi-resource-kubernetes-v${providerVersion}-linux-amd64.tar.gz`;
  await link(`${pulumiKubernetes.folder}/provider.tar.gz`, `${folder}/${archive}`);
  await writeChecksums(folder, `pulumi-kubernetes_${providerVersion}_checksums.txt`, [archive]);
}

/** The mirror, and every download that only add-ons need. */
export const addonMirror = artifact({
  name: 'addon-mirror',
  sources: ['recipes/addon-mirror.ts', 'recipes/chart-repositories.ts', 'recipes/charts.ts'],
  needs: [mirror, pulumiKubernetes, hostPackages, ...charts.map((chart) => chart.packages)],
  build: async (folder) => {
    await run(['cp', '-alT', mirror.folder, folder]);
    await run(['cp', '-al', `${hostPackages.folder}/debian`, await created(`${folder}/deb.debian.org`)]);
    await publishProvider(folder);
    for (const chart of charts) await publishChart(folder, chart);
  },
});
