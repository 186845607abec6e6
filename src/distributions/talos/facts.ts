import semver from 'semver';
import { EMPTY_HOST, type Facts, type RestoreMark } from '../../cluster/distribution.ts';
import { hostWarningsOf } from '../../cluster/host-warnings.ts';
import type { NodeSettings } from './node-settings.ts';
import { textAt, type Document } from './documents.ts';
import type { Attachment } from './hardware.ts';
import { isControlPlane, type Inspection } from './inspection.ts';
import { markerIn, restoreMarkIn } from './marker.ts';
import { fixedAsFound } from './render.ts';
import { authorityHash } from './secrets.ts';
import { addressLossOf } from './static-address.ts';
import { declaredVips } from './vip.ts';

const NO_DISK_USE =
  'it did not tell how full its disks are, as happens while a network mount on it hangs. Check that its NFS servers are up.';

interface Observed {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
  readonly attachment: Pick<Attachment, 'nodeIp' | 'subnet'>;
  readonly bundle: string;
  /** A node in maintenance mode has nowhere to keep one. */
  readonly mark: RestoreMark | undefined;
}

/** An inspection, in the terms that the plan has for every distribution. */
export function factsOf({ nodeSettings, inspection, attachment: { nodeIp, subnet }, bundle, mark }: Observed): Facts {
  const { hostName, uuid, links, configured, image } = inspection;
  const host = {
    hostName,
    machineId: uuid,
    nodeIp,
    addresses: links.flatMap(({ cidrs }) => cidrs),
    subnets: subnet ? [subnet] : [],
  };
  const empty = { ...EMPTY_HOST, ...host, restore: mark, volumesGoWithEtcd: true, joinsUnasked: true };
  if (!configured) return empty;

  const { active, bootLog, running, hasEtcdData, diskUse, volumeFaults } = configured;
  const [marker, controls] = [markerIn(active), isControlPlane(active)];
  // Without data, a control plane joins by itself if there is a cluster, and never founds one unasked.
  const holds = bootLog !== undefined ? 'unknown' : !controls || hasEtcdData ? 'data' : 'unfinished';
  const authorities = ['machine', 'cluster'].map((part) => textAt(active, part, 'ca', 'crt') ?? '');
  return {
    ...{ ...empty, holds, bootLog, running, marker, volumeFaults, touched: true },
    vips: declaredVips(active),
    addressLoss: addressLossOf({ nodeSettings, inspection }, nodeIp),
    cautions: diskUse ? [] : [NO_DISK_USE],
    installedAs: controls ? 'control-plane' : 'worker',
    foreign: marker ? undefined : { name: hostName.toLowerCase(), obstacles: [] },
    restore: restoreMarkIn(active),
    fixed: { ...fixedAsFound(active), 'talos-version': image.version },
    authority: holds === 'unfinished' ? undefined : authorityHash(authorities[1] ?? ''),
    secrets: { bundle },
    version: kubernetesOf(active),
    founding: holds === 'unfinished',
    hostWarnings: hostWarningsOf(
      diskUse ?? [],
      controls ? authorities.map((one) => atob(one)).join('') : '',
      'talosctl rotate-ca',
    ),
  };
}

function kubernetesOf(config: readonly Document[]): string | undefined {
  const version = semver.coerce(textAt(config, 'machine', 'kubelet', 'image')?.replace(/@.*/, '').split(':').at(-1));
  return version ? `v${version.version}` : undefined;
}
