// What Neutron has been asked for. It is read from the database in one query, because the API's small pages are slow.
import { run } from '../programs.ts';

export interface Rule {
  group: string;
  direction: 'ingress' | 'egress';
  protocol: string | null;
  min: number | null;
  max: number | null;
  remotePrefix: string | null;
  remoteGroup: string | null;
}

/** A port with two IPv4 addresses appears twice. */
export interface Port {
  id: string;
  network: string;
  mac: string;
  owner: string;
  device: string;
  address: string;
  cidr: string;
  /** 0 without port security. */
  secured: 0 | 1;
  groups: string[];
  /** The addresses or prefixes of its allowed address pairs. */
  pairs: string[];
}

export interface Router {
  id: string;
  snat: 0 | 1;
}

export interface FloatingIp {
  address: string;
  fixed: string;
  router: string;
}

/** Leaves out disabled resources, IPv6, and floating IPs that are not associated. */
export interface NeutronState {
  ports: Port[];
  routers: Router[];
  floatingIps: FloatingIp[];
  rules: Rule[];
}

const list = (item: string, source: string): string =>
  `JSON_EXTRACT(COALESCE((SELECT JSON_ARRAYAGG(${item}) FROM ${source}), '[]'), '$')`;

function object(fields: Record<string, string>): string {
  const pairs = Object.entries(fields).map(([name, value]) => `'${name}', ${value}`);
  return `JSON_OBJECT(${pairs.join(', ')})`;
}

const port: Record<keyof Port, string> = {
  id: 'p.id',
  network: 'p.network_id',
  mac: 'p.mac_address',
  owner: 'p.device_owner',
  device: 'p.device_id',
  address: 'a.ip_address',
  cidr: 's.cidr',
  secured: '(SELECT port_security_enabled FROM portsecuritybindings WHERE port_id = p.id)',
  groups: list('security_group_id', 'securitygroupportbindings WHERE port_id = p.id'),
  pairs: list('ip_address', "allowedaddresspairs WHERE port_id = p.id AND ip_address NOT LIKE '%:%'"),
};

const rule: Record<keyof Rule, string> = {
  group: 'security_group_id',
  direction: 'direction',
  protocol: 'protocol',
  min: 'port_range_min',
  max: 'port_range_max',
  remotePrefix: 'remote_ip_prefix',
  remoteGroup: 'remote_group_id',
};

const query = `SELECT ${object({
  ports: list(
    object(port),
    `ports p JOIN ipallocations a ON a.port_id = p.id JOIN subnets s ON s.id = a.subnet_id
     WHERE p.admin_state_up AND s.ip_version = 4`,
  ),
  routers: list(object({ id: 'id', snat: 'enable_snat' }), 'routers WHERE admin_state_up'),
  floatingIps: list(
    object({ address: 'floating_ip_address', fixed: 'fixed_ip_address', router: 'router_id' }),
    'floatingips WHERE fixed_port_id IS NOT NULL',
  ),
  rules: list(object(rule), "securitygrouprules WHERE ethertype = 'IPv4' AND remote_address_group_id IS NULL"),
})}`;

/** `inside` is the start of a command that runs in the cloud's system. */
export async function readNeutron(inside: [string, ...string[]]): Promise<NeutronState> {
  const json = await run([...inside, 'mariadb', '--raw', '--skip-column-names', '--execute', query, 'neutron']);
  return JSON.parse(json) as NeutronState;
}
