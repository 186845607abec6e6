// What the settings say about the servers and their network. Pure.
import { holds, type Range } from '../../addons/address-pool.ts';
import type { Role } from '../../cluster/spec.ts';
import { overlap } from '../../system/address.ts';
import { isDefined } from '../../system/collections.ts';
import { issue, type Issue, type Issues, type Path } from '../../system/fields.ts';
import { blocksOf, liesIn, only, sizeOf, usableIn, without } from './ranges.ts';
import type { OpenStackSettings, Shape } from './settings.ts';

export const ADMIN_HOST = 'admin-host';

// Neutron's default for max_allowed_address_pair, which its API does not report.
export const MAX_ADDRESS_PAIRS = 10;
// Neutron's DHCP servers take an address each.
const SPARE_ADDRESSES = 3;

/** A server that the settings ask for. */
export interface VmSpec extends Shape {
  readonly key: string;
  readonly role: Role | typeof ADMIN_HOST;
  readonly user: string;
  /** If it is undefined, Neutron chooses the address. */
  readonly address?: string | undefined;
}

export interface OpenStackOptions {
  readonly settings: OpenStackSettings;
  readonly cluster: string;
  /** The nodes, without the admin host. */
  readonly vmSpecs: readonly VmSpec[];
  readonly defaultUser: string;
  /** The API port of an operating system that has no SSH, and so takes no users or keys. */
  readonly systemPort: number | undefined;
  readonly vip: string | undefined;
  readonly ingressVip: string | undefined;
  readonly loadBalancerPool: readonly Range[];
}

export function adminHostOf({ settings, defaultUser }: OpenStackOptions): VmSpec | undefined {
  const shape = settings[ADMIN_HOST];
  return shape ? { ...shape, key: ADMIN_HOST, role: ADMIN_HOST, user: defaultUser } : undefined;
}

export function allSpecs(options: OpenStackOptions): VmSpec[] {
  return [...options.vmSpecs, adminHostOf(options)].filter(isDefined);
}

/** The addresses that any node may announce for a Service. */
export function serviceRanges({ ingressVip, loadBalancerPool }: OpenStackOptions): Range[] {
  return [...loadBalancerPool, ...(ingressVip ? [only(ingressVip)] : [])];
}

/** The addresses that Neutron may hand out. */
export function freeRanges(options: OpenStackOptions): Range[] {
  const chosen = [options.vip, ...options.vmSpecs.map(({ address }) => address)].filter(isDefined);
  return without(usableIn(options.settings.subnet), [...chosen.map(only), ...serviceRanges(options)]);
}

/** `pathOf` gives a node's entry in the settings. */
export function* openstackIssues(
  options: OpenStackOptions,
  clusterRanges: readonly string[],
  pathOf: (spec: VmSpec) => Path,
): Issues {
  const { settings, vmSpecs, vip, ingressVip, loadBalancerPool, systemPort } = options;
  const { subnet } = settings;
  const usable = usableIn(subnet);
  const expected = `expected an address from ${usable.first} to ${usable.last}, in openstack.subnet`;
  const outside = (path: Path, address: string | undefined): Issue[] =>
    address === undefined || holds(usable, address) ? [] : [issue(path, `${expected}, not ${address}`)];
  const misplaced = [
    ...outside(['api-vip'], vip),
    ...outside(['ingress-vip'], ingressVip),
    ...loadBalancerPool.flatMap(({ first, last }) =>
      outside(['load-balancer-pool'], holds(usable, first) ? last : first),
    ),
    ...vmSpecs.flatMap((spec) => outside([...pathOf(spec), 'address'], spec.address)),
  ];
  yield* misplaced.length > 0 ? misplaced : roomIssues(options);
  const clash = clusterRanges.find((range) => overlap(range, subnet));
  if (clash) yield issue(['openstack', 'subnet'], `overlaps ${clash}, which pods or Services use`);
  if (settings['allow-from'].every((range) => liesIn(range, subnet))) {
    const message = "is inside the subnet; expected a range that holds the runner's public address";
    yield issue(['openstack', 'allow-from'], message);
  }
  for (const key of [ADMIN_HOST, 'public-keys'] as const) {
    if (systemPort && settings[key]) yield issue(['openstack', key], 'is not for Talos, which has no SSH');
  }
  for (const spec of vmSpecs) {
    if (spec.key === ADMIN_HOST) yield issue([...pathOf(spec), 'name'], "is the admin host's");
  }
}

function* roomIssues(options: OpenStackOptions): Issues {
  const free = freeRanges(options).reduce((sum, range) => sum + sizeOf(range), 0);
  const needed = allSpecs(options).filter(({ address }) => address === undefined).length + SPARE_ADDRESSES;
  if (free < needed) {
    yield issue(['openstack', 'subnet'], `has ${free} addresses left to hand out, and ${needed} are needed`);
  }
  const pairs = serviceRanges(options).flatMap(blocksOf).length + Number(options.vip !== undefined);
  if (pairs > MAX_ADDRESS_PAIRS) {
    const problem = `takes ${pairs} entries on each port, with the VIPs, and Neutron allows ${MAX_ADDRESS_PAIRS}`;
    yield issue(['load-balancer-pool'], `${problem}; write it as a CIDR`);
  }
}
