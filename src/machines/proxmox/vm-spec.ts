// What the settings say about each VM. Pure.
import { keyOf, type NodeSpec } from '../../cluster/spec.ts';
import type { ExpandedNode } from '../../definitions/entry.ts';
import { contains, countMacUp, familyOf } from '../../system/address.ts';
import { clashes } from '../../system/collections.ts';
import { issue, type Issue, type Issues, type Path } from '../../system/fields.ts';
import { orList } from '../../system/text.ts';
import { DEFAULTS, type HostSettings, type Profile, type ProxmoxSettings, type VmSettings } from './settings.ts';
import { CSI_ID } from './vm.ts';

/** A listed node that is a VM. */
interface VmNode extends Pick<ExpandedNode, 'member' | 'path'> {
  readonly node: Pick<NodeSpec, 'name' | 'role' | 'address' | 'port' | 'user' | 'leased'>;
  readonly vm: VmSettings;
}

export interface VmSpec extends VmNode {
  readonly key: string;
  /** The hosts that may hold the VM. */
  readonly hosts: readonly string[];
  /** The one of those hosts that a new VM goes to, chosen round-robin. */
  readonly host: string;
  readonly id: number | undefined;
  readonly mac: string | undefined;
}

export interface ProxmoxOptions {
  readonly hosts: ReadonlyMap<string, HostSettings>;
  readonly defaults: Profile;
  readonly vmSpecs: readonly VmSpec[];
  /** The distribution is the VMs' operating system, as Talos is. It has a guest agent and no logins. */
  readonly ownSystem: boolean;
}

export type FullProfile = Profile &
  typeof DEFAULTS &
  Pick<ProxmoxOptions, 'ownSystem'> & { readonly diskIsGiven: boolean };

export function proxmoxOptions(
  settings: ProxmoxSettings,
  token: string | undefined,
  vmNodes: readonly VmNode[],
  ownSystem: boolean,
): ProxmoxOptions {
  const hosts = new Map(Object.entries(settings.hosts).map(([name, host]) => [name, { token, ...host }]));
  const turns = { 'control-plane': 0, worker: 0 };
  const vmSpecs = vmNodes.map((vmNode): VmSpec => {
    const { node, vm, member } = vmNode;
    const choices = vm.host ?? [...hosts.keys()];
    const turn = member ?? turns[node.role]++;
    const id = vm.existing ?? vm['vm-id'];
    return {
      ...vmNode,
      key: keyOf(node),
      hosts: choices,
      host: choices[turn % choices.length] ?? '',
      id: id && id + (member ?? 0),
      mac: vm.mac && countMacUp(vm.mac, member ?? 0),
    };
  });
  return { hosts, defaults: settings.defaults, vmSpecs, ownSystem };
}

export function profileOf({ hosts, defaults, ownSystem }: ProxmoxOptions, { vm }: VmSpec, host: string): FullProfile {
  const levels: Profile[] = [defaults, hosts.get(host) ?? {}, vm];
  const given = levels.reduce((all, level) => ({ ...all, ...level, config: { ...all.config, ...level.config } }));
  const { image, template } = levels.findLast((level) => level.image ?? level.template) ?? {};
  return { ...DEFAULTS, ...given, image, template, ownSystem, diskIsGiven: given.disk !== undefined };
}

export function* proxmoxIssues(options: ProxmoxOptions): Issues {
  const { hosts, vmSpecs } = options;
  const twice = (what: string, valueOf: (spec: VmSpec) => string | undefined): Issue[] =>
    clashes(vmSpecs, valueOf).map(([value, [, second]]) =>
      issue([...(second?.path ?? []), 'proxmox'], `${what} ${value} is given twice`),
    );
  for (const [name, host] of hosts) yield* hostIssues(['proxmox', 'hosts', name], host);
  for (const spec of vmSpecs) {
    const isPlaced = spec.hosts.length > 0 && spec.hosts.every((host) => hosts.has(host));
    if (!isPlaced) yield issue([...spec.path, 'proxmox', 'host'], `expected ${orList([...hosts.keys()])}`);
    else yield* spec.vm.existing === undefined ? ownVmIssues(options, spec) : existingVmIssues(spec);
  }
  yield* twice('the VM ID', ({ id, host }) => (id === undefined ? undefined : `${id} on ${host}`));
  yield* twice('the MAC address', ({ mac }) => mac);
}

function* hostIssues(path: Path, { token, ca, fingerprint, insecure }: HostSettings): Issues {
  const waysToTrust = [ca, fingerprint, insecure].filter(Boolean);
  if (token === undefined) yield issue(path, 'needs a token: give proxmox-api-token, or its own token');
  if (waysToTrust.length > 1) yield issue(path, 'expected only one of ca, fingerprint and insecure');
}

function* existingVmIssues({ node, vm, member, hosts, path: nodePath }: VmSpec): Issues {
  const path = [...nodePath, 'proxmox'];
  if (member !== undefined) yield issue([...path, 'existing'], 'is the ID of one VM; list each as a node of its own');
  if (hosts.length > 1) yield issue([...path, 'host'], 'expected the one host that has the VM');
  if (node.leased && !node.name) yield issue(nodePath, 'needs a name, since its address comes from DHCP');
  for (const key of Object.keys(vm).filter((name) => name !== 'host' && name !== 'existing')) {
    yield issue([...path, key], 'has no effect: a VM that something else made is never changed');
  }
}

function* ownVmIssues(options: ProxmoxOptions, spec: VmSpec): Issues {
  const { name, address, leased } = spec.node;
  const path = [...spec.path, 'proxmox'];
  const at = [...spec.path, 'address'];
  const profile = profileOf(options, spec, spec.host);
  const { image, template, subnet, gateway, agent, ownSystem, 'public-keys': keys } = profile;
  if (!name) yield issue(spec.path, 'needs a name, by which its VM is found again');
  if (ownSystem) {
    const reason = 'since Talos brings its own image and has no SSH';
    if (image ?? template ?? keys) yield issue(path, `takes no image, template or public-keys, ${reason}`);
    if (agent === false) yield issue([...path, 'agent'], "cannot be off: Talos's image waits for it as it boots");
  } else if (!image && !template) yield issue(path, 'needs an image or a template, here or under proxmox.defaults');
  if (spec.id === CSI_ID) yield issue([...path, 'vm-id'], `${CSI_ID} is the ID that owns the CSI driver's volumes`);
  if (spec.vm.image && spec.vm.template) yield issue([...path, 'template'], 'expected either image or template');
  if (leased) {
    if (agent === false) yield issue([...path, 'agent'], 'is needed to learn an address from DHCP');
  } else if (familyOf(address)) {
    if (!subnet || !gateway) yield issue(at, 'needs subnet and gateway, under proxmox or proxmox.defaults');
    if (subnet && !contains(subnet, address)) yield issue(at, `${address} is not in the subnet ${subnet}`);
    if (address === gateway) yield issue(at, `${address} is the gateway`);
  } else yield issue(at, 'expected an IP address for its VM to have, or dhcp');
}
