import semver from 'semver';
import { EMPTY_HOST, type Facts, type RestoreMark } from '../../cluster/distribution.ts';
import { hostWarningsOf } from '../../cluster/host-warnings.ts';
import type { NodeSettings } from './node-settings.ts';
import { textAt, type Document } from './documents.ts';
import type { Attachment } from './device-selection.ts';
import { isControlPlane, type Inspection } from './inspection.ts';
import { markerIn, restoreMarkIn } from './marker.ts';
import { fixedSettingsIn } from './render.ts';
import { authorityHash } from './secrets.ts';
import { addressLossOf } from './static-address.ts';
import { declaredVips } from './vip.ts';

const NO_DISK_USE =
  'it did not report how full its disks are, which happens while a network mount on it hangs. Check that its NFS servers are up.';

interface Observed {
  readonly nodeSettings: NodeSettings;
  readonly inspection: Inspection;
  readonly attachment: Pick<Attachment, 'nodeIp' | 'subnet'>;
  readonly bundle: string;
  /** Kept by the run, because a node in maintenance mode cannot store it. */
  readonly mark: RestoreMark | undefined;
}

/** Translates an inspection into the facts that the planner uses for every distribution. */
export function factsOf({ nodeSettings, inspection, attachment: { nodeIp, subnet }, bundle, mark }: Observed): Facts {
  const { hostName, uuid, links, configured, image } = inspection;
  const empty = {
    ...EMPTY_HOST,
    hostName,
    machineId: uuid,
    nodeIp,
    addresses: links.flatMap(({ cidrs }) => cidrs),
    subnets: subnet ? [subnet] : [],
    restore: mark,
    volumesGoWithEtcd: true,
    joinsUnasked: true,
  };
  if (!configured) return empty;

  const { active, bootLog, running, hasEtcdData, diskUse, volumeFaults } = configured;
  const [marker, runsEtcd] = [markerIn(active), isControlPlane(active)];
  // A control plane without etcd data joins an existing cluster by itself, and founds one only on `bootstrap`.
  const holds = bootLog !== undefined ? 'unknown' : !runsEtcd || hasEtcdData ? 'data' : 'unfinished';
  const authorities = ['machine', 'cluster'].map((part) => textAt(active, part, 'ca', 'crt') ?? '');
  const certificates = runsEtcd ? authorities.map((one) => atob(one)).join('') : '';
  return {
    ...empty,
    holds,
    bootLog,
    running,
    marker,
    volumeFaults,
    touched: true,
    vips: declaredVips(active),
    addressLoss: addressLossOf({ nodeSettings, inspection }, nodeIp),
    cautions: diskUse ? [] : [NO_DISK_USE],
    installedAs: runsEtcd ? 'control-plane' : 'worker',
    foreign: marker ? undefined : { name: hostName.toLowerCase(), obstacles: [] },
    restore: restoreMarkIn(active),
    fixed: { ...fixedSettingsIn(active), 'talos-version': image.version },
    authority: holds === 'unfinished' ? undefined : authorityHash(authorities[1] ?? ''),
    secrets: { bundle },
    version: kubernetesVersionIn(active),
    founding: holds === 'unfinished',
    hostWarnings: hostWarningsOf(diskUse ?? [], certificates, 'talosctl rotate-ca'),
  };
}

function kubernetesVersionIn(config: readonly Document[]): string | undefined {
  const version = semver.coerce(textAt(config, 'machine', 'kubelet', 'image')?.replace(/@.*/, '').split(':').at(-1));
  return version ? `v${version.version}` : undefined;
}
