import semver from 'semver';
import { EMPTY_HOST, type Facts, type RestoreMark } from '../../cluster/distribution.ts';
import { hostWarningsOf } from '../../cluster/host-warnings.ts';
import { familyOf, withoutPrefix } from '../../system/address.ts';
import type { NodeSettings } from './node-settings.ts';
import { textAt, type Document } from './config-documents.ts';
import type { Attachment } from './device-selection.ts';
import { isControlPlane, type Inspection } from './inspection.ts';
import { annotationIn, INSTALLED_FROM, markerIn, restoreMarkIn } from './annotations.ts';
import { fixedSettingsIn } from './config-patches.ts';
import { authorityHash } from './secrets.ts';
import { declaredVips } from './vip.ts';

export const FIRST_ADDRESS_ADVICE =
  'Give the address that DHCP has for it as talos.first-address; if its own is reserved for it there, give that.';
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

type InspectedNode = Pick<Observed, 'nodeSettings' | 'inspection'>;

/** Translates an inspection into the facts that the planner uses for every distribution. */
export function factsOf(observed: Observed): Facts {
  const { nodeSettings, inspection, attachment, bundle, mark } = observed;
  const { hostName, uuid, links, configured, image } = inspection;
  const empty = {
    ...EMPTY_HOST,
    hostName,
    machineId: uuid,
    nodeIp: attachment.nodeIp,
    addresses: links.flatMap(({ cidrs }) => cidrs),
    subnets: attachment.subnet ? [attachment.subnet] : [],
    restore: mark,
    volumesGoWithEtcd: true,
    joinsAutomatically: true,
  };
  if (!configured) return empty;

  const { active, bootLog, running, hasEtcdData, diskUse, volumeFaults } = configured;
  const [marker, runsEtcd] = [markerIn(active), isControlPlane(active)];
  // A control plane without etcd data joins an existing cluster by itself, and founds one only on `bootstrap`.
  const holds = bootLog !== undefined ? 'unknown' : !runsEtcd || hasEtcdData ? 'data' : 'unfinished';
  const authorities = ['machine', 'cluster'].map((part) => textAt(active, part, 'ca', 'crt') ?? '');
  const losesAddress = nodeSettings.firstAddress === undefined && hasStaticAddress(observed, attachment.nodeIp);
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
    addressLoss: losesAddress ? { earlierAddress: installedFrom(observed), advice: FIRST_ADDRESS_ADVICE } : undefined,
    preflightWarnings: diskUse ? [] : [NO_DISK_USE],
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

/** Whether the listed address is static, so that a wipe erases it. `nodeIp` is used if it is listed by name. */
export function hasStaticAddress(
  { nodeSettings: { node }, inspection }: InspectedNode,
  nodeIp: string | undefined,
): boolean {
  const address = familyOf(node.address) ? node.address : nodeIp;
  return inspection.configured?.staticAddresses.some((ip) => ip === address) === true;
}

/** The DHCP address at which the node was installed. An annotation keeps it, since users then remove first-address. */
export function installedFrom({ nodeSettings: { node, firstAddress }, inspection }: InspectedNode): string | undefined {
  const { configured, links } = inspection;
  if (configured) return annotationIn(configured.active, INSTALLED_FROM);
  const held = links.flatMap(({ cidrs }) => cidrs.map(withoutPrefix));
  return held.includes(node.address) ? undefined : firstAddress;
}
