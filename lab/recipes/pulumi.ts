import { rm } from 'node:fs/promises';
import { artifact } from '../cache/artifact.ts';
import { labFolder } from '../places.ts';
import { run } from '../programs.ts';
import { goBuild } from './go.ts';

export const pulumiVersion = '3.277.0';

/** Holds pulumi.tar.gz, laid out as upstream's release archive. */
export const pulumi = artifact({
  name: 'pulumi',
  values: [pulumiVersion],
  sources: ['recipes/pulumi'],
  build: async (folder) => {
    await goBuild(`${labFolder}/recipes/pulumi`, [
      `-ldflags=-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${pulumiVersion}`,
      `-o=${folder}/pulumi/pulumi`,
      'github.com/pulumi/pulumi/pkg/v3/cmd/pulumi',
    ]);
    await run(['tar', '-czf', 'pulumi.tar.gz', 'pulumi'], { cwd: folder });
    await rm(`${folder}/pulumi`, { recursive: true });
  },
});
