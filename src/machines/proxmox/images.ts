import { extname } from 'node:path/posix';
import { isUrl, locate } from '../../system/downloads/source.ts';
import type { Run } from '../../system/run.ts';
import type { Design } from './render.ts';
import { carryOut } from './tasks.ts';
import type { Place } from './vm.ts';

/** The file is named after its digest, so a new image never takes the place of an old one. */
export async function provideImage(
  run: Run,
  mirror: string,
  { api, node, name }: Place,
  { wish, profile }: Design,
): Promise<string> {
  if (!profile.image) throw new Error(`there is no template ${profile.template ?? ''}`);
  const { url, sha256, sha512 = '' } = profile.image;
  const ending = extname(new URL(url).pathname);
  const filename = `homelab-k8s-${(sha256 ?? sha512).slice(0, 16)}${['.raw', '.vmdk'].includes(ending) ? ending : '.qcow2'}`;
  const [storage, volume] = [
    `/nodes/${node}/storage/${profile['image-storage']}`,
    `${profile['image-storage']}:import/${filename}`,
  ];
  const present = await api.get<{ volid: string }[]>(`${storage}/content`, { content: 'import' });
  if (present.some(({ volid }) => volid === volume)) return volume;

  const source = isUrl(mirror) && !url.startsWith(mirror) ? locate(url, mirror) : url;
  const check = { checksum: sha256 ?? sha512, 'checksum-algorithm': sha256 ? 'sha256' : 'sha512' };
  run.progress.say(name, `downloading ${url}`);
  const parameters = { url: source, content: 'import', filename, ...check };
  await carryOut(run, { subject: wish.key, api, method: 'POST', path: `${storage}/download-url`, parameters });
  return volume;
}
