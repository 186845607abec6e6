import { createHash } from 'node:crypto';
import { badParameters, fail, forbidden } from '../errors.ts';
import { isQcow2 } from '../images.ts';
import { storageLock } from '../locks.ts';
import { flag, matching, oneOf, required, text, type Values } from '../schema/parameters.ts';
import type { Task } from '../tasks.ts';
import { startTask, type Call, type Route } from './route.ts';
import { storageIn, storagePath } from './storage.ts';

const kinds: Record<string, { folder: string; ending: RegExp }> = {
  iso: { folder: 'template/iso', ending: /.\.(iso|img)$/i },
  vztmpl: { folder: 'template/cache', ending: /.\.tar(\.(gz|xz|zst|bz2))?$/i },
  import: { folder: 'import', ending: /.\.(ova|qcow2|raw|vmdk)$/ },
};

/** Like wget on a node that reaches nothing but loopback and the lab. */
async function wget(url: string, task: Task): Promise<Buffer> {
  const giveUp = (reason: string, status: number): never => {
    task.log.push(reason);
    return fail(`download failed: exit code ${status}`);
  };
  const { hostname } = new URL(url);
  if (!/^(127\.0\.0|10\.77\.0)\.\d+$/.test(hostname)) giveUp(`wget: unable to resolve host address '${hostname}'`, 4);
  const response = await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(60_000) }).catch(() =>
    giveUp(`Connecting to ${hostname}... failed: Connection refused.`, 4),
  );
  const body = Buffer.from(await response.arrayBuffer());
  return response.ok ? body : giveUp(`ERROR ${response.status}: ${response.statusText}.`, 8);
}

function verify(file: Buffer, { checksum, 'checksum-algorithm': algorithm = '' }: Values, suffix = ''): void {
  if (!checksum) return;
  const got = createHash(algorithm).update(file).digest('hex');
  if (got !== checksum.toLowerCase()) fail(`checksum mismatch: got '${got}' != expect '${checksum}'${suffix}`);
}

function download(call: Call): string {
  const { node, user, parameters } = call;
  const { url = '', content = '', filename = '', checksum, compression } = parameters;
  const mayProbe =
    user.may(`/nodes/${node.name}`, 'Sys.AccessNetwork') || (user.may('/', 'Sys.Audit') && user.may('/', 'Sys.Modify'));
  if (!mayProbe) throw forbidden();
  const storage = storageIn(call);
  if (!storage.path) fail(`can't upload to storage type '${storage.settings.type}', not a file based storage!`);
  if (!storage.settings.content.includes(content)) {
    fail(`storage '${storage.id}' is not configured for content-type '${content}'`);
  }
  const name = filename.replace(/^.*[/\\]/, '').replace(/[^\w.-]/g, '_');
  const kind = kinds[content];
  if (!kind?.ending.test(name)) {
    throw badParameters({
      filename: content === 'import' ? 'invalid filename or wrong extension' : 'wrong file extension',
    });
  }
  const [volid, path] = [`${storage.id}:${content}/${name}`, `${storage.path}/${kind.folder}/${name}`];

  const work = async (task: Task): Promise<void> => {
    if (compression) {
      fail(`decompression not ${content === 'iso' ? 'implemented by the stand-in' : `supported for ${content}`}`);
    }
    task.log.push(`downloading ${url} to ${path}`);
    const existing = storage.find(volid)?.file;
    if (existing) {
      if (!checksum) fail(`refusing to override existing file '${path}'`);
      verify(existing, parameters, ', aborting');
      task.log.push('calculating checksum of existing file...OK, got correct file already, no need to download');
      return;
    }
    const file = await wget(url, task);
    verify(file, parameters);
    const format = name.replace(/.*\./, '');
    if (format === 'qcow2' && !isQcow2(file)) fail('failed to verify file: Image is not in qcow2 format');
    // Downloads take no lock: of two at once, the later replaces the earlier.
    const rival = storage.find(volid);
    if (rival) storage.volumes.delete(rival);
    storage.add({ volid, content, format, file, size: file.length, written: file.length });
    task.log.push(`download of '${url}' to '${path}' finished`);
  };
  return startTask(call, { type: 'download', id: name, contended: storageLock(node.name, storage.id), work });
}

export const downloadRoute: Route = {
  method: 'POST',
  path: `${storagePath}/download-url`,
  needs: ['/storage/{storage}', 'Datastore.AllocateTemplate'],
  parameters: {
    url: required(matching(/https?:\/\/.*/)),
    content: required(oneOf('iso vztmpl import')),
    filename: required({ ...text, maxLength: 255 }),
    checksum: { ...text, requires: 'checksum-algorithm' },
    'checksum-algorithm': { ...oneOf('md5 sha1 sha224 sha256 sha384 sha512'), requires: 'checksum' },
    compression: text,
    'verify-certificates': flag,
  },
  answer: download,
};
