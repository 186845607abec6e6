// Neutron, Nova and Glance in memory, behind the fake Keystone. Every operation finishes at once.
// It has only the calls and refusals that these tests need. lab/scenarios/openstack.test.ts runs the real services.
import { cloud, type Answer } from './keystone.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Resource = Record<string, any>;

const FLAVOR = { id: 'f1', name: 'small', vcpus: 2, ram: 2048, disk: 20 };
const IMAGE = { id: 'i1', name: 'debian', status: 'active', created_at: '2020', min_ram: 0, min_disk: 0 };
const conflict = (message: string): Answer => [409, { error: { message } }];

export class FakeCloud {
  /** The resources, by the key of their list in the API. */
  readonly all: Record<string, Resource[]> = {
    networks: [],
    subnets: [],
    routers: [],
    ports: [],
    floatingips: [],
    security_groups: [],
    servers: [],
    keypairs: [],
    server_groups: [],
  };
  /** The next call that matches is carried out, and then its connection is dropped. */
  loseReplyTo: RegExp | undefined;
  /** The next server ends in ERROR with this fault. */
  spawnFault: string | undefined;
  private serial = 100;

  listen() {
    return cloud((call, _token, body) => {
      const [method, url] = call.split(' ');
      const answer = this.answer(method, new URL(url, 'http://127.0.0.1'), JSON.parse(body || '{}'));
      if (!this.loseReplyTo?.test(call)) return answer;
      this.loseReplyTo = undefined;
      return [0];
    });
  }

  named(collection: string, name: string) {
    return this.all[collection].filter((resource) => resource.name === name)[0];
  }

  remove(collection: string, resource: Resource) {
    this.all[collection] = this.all[collection].filter((other) => other !== resource);
    const { ports, floatingips, subnets } = this.all;
    for (const port of ports) {
      if (port.device_id === resource.id) Object.assign(port, { device_id: '', device_owner: '' });
    }
    for (const floating of floatingips) if (floating.port_id === resource.id) floating.port_id = null;
    this.all.subnets = subnets.filter(({ network_id }) => network_id !== resource.id);
  }

  private answer(method: string, { pathname, searchParams }: URL, body: Resource): Answer {
    const [, , segment, id, action, tag] = pathname.replace(/\/v2(\.0)?\//, '/').split('/');
    const collection = segment.replace(/^os-/, '').replaceAll('-', '_');
    if (collection === 'flavors') return [200, { flavors: [FLAVOR] }];
    if (collection === 'images') return [200, { images: [IMAGE] }];
    if (searchParams.has('router:external')) return [200, { networks: [{ id: 'ext', name: 'public' }] }];
    if (collection === 'security_group_rules') return this.addRule(body.security_group_rule);
    if (!(collection in this.all)) return [404];

    const singular = collection.slice(0, -1);
    if (method === 'GET' && (id === undefined || id === 'detail')) {
      const listed = this.all[collection].map((one) => (collection === 'keypairs' ? { keypair: one } : one));
      return [200, { [collection]: listed }];
    }
    if (id === undefined) return this.create(collection, body[singular]);

    const found = this.all[collection].find((one) => one.id === id);
    if (!found) return [404];
    if (method === 'DELETE') return this.delete(collection, found);
    if (action === 'tags') found.tags.push(tag);
    else if (action === 'add_router_interface') this.attach(found, body.subnet_id);
    else if (action === 'remove_router_interface') this.remove('ports', this.byId('ports', body.port_id));
    else if (action !== undefined) return [501];
    else if (method === 'PUT') Object.assign(found, body[singular]);
    return [200, { [singular]: found }];
  }

  private create(collection: string, fields: Resource): Answer {
    const id = collection === 'keypairs' ? fields.name : `id-${++this.serial}`;
    const resource: Resource = { id, description: '', tags: [], admin_state_up: true, ...fields };
    const { ports, floatingips } = this.all;
    if (collection === 'subnets') resource.dns_nameservers ??= [];
    if (collection === 'security_groups') {
      const outbound = (ethertype: string) => ({ id: `${id}-${ethertype}`, direction: 'egress', ethertype });
      resource.security_group_rules = ['IPv4', 'IPv6'].map(outbound);
    }
    if (collection === 'ports') {
      const [fixed] = resource.fixed_ips;
      fixed.ip_address ??= `10.20.0.${this.serial}`;
      if (ports.some((port) => port.fixed_ips[0].ip_address === fixed.ip_address)) return conflict('address in use');
      Object.assign(resource, { device_id: fields.device_id ?? '', device_owner: fields.device_owner ?? '' });
    }
    if (collection === 'floatingips') {
      if (floatingips.some(({ port_id }) => port_id === fields.port_id)) return conflict('the port has a floating IP');
      resource.floating_ip_address = `192.0.2.${this.serial}`;
    }
    if (collection === 'servers') {
      const port = this.byId('ports', fields.networks[0].port);
      if (port.device_id) return conflict('port in use');
      Object.assign(resource, { flavor: { ...FLAVOR, original_name: FLAVOR.name }, image: {}, updated: '2020-01-01' });
      if (this.spawnFault) Object.assign(resource, { status: 'ERROR', fault: { message: this.spawnFault } });
      else {
        Object.assign(resource, { status: 'ACTIVE', 'OS-SRV-USG:launched_at': '2020-01-01' });
        Object.assign(port, { device_id: id, device_owner: 'compute:nova' });
      }
      this.spawnFault = undefined;
    }
    this.all[collection].push(resource);
    return [201, { [collection.slice(0, -1)]: resource }];
  }

  private delete(collection: string, resource: Resource): Answer {
    const isInUse = this.all.ports.some(({ network_id, device_id, security_groups }) =>
      [network_id, device_id, ...security_groups].includes(resource.id),
    );
    if (isInUse && collection !== 'servers') return conflict(`${resource.id} is in use`);
    this.remove(collection, resource);
    return [204];
  }

  private addRule(rule: Resource): Answer {
    this.byId('security_groups', rule.security_group_id).security_group_rules.push({
      ...rule,
      id: `rule-${++this.serial}`,
    });
    return [201];
  }

  private attach(router: Resource, subnetId: string) {
    this.create('ports', {
      network_id: this.byId('subnets', subnetId).network_id,
      device_id: router.id,
      device_owner: 'network:router_interface',
      fixed_ips: [{ subnet_id: subnetId, ip_address: '10.20.0.1' }],
      security_groups: [],
    });
  }

  private byId(collection: string, id: string) {
    return this.all[collection].filter((resource) => resource.id === id)[0];
  }
}
