import { extname } from 'node:path/posix';
import { isUrl, locate } from '../../system/downloads/source.ts';
import type { Run } from '../../system/run.ts';
import { sha256 as digestOf } from '../../system/text.ts';
import type { Profile } from './settings.ts';
import { carryOut } from './tasks.ts';
import type { Place } from './vm.ts';

export interface ImageOrder {
  readonly subject: string;
  readonly image: NonNullable<Profile['image']>;
  readonly storage: string;
}

/** The file is named after its digest, or else its URL, so a new image never takes the place of an old one. */
export async function provideImage(
  run: Run,
  mirror: string,
  { api, node, name }: Place,
  { subject, image: { url, sha256, sha512 }, storage }: ImageOrder,
): Promise<string> {
  const checksum = sha256 ?? sha512;
  const ending = extname(new URL(url).pathname);
  const filename = `homelab-k8s-${(checksum ?? digestOf(url)).slice(0, 16)}${['.raw', '.vmdk'].includes(ending) ? ending : '.qcow2'}`;
  const [path, volume] = [`/nodes/${node}/storage/${storage}`, `${storage}:import/${filename}`];
  const present = await api.get<{ volid: string }[]>(`${path}/content`, { content: 'import' });
  if (present.some(({ volid }) => volid === volume)) return volume;

  const source = isUrl(mirror) && !url.startsWith(mirror) ? locate(url, mirror) : url;
  const check = checksum && { checksum, 'checksum-algorithm': sha256 ? 'sha256' : 'sha512' };
  run.progress.say(name, `downloading ${url}`);
  const parameters = { url: source, content: 'import', filename, ...check };
  await carryOut(run, { subject, api, method: 'POST', path: `${path}/download-url`, parameters });
  return volume;
}
