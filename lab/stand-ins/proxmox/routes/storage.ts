import { storageOf, storageOn } from '../cluster.ts';
import { fail } from '../errors.ts';
import { storageLock } from '../locks.ts';
import { contentType, listOf, nodeName, parseSize, splitList, storageId, vmId } from '../schema/formats.ts';
import { flag, integer, matching, missing, oneOf, required, text } from '../schema/parameters.ts';
import type { Storage, Volume } from '../storage.ts';
import { checkVolume } from '../vms/permissions.ts';
import { startTask, type Call, type Route } from './route.ts';

export const storagePath = '/nodes/{node}/storage/{storage}';
export const storageIn = ({ node, parameters }: Call): Storage => storageOn(node, parameters.storage ?? '');
const toLook = ['Datastore.Audit', 'Datastore.AllocateSpace'];

function statusOf({ used, settings: { type, content, total, shared = false } }: Storage): object {
  return {
    type,
    content: content.join(),
    shared: Number(shared),
    enabled: 1,
    active: 1,
    total,
    used,
    avail: total - used,
  };
}

function isVisible(call: Call, volume: Volume): boolean {
  try {
    checkVolume(call, volume.volid);
    return true;
  } catch {
    return false;
  }
}

function listContent(call: Call): object[] {
  const { volumes, settings } = storageIn(call);
  const { content: wanted, vmid: owner } = call.parameters;
  return [...volumes]
    .filter(({ content }) => settings.content.includes(content) && content === (wanted ?? content))
    .filter((volume) => (!owner || volume.vmid === call.vmid) && isVisible(call, volume))
    .map(({ volid, content, format, size, ctime, vmid }) => ({ volid, content, format, size, ctime, vmid }));
}

async function allocate(call: Call): Promise<string> {
  const { filename = '', size = '', format } = call.parameters;
  const [storage, { vmid }] = [storageIn(call), call];
  if (!filename.startsWith(`vm-${vmid}-`)) fail(`illegal name '${filename}' - should be 'vm-${vmid}-*'`);
  const disk = { vmid, format, name: filename.replace(/\.\w+$/, ''), size: parseSize(size.replace(/\d$/, '$&K')) };
  return (await call.cluster.diskWork(call.node, storage, () => storage.addDisk(disk))).volid;
}

function remove(call: Call): string {
  const { cluster, node, parameters } = call;
  const { storage = '', volume: name = '' } = parameters;
  const volid = name.includes(':') ? name : `${storage}:${name}`;
  const volume = storageOf(node, volid).find(volid);
  return startTask(call, {
    type: 'imgdel',
    id: volume?.vmid ? `${volume.vmid}@${storage}` : storage,
    contended: storageLock(node.name, storage, storageIn(call).settings.shared),
    work: () => cluster.free(node, volume ?? fail(`volume '${volid}' does not exist`)),
  });
}

export const storageRoutes: Route[] = [
  {
    method: 'GET',
    path: '/nodes/{node}/storage',
    parameters: {
      content: listOf(contentType),
      storage: storageId,
      enabled: flag,
      format: missing(flag),
      target: missing(nodeName),
    },
    answer: ({ node, user, parameters }) => {
      const wanted = splitList(parameters.content);
      return node.storages
        .filter(({ id }) => user.may(`/storage/${id}`, ...toLook) && id === (parameters.storage ?? id))
        .filter(({ settings }) => wanted.length === 0 || wanted.some((type) => settings.content.includes(type)))
        .map((found) => ({ ...statusOf(found), storage: found.id, used_fraction: found.used / found.settings.total }));
    },
  },
  {
    method: 'GET',
    path: `${storagePath}/status`,
    needs: ['/storage/{storage}', ...toLook],
    answer: (call) => statusOf(storageIn(call)),
  },
  {
    method: 'GET',
    path: `${storagePath}/content`,
    needs: ['/storage/{storage}', ...toLook],
    parameters: { content: contentType, vmid: vmId },
    answer: listContent,
  },
  {
    method: 'POST',
    path: `${storagePath}/content`,
    needs: ['/storage/{storage}', 'Datastore.AllocateSpace'],
    parameters: {
      vmid: required(vmId),
      filename: required(text),
      size: required(matching(/\d+[MG]?/)),
      format: oneOf('raw qcow2 subvol vmdk'),
    },
    answer: allocate,
  },
  {
    method: 'DELETE',
    path: `${storagePath}/content/{volume}`,
    needs: ['/storage/{storage}', 'Datastore.Allocate'],
    parameters: { delay: missing(integer(1, 30)) },
    answer: remove,
  },
];
