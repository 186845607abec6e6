import type { User } from '../access.ts';
import type { Cluster, Node } from '../cluster.ts';
import { badParameters } from '../errors.ts';
import { vmId } from '../schema/formats.ts';
import { missing, oneOf, text } from '../schema/parameters.ts';
import type { Call, Route } from './route.ts';

const version = { version: '9.2.11', release: '9.2', repoid: '00000000' };
const usualPaths = ['/', '/access', '/access/groups', '/nodes', '/pool', '/sdn', '/storage', '/vms'];

const memoryUsed = (cluster: Cluster, node: Node): number =>
  cluster.vmsOn(node).reduce((sum, vm) => sum + (vm.running ? Number(vm.status.maxmem) : 0), 0);

function nodeEntry(cluster: Cluster, node: Node, user: User): object {
  const entry = { id: `node/${node.name}`, type: 'node', node: node.name };
  if (node.state === 'off') return { ...entry, status: 'offline' };
  const figures = { maxcpu: node.cpus, maxmem: node.memory, mem: memoryUsed(cluster, node) };
  return { ...entry, status: 'online', level: '', ...(user.may(`/nodes/${node.name}`, 'Sys.Audit') && figures) };
}

/** Tags and locks are current. The rest is as each node last reported it: a new VM, or a dead node's, has no name. */
function vmEntries({ cluster, user }: Call): object[] {
  const vms = [...cluster.vms.values()];
  if (Date.now() - cluster.statistics.taken >= cluster.timing.statistics) {
    const reports = vms.map(({ id, status: { name, status, uptime, cpus, maxmem, maxdisk, template = 0 } }) => {
      return [id, { name, status, uptime, maxcpu: cpus, maxmem, maxdisk, template }] as const;
    });
    cluster.statistics = { taken: Date.now(), vms: new Map(reports) };
  }
  return vms
    .filter(({ id }) => user.may(`/vms/${id}`, 'VM.Audit'))
    .map(({ id, node, config: { tags, lock } }) => {
      const report = node.state === 'off' ? undefined : cluster.statistics.vms.get(id);
      return { id: `qemu/${id}`, type: 'qemu', vmid: id, node: node.name, status: 'unknown', ...report, tags, lock };
    });
}

const storageEntries = (node: Node, user: User): object[] =>
  node.storages
    .filter(({ id }) => user.may(`/storage/${id}`, 'Datastore.Audit'))
    .map(({ id, used, settings: { type, content, total, shared = false } }) => ({
      id: `storage/${node.name}/${id}`,
      type: 'storage',
      storage: id,
      node: node.name,
      plugintype: type,
      content: content.join(),
      shared: Number(shared),
      ...(node.state === 'off' ? { status: 'unknown' } : { status: 'available', disk: used, maxdisk: total }),
    }));

function resources(call: Call): object[] {
  const { cluster, user, parameters } = call;
  const byType: Record<string, object[]> = {
    vm: vmEntries(call),
    node: cluster.nodes.map((node) => nodeEntry(cluster, node, user)),
    storage: cluster.nodes.flatMap((node) => storageEntries(node, user)),
  };
  return parameters.type ? (byType[parameters.type] ?? []) : Object.values(byType).flat();
}

function membership({ cluster, node: asked }: Call): object[] {
  const { name, nodes, quorate } = cluster;
  const members = nodes.map((node, index) => ({
    id: `node/${node.name}`,
    type: 'node',
    name: node.name,
    ip: node.address,
    nodeid: name ? index + 1 : 0,
    local: Number(node === asked),
    online: Number(node.state !== 'off'),
    level: '',
  }));
  const size = nodes.length;
  const whole = { id: 'cluster', type: 'cluster', name, nodes: size, version: size, quorate: Number(quorate) };
  return name ? [whole, ...members] : members;
}

function nextId({ cluster, parameters, vmid }: Call): string {
  if (parameters.vmid && cluster.vms.has(vmid)) throw badParameters({ vmid: `VM ${vmid} already exists` });
  let free = parameters.vmid ? vmid : 100;
  while (cluster.vms.has(free)) free += 1;
  // Text, although the schema promises an integer.
  return String(free);
}

function permissions({ user, parameters: { path } }: Call): object {
  if (path) return { [path]: user.privilegesOn(path) };
  const paths = [...usualPaths, ...user.grants.map((grant) => grant.path)];
  const held = paths.map((each) => [each, user.privilegesOn(each)] as const);
  return Object.fromEntries(held.filter(([, privileges]) => Object.keys(privileges).length > 0));
}

function network({ cluster, node, user, parameters: { type = 'include_sdn' } }: Call): object[] {
  const mayUse = (bridge: string): boolean => {
    const path = cluster.networkPath(bridge);
    const vlans = user.grants.map((grant) => grant.path).filter((granted) => granted.startsWith(`${path}/`));
    return [path, ...vlans].some((each) => user.may(each, 'SDN.Audit', 'SDN.Use'));
  };
  const bridges = node.bridges.filter(mayUse).map((iface) => ({
    iface,
    type: 'bridge',
    active: 1,
    autostart: 1,
    ...(iface === 'vmbr0' && { address: node.address, cidr: `${node.address}/24`, bridge_ports: 'eno1' }),
  }));
  const wanted = type.replace(/^any_(local_)?/, '');
  const local = [{ iface: 'eno1', type: 'eth', active: 1 }, ...bridges].filter((found) =>
    [found.type, 'include_sdn'].includes(wanted),
  );
  const vnets = ['any_bridge', 'include_sdn', 'vnet'].includes(type) ? [...cluster.vnets.keys()].filter(mayUse) : [];
  return [...local, ...vnets.map((iface) => ({ iface, type: 'vnet', active: '1' }))];
}

function nodeStatus({ cluster, node }: Call): object {
  const used = memoryUsed(cluster, node);
  return {
    pveversion: `pve-manager/${version.version}/${version.repoid}`,
    cpuinfo: { cpus: node.cpus, cores: node.cpus, sockets: 1 },
    memory: { total: node.memory, used, free: node.memory - used, available: node.memory - used },
  };
}

const interfaceTypes = `bridge bond eth alias vlan fabric OVSBridge OVSBond OVSPort OVSIntPort vnet
  any_bridge any_local_bridge include_sdn`;

export const clusterRoutes: Route[] = [
  { method: 'GET', path: '/version', answer: () => version },
  {
    method: 'GET',
    path: '/access/permissions',
    parameters: { path: text, userid: missing(text) },
    answer: permissions,
  },
  { method: 'GET', path: '/cluster/resources', parameters: { type: oneOf('vm storage node sdn') }, answer: resources },
  { method: 'GET', path: '/cluster/status', needs: ['/', 'Sys.Audit'], answer: membership },
  { method: 'GET', path: '/cluster/nextid', parameters: { vmid: vmId }, answer: nextId },
  {
    method: 'GET',
    path: '/nodes',
    answer: ({ cluster, user }) =>
      cluster.nodes.map((node) => ({ ...nodeEntry(cluster, node, user), ssl_fingerprint: node.fingerprint })),
  },
  { method: 'GET', path: '/nodes/{node}/status', needs: ['/nodes/{node}', 'Sys.Audit'], answer: nodeStatus },
  { method: 'GET', path: '/nodes/{node}/network', parameters: { type: oneOf(interfaceTypes) }, answer: network },
];
