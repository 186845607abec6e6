// Finds settings that are valid by themselves but make no sense together. Invalid keys are left out before this runs.
import { bringsOwnObjects } from '../addons/manifests.ts';
import { backupIssues } from '../backups/settings.ts';
import { issueAt } from '../definitions/node-config.ts';
import { familyOf, hostPort } from '../system/address.ts';
import { clashes, uniqueBy } from '../system/collections.ts';
import { messageOf } from '../system/errors.ts';
import { formatPath, issue, type Issue, type Issues } from '../system/fields.ts';
import { readPrivateKey } from '../system/ssh/keys.ts';
import { andList, orList } from '../system/text.ts';
import { distributionOf, distributions, machineSources, machineSourcesOf } from './definitions.ts';
import { evaluate, type Evaluation } from './derive.ts';
import { expandNodes, groupIssues, type Node } from './node-groups.ts';
import { addOnIssues, disabledComponentsOf } from './platform.ts';
import { podPoolIssues } from './pod-pools.ts';
import { cidrsOf, rangeIssues } from './ranges.ts';
import { LIMITS, type PartialSettings } from './schema.ts';

export function* inconsistencies(given: PartialSettings, isInvalid: (key: string) => boolean): Issues {
  const evaluation = evaluate(given);
  const { settings, nodes, config, cluster, addOns } = evaluation;
  const distribution = distributionOf(settings);
  const unused = settings.distribution === undefined ? [] : distributions.filter((one) => one !== distribution);
  const ofGroups = [...groupIssues(settings)];
  const ofRanges = distinct(rangeIssues(settings, config));
  // The mask sizes are in the distribution's section, so they are unknown while that is invalid.
  const canSizePools = ofRanges.length === 0 && !isInvalid(distribution.name) && nodes.length <= LIMITS.nodes;
  const ofKubernetes = (): Issue[] => [
    ...distribution.issues(settings, nodes, { config, addOns, disabled: disabledComponentsOf(settings, addOns) }),
    ...kubeProxyIssues(evaluation),
    ...(canSizePools ? podPoolIssues(settings, config, addOns) : []),
  ];
  yield* ofGroups.length > 0 ? ofGroups : repeatedNodes(nodes);
  yield* vipIssues(settings, nodes);
  yield* ofRanges;
  yield* keyIssues(settings);
  for (const other of unused) yield* distinct(other.issuesIfUnused(settings, nodes, distribution));
  yield* backupIssues(settings.backups);
  yield* addOnIssues(settings, cluster, addOns);
  yield* settings.distribution === 'none' ? needsKubernetes(evaluation) : distinct(ofKubernetes());
}

/** Call it only once every setting of the nodes and machines is valid and has been read. */
export function* machineIssues(settings: PartialSettings): Issues {
  const nodes = expandNodes(settings);
  const { podCidrs, serviceCidrs } = cidrsOf(settings);
  const [last, ...others] = machineSourcesOf(settings).toReversed();
  const reason = last?.hasOwnNetwork ? ', whose servers have a network of their own' : '';
  for (const { name } of others) yield issue([name], `cannot stand beside ${last?.name ?? ''}${reason}`);
  for (const source of machineSources) {
    const { name, requiredKey = `the section ${name}` } = source;
    const options = source.optionsOf(settings, nodes, distributionOf(settings));
    const node = nodes.find((one) => one[name]);
    if (options !== undefined) yield* distinct(source.issues?.(options, nodes, [...podCidrs, ...serviceCidrs]) ?? []);
    else if (node) yield issue([...node.path, name], `needs ${requiredKey}`);
  }
  const choices = orList(machineSources.map(({ name }) => name));
  if (settings.distribution === 'none' && !last) {
    yield issue(['distribution'], `none makes machines only, so it needs ${choices}`);
  }
}

/** One setting may be wrong on many nodes. */
function distinct(issues: Issues): Issue[] {
  return uniqueBy([...issues], ({ path, message }) => `${formatPath(path)} ${message}`);
}

function* repeatedNodes(nodes: readonly Node[]): Issues {
  const repeats = (what: string, valueOf: (node: Node) => string | undefined): Issue[] =>
    clashes(nodes, valueOf).flatMap(([value, group]) =>
      group.slice(1).map(({ path }) => issue(path, `the ${what} ${value} is listed twice`)),
    );
  if (nodes.length > LIMITS.nodes) yield issue(['workers'], `expected at most ${LIMITS.nodes} nodes in all`);
  yield* repeats('address', (node) => (node.port === 22 ? node.address : hostPort(node)));
  yield* repeats('name', ({ name }) => name);
  yield* repeats('node-ip', (node) => node['node-ip']);
}

function* vipIssues(settings: PartialSettings, nodes: readonly Node[]): Issues {
  const vip = settings['api-vip'];
  if (!vip?.managed) return;
  const [primary = ''] = cidrsOf(settings).podCidrs;
  if (nodes.some((node) => [node.address, node['node-ip']].includes(vip.address))) {
    yield issue(['api-vip'], `${vip.address} is a node's address; expected one that no machine has`);
  } else if (familyOf(primary) !== familyOf(vip.address)) {
    yield issue(['api-vip'], `${vip.address} is not of the family of the first pod-cidr, ${primary}`);
  }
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
  if (mayBeReplaced) return [];
  const other = cni === 'cilium' ? 'cilium.replace-kube-proxy is not true' : 'cni is flannel';
  return issueAt(shared?.enabled('disable-kube-proxy'), `turns kube-proxy off, but ${other}, so no Service would work`);
}

function* needsKubernetes({ settings, addOns }: Evaluation): Issues {
  const wanted = [...addOns.map(({ name }) => name), ...(settings.hooks?.['after-up'].length ? ['after-up'] : [])];
  if (wanted.length > 0) yield issue(['distribution'], `is none, so there is no Kubernetes for ${andList(wanted)}`);
}

function* keyIssues(settings: PartialSettings): Issues {
  const { 'ssh-private-key': key, 'ssh-key-passphrase': passphrase } = settings;
  try {
    if (key !== undefined) readPrivateKey(key, passphrase);
  } catch (error) {
    yield issue(['ssh-private-key'], messageOf(error));
  }
}
