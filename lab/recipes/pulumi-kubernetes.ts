import { rm, writeFile } from 'node:fs/promises';
import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { go, goBuild } from './go.ts';

export const providerVersion = '4.25.0';

/** Holds provider.tar.gz, laid out as upstream's release archive. */
export const pulumiKubernetes = artifact({
  name: 'pulumi-kubernetes',
  values: [providerVersion],
  sources: ['recipes/pulumi-kubernetes'],
  build: async (folder) => {
    const module = `${labFolder}/recipes/pulumi-kubernetes`;
    const upstream = 'github.com/pulumi/pulumi-kubernetes/provider/v4';
    const program = 'pulumi-resource-kubernetes';
    const { Dir } = JSON.parse(await go(module, ['mod', 'download', '-json', upstream])) as { Dir: string };
    const overlay = { Replace: { [`${module}/schema.json`]: `${Dir}/cmd/${program}/schema.json` } };
    await writeFile(`${folder}/overlay.json`, JSON.stringify(overlay));
    await goBuild(module, [
      `-ldflags=-s -w -X main.version=v${providerVersion} -X ${upstream}/pkg/version.Version=v${providerVersion}`,
      `-overlay=${folder}/overlay.json`,
      `-o=${folder}/${program}`,
    ]);
    await run(['tar', '-czf', 'provider.tar.gz', program], { cwd: folder });
    for (const file of [program, 'overlay.json']) await rm(`${folder}/${file}`);
  },
});
