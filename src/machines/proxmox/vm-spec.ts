// What the settings say about each VM. Pure.
import { keyOf, type NodeSpec } from '../../cluster/spec.ts';
import { contains, countMacUp, familyOf } from '../../system/address.ts';
import { clashes } from '../../system/collections.ts';
import { issue, type Issue, type Path } from '../../system/fields.ts';
import { orList } from '../../system/text.ts';
import { DEFAULTS, type HostSettings, type Profile, type ProxmoxSettings, type VmSettings } from './settings.ts';
import { CSI_ID } from './vm.ts';

/** A listed node that is a VM. */
export interface VmNode {
  readonly node: Pick<NodeSpec, 'name' | 'role' | 'address' | 'port' | 'user' | 'leased'>;
  readonly vm: VmSettings;
  /** The node's index in its group, if it is in one. */
  readonly member: number | undefined;
  readonly path: Path;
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
  /** The distribution brings the VMs' operating system, which has a guest agent and no logins. */
  readonly ownSystem: boolean;
}

export type FullProfile = Profile &
  typeof DEFAULTS &
  Pick<ProxmoxOptions, 'ownSystem'> & { readonly diskIsGiven: boolean };

export function proxmoxOptions(
  settings: ProxmoxSettings,
  token: string | undefined,
  vmNodes: readonly VmNode[],
  ownSystem = false,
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

export function proxmoxIssues(options: ProxmoxOptions): Issue[] {
  const { hosts, vmSpecs } = options;
  const twice = (what: string, valueOf: (spec: VmSpec) => string | undefined): Issue[] =>
    clashes(vmSpecs, valueOf).flatMap(([value, [, second]]) =>
      issue([...(second?.path ?? []), 'proxmox'], true, `${what} ${value} is given twice`),
    );
  const all = [
    ...[...hosts].flatMap(([name, host]) => hostIssues(['proxmox', 'hosts', name], host)),
    ...vmSpecs.flatMap((spec) => vmSpecIssues(options, spec)),
    ...twice('the VM ID', ({ id, host }) => (id === undefined ? undefined : `${id} on ${host}`)),
    ...twice('the MAC address', ({ mac }) => mac),
  ];
  // The members of a group repeat the same issues.
  return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}

function hostIssues(path: Path, { token, ca, fingerprint, insecure }: HostSettings): Issue[] {
  return [
    ...issue(path, token === undefined, 'needs a token: give proxmox-api-token, or its own token'),
    ...issue(
      path,
      [ca, fingerprint, insecure].filter(Boolean).length > 1,
      'expected only one of ca, fingerprint and insecure',
    ),
  ];
}

function vmSpecIssues(options: ProxmoxOptions, spec: VmSpec): Issue[] {
  const { node, vm, member, hosts } = spec;
  const path = [...spec.path, 'proxmox'];
  const known = [...options.hosts.keys()];
  if (hosts.length === 0 || hosts.some((host) => !known.includes(host))) {
    return issue([...path, 'host'], true, `expected ${orList(known)}`);
  }
  if (vm.existing !== undefined) {
    const others = Object.keys(vm).filter((key) => key !== 'host' && key !== 'existing');
    return [
      ...issue([...path, 'existing'], member !== undefined, 'is the ID of one VM; list each as a node of its own'),
      ...issue([...path, 'host'], hosts.length > 1, 'expected the one host that has the VM'),
      ...issue(spec.path, node.leased && !node.name, 'needs a name, since its address comes from DHCP'),
      ...others.flatMap((key) =>
        issue([...path, key], true, 'has no effect: a VM that something else made is never changed'),
      ),
    ];
  }

  const profile = profileOf(options, spec, spec.host);
  const { image, template, subnet, gateway, agent, ownSystem, 'public-keys': keys } = profile;
  const at = [...spec.path, 'address'];
  const isStatic = !node.leased && familyOf(node.address) !== undefined;
  return [
    ...issue(spec.path, !node.name, 'needs a name, by which its VM is found again'),
    ...issue(
      path,
      ownSystem && (image ?? template ?? keys),
      'takes no image, template or public-keys, since Talos brings its own image and has no SSH',
    ),
    ...issue([...path, 'agent'], ownSystem && agent === false, "cannot be off: Talos's image waits for it as it boots"),
    ...issue(path, !ownSystem && !image && !template, 'needs an image or a template, here or under proxmox.defaults'),
    ...issue([...path, 'vm-id'], spec.id === CSI_ID, `${CSI_ID} is the ID that owns the CSI driver's volumes`),
    ...issue([...path, 'template'], vm.image && vm.template, 'expected either image or template'),
    ...issue([...path, 'agent'], node.leased && agent === false, 'is needed to learn an address from DHCP'),
    ...issue(at, !node.leased && !isStatic, 'expected an IP address for its VM to have, or dhcp'),
    ...issue(at, isStatic && !(subnet && gateway), 'needs subnet and gateway, under proxmox or proxmox.defaults'),
    ...issue(
      at,
      isStatic && subnet && !contains(subnet, node.address),
      `${node.address} is not in the subnet ${subnet ?? ''}`,
    ),
    ...issue(at, isStatic && node.address === gateway, `${node.address} is the gateway`),
  ];
}
