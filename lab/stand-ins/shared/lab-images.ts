import { existsSync, readdirSync, statSync } from 'node:fs';
import { write } from './files.ts';
import { run } from './programs.ts';

const labImages = '/opt/lab/images';

/** The lab has no registry, so each node imports the lab's images once. */
export async function provideLabImages(ctr: readonly [string, ...string[]], containerdRoot: string): Promise<void> {
  for (const name of readdirSync(labImages)) {
    const marker = `${containerdRoot}/lab-images/${name}-${statSync(`${labImages}/${name}`).mtimeMs}`;
    if (existsSync(marker)) continue;
    await run([...ctr, 'images', 'import', `${labImages}/${name}`]);
    write(marker, '');
  }
}
