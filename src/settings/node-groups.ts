// Expands each group of nodes into its members.
import type { Role } from '../cluster/spec.ts';
import type { ExpandedNode } from '../definitions/entry.ts';
import { countUp, familyOf } from '../system/address.ts';
import { issue, type Issues, type Path } from '../system/fields.ts';
import { machineSources, machineSourcesOf } from './definitions.ts';
import type { NodeSettings } from './nodes.ts';
import { LIMITS, type PartialSettings } from './schema.ts';

const ROLE_OF_LIST = { 'control-planes': 'control-plane', workers: 'worker' } as const;
const LONGEST_NAME = 63;

export type Node = Omit<NodeSettings, 'address' | 'count'> & ExpandedNode & { readonly isMachine: boolean };

function entriesOf(settings: PartialSettings): { entry: NodeSettings; role: Role; path: Path }[] {
  return (['control-planes', 'workers'] as const).flatMap((key) =>
    (settings[key] ?? []).map((entry, index) => ({ entry, role: ROLE_OF_LIST[key], path: [key, index] })),
  );
}

/** Stops at one node more than the limit, which is enough to refuse the settings. */
export function expandNodes(settings: PartialSettings): Node[] {
  const nodes: Node[] = [];
  const sourceOfGroups = machineSourcesOf(settings).find(({ claimsGroups }) => claimsGroups);
  for (const { entry, role, path } of entriesOf(settings)) {
    const { count, address: addresses, user = settings['ssh-user'] ?? '', ...own } = entry;
    const keys = { ...(count !== undefined && sourceOfGroups && { [sourceOfGroups.name]: {} }), ...own };
    const source = machineSources.findLast(({ name }) => keys[name]);
    const shared = { ...keys, user, role, path, isMachine: source !== undefined };
    const hasGuestAgent = source?.hasGuestAgent?.(keys) ?? false;
    for (let index = 0; index < (count ?? 1) && nodes.length <= LIMITS.nodes; index++) {
      const member = count === undefined ? undefined : index;
      const name = member === undefined ? entry.name : `${entry.name ?? role}-${index + 1}`;
      const [first = ''] = addresses;
      const given = addresses.length === 1 && familyOf(first) ? countUp(first, index) : (addresses[index] ?? first);
      // In a source's own network, the listed address is the internal one. The source reports where SSH reaches it.
      const isInternal = source?.hasOwnNetwork === true && given !== 'dhcp';
      const leased = isInternal || (source !== undefined && given === 'dhcp');
      const nodeIp = isInternal ? given : entry['node-ip'] && countUp(entry['node-ip'], index);
      // A name under .invalid never resolves.
      const address = leased ? `${name ?? nodes.length}.invalid` : given;
      nodes.push({ ...shared, name, address, 'node-ip': nodeIp, leased, hasGuestAgent, member });
    }
  }
  return nodes;
}

export function* groupIssues(settings: PartialSettings): Issues {
  for (const { entry, path } of entriesOf(settings)) {
    const { name = '', count, address } = entry;
    const at = [...path, 'address'];
    const [first = ''] = address;
    const countsUp = address.length === 1 && (familyOf(first) !== undefined || first === 'dhcp');
    if (count === undefined && address.length > 1) yield issue(at, 'expected one address; a list needs count');
    if (!count) continue;
    if (!countsUp && address.length < count) {
      yield issue(at, `expected an IP address to count up from, or a list of ${count}`);
    }
    if (`${name}-${count}`.length > LONGEST_NAME) yield issue([...path, 'name'], `is too long with -${count} appended`);
  }
  const total = settings['control-planes']?.reduce((sum, { count = 1 }) => sum + count, 0);
  if (total === 0) yield issue(['control-planes'], 'expected at least one control plane');
  if (total && total > LIMITS.controlPlanes) {
    yield issue(['control-planes'], `expected at most ${LIMITS.controlPlanes} in all`);
  }
}
