import { hostPort } from '../system/address.ts';
import type { Member } from './api/etcd.ts';
import { awaitsCloudProvider } from './cloud-provider.ts';
import type { Facts } from './distribution.ts';
import { knownNodes } from './record.ts';
import type { Survey, SurveyedNode } from './survey.ts';

/** What was found at a node's address, before the node is matched with the cluster's own records. */
export type ObservedHost = Pick<SurveyedNode, 'spec' | 'machine' | 'facts' | 'absence' | 'health'>;

/** Names each node, and finds its Node and its etcd member. The order of the list does not matter. */
export function identify(
  observed: readonly ObservedHost[],
  { record, live, members }: Pick<Survey, 'record' | 'live' | 'members'>,
): SurveyedNode[] {
  // The live cluster comes last, so that it overrides the state.
  const known = [...(record?.nodes ?? []), ...knownNodes(live?.registrations ?? [])];
  const knownByName = new Map(known.map((node) => [node.name, node]));
  const knownByAddress = new Map([...knownByName.values()].map((node) => [hostPort(node), node]));
  const registrations = new Map(live?.registrations.map((registration) => [registration.name, registration]));
  const namesByIp = new Map(live?.registrations.flatMap(({ name, nodeIps }) => nodeIps.map((ip) => [ip, name])));

  return observed.map((node) => {
    const { spec, facts } = node;
    const listedIp = facts?.nodeIp ?? spec.nodeIp ?? spec.address;
    const expectedName = spec.name ?? knownByAddress.get(hostPort(spec))?.name;
    const ownName = facts?.marker?.name ?? facts?.foreign?.name;
    const name = spec.name ?? ownName ?? expectedName ?? namesByIp.get(listedIp) ?? shortName(facts) ?? spec.address;
    const knownAs = ownName ?? name;
    const nodeIp = facts?.nodeIp ?? knownByName.get(name)?.nodeIp ?? listedIp;
    const member = memberOf({ name: knownAs, nodeIp }, members ?? []);
    const registration = registrations.get(knownAs);
    const awaitsInitialization = facts?.starting && facts.installedAs === 'worker' && awaitsCloudProvider(registration);
    return {
      ...node,
      ...(awaitsInitialization && { facts: { ...facts, running: true } }),
      name,
      knownAs,
      expectedName,
      nodeIp,
      registration,
      member,
      preflightErrors: [],
      differences: [],
    };
  });
}

/** A member that has never started has no name yet, only its address. */
export function memberOf(node: { name: string; nodeIp: string }, members: readonly Member[]): Member | undefined {
  return (
    members.find((member) => member.node === node.name) ??
    members.find((member) => member.node === '' && member.address === node.nodeIp)
  );
}

function shortName(facts: Facts | undefined): string | undefined {
  return facts?.hostName.split('.')[0]?.toLowerCase();
}
