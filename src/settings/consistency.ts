// Finds settings that are valid by themselves but make no sense together. Invalid keys are left out before this runs.
import { bringsOwnObjects } from '../addons/manifests.ts';
import { backupIssues } from '../backups/settings.ts';
import { issueAt } from '../definitions/node-config.ts';
import { familyOf, hostPort } from '../system/address.ts';
import { clashes } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { formatPath, issue, type Issue } from '../system/fields.ts';
import { readPrivateKey } from '../system/ssh/private-key.ts';
import { andList, orList } from '../system/text.ts';
import { distributionOf, distributions, machineSources, machineSourcesOf } from './definitions.ts';
import { evaluate, type Evaluation } from './derive.ts';
import { expandNodes, groupIssues, type Node } from './node-groups.ts';
import { addOnIssues, disabledComponentsOf } from './platform.ts';
import { podPoolIssues } from './pod-pools.ts';
import { cidrsOf, rangeIssues } from './ranges.ts';
import { LIMITS, type PartialSettings } from './schema.ts';

export function inconsistencies(given: PartialSettings, isInvalid: (key: string) => boolean): Issue[] {
  const evaluation = evaluate(given);
  const { settings, nodes, config, cluster, addOns } = evaluation;
  const distribution = distributionOf(settings);
  const unused = settings.distribution === undefined ? [] : distributions.filter((one) => one !== distribution);
  const ofGroups = groupIssues(settings);
  const ofRanges = rangeIssues(settings, config);
  // The mask sizes are in the distribution's section, so they are unknown while that is invalid.
  const canSizePools = ofRanges.length === 0 && !isInvalid(distribution.name) && nodes.length <= LIMITS.nodes;
  const ofKubernetes = (): Issue[] => [
    ...distribution.issues(settings, nodes, { config, addOns, disabled: disabledComponentsOf(settings, addOns) }),
    ...kubeProxyIssues(evaluation),
    ...(canSizePools ? podPoolIssues(settings, config, addOns) : []),
  ];
  return [
    ...(ofGroups.length > 0 ? ofGroups : repeatedNodes(nodes)),
    ...vipIssues(settings, nodes),
    ...distinct(ofRanges),
    ...keyIssues(settings),
    ...distinct(unused.flatMap((other) => other.issuesIfUnused(settings, nodes, distribution))),
    ...backupIssues(settings.backups),
    ...addOnIssues(settings, cluster, addOns),
    ...(settings.distribution === 'none' ? needsKubernetes(evaluation) : distinct(ofKubernetes())),
  ];
}

/** Call it only once every setting of the nodes and machines is valid and has been read. */
export function machineIssues(settings: PartialSettings): Issue[] {
  const nodes = expandNodes(settings);
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const given = machineSourcesOf(settings);
  const [last, ...others] = given.toReversed();
  const reason = last?.hasOwnNetwork ? ', whose servers have a network of their own' : '';
  return [
    ...others.map(({ name }) => ({ path: [name], message: `cannot stand beside ${last?.name ?? ''}${reason}` })),
    ...machineSources.flatMap((source) => {
      const { name, requiredKey = `the section ${name}` } = source;
      const options = source.optionsOf(settings, nodes, distributionOf(settings));
      if (options !== undefined) return source.issues?.(options, nodes, [...podCidrs, ...serviceCidrs]) ?? [];
      const node = nodes.find((one) => one[name]);
      return issue([...(node?.path ?? []), name], node, `needs ${requiredKey}`);
    }),
    ...issue(
      ['distribution'],
      settings.distribution === 'none' && given.length === 0,
      `none makes machines only, so it needs ${orList(machineSources.map(({ name }) => name))}`,
    ),
  ];
}

/** One setting may be wrong on many nodes. */
function distinct(issues: readonly Issue[]): Issue[] {
  return [...new Map(issues.map((one) => [`${formatPath(one.path)} ${one.message}`, one])).values()];
}

function repeatedNodes(nodes: readonly Node[]): Issue[] {
  const repeats = (what: string, keyOf: (node: Node) => string | undefined): Issue[] =>
    clashes(nodes, keyOf).flatMap(([key, group]) =>
      group.slice(1).map(({ path }) => ({ path, message: `the ${what} ${key} is listed twice` })),
    );
  return [
    ...issue(['workers'], nodes.length > LIMITS.nodes, `expected at most ${LIMITS.nodes} nodes in all`),
    ...repeats('address', (node) => (node.port === 22 ? node.address : hostPort(node))),
    ...repeats('name', ({ name }) => name),
    ...repeats('node-ip', (node) => node['node-ip']),
  ];
}

function vipIssues(settings: PartialSettings, nodes: readonly Node[]): Issue[] {
  const vip = settings['api-vip'];
  if (!vip?.managed) return [];
  const wrong = (message: string): Issue[] => [{ path: ['api-vip'], message: `${vip.address} ${message}` }];
  if (nodes.some((node) => [node.address, node['node-ip']].includes(vip.address))) {
    return wrong("is a node's address; expected one that no machine has");
  }
  const [primary = ''] = cidrsOf(settings).podCidrs;
  return familyOf(primary) === familyOf(vip.address)
    ? []
    : wrong(`is not of the family of the first pod-cidr, ${primary}`);
}

function kubeProxyIssues({ settings, config: { shared } }: Evaluation): Issue[] {
  const { cni, cilium } = settings;
  if (cilium?.['replace-kube-proxy']) {
    const message = 'keeps kube-proxy, but cilium.replace-kube-proxy turns it off';
    return issueAt(shared?.explicitlyFalse('disable-kube-proxy'), message);
  }
  const byValues = cilium?.values.kubeProxyReplacement;
  const mayBeReplaced =
    cni === 'cilium' ? byValues === true || byValues === 'true' : cni !== 'flannel' || bringsOwnObjects(settings);
  const other = cni === 'cilium' ? 'cilium.replace-kube-proxy is not true' : 'cni is flannel';
  return issueAt(
    !mayBeReplaced && shared?.enabled('disable-kube-proxy'),
    `turns kube-proxy off, but ${other}, so no Service would work`,
  );
}

function needsKubernetes({ settings, addOns }: Evaluation): Issue[] {
  const wanted = [...addOns.map(({ name }) => name), ...(settings.hooks?.['after-up'].length ? ['after-up'] : [])];
  return issue(['distribution'], wanted.length > 0, `is none, so there is no Kubernetes for ${andList(wanted)}`);
}

function keyIssues({ 'ssh-private-key': key, 'ssh-key-passphrase': passphrase }: PartialSettings): Issue[] {
  try {
    if (key !== undefined) readPrivateKey(key, passphrase);
    return [];
  } catch (error) {
    return [{ path: ['ssh-private-key'], message: messageOf(error) }];
  }
}
