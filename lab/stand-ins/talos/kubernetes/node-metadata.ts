// The labels, annotations and taints that Talos keeps on its Node. It changes only those that it owns.
import type { Machine } from '../machine/machine.ts';
import { extensionsOf } from '../machine/system-files.ts';
import type { KubernetesNode, Taint } from './objects.ts';

type Entries<T> = Record<string, T>;

const roleKey = 'node-role.kubernetes.io/control-plane';
const cordonedKey = 'talos.dev/cordoned';

export function controlPlaneTaints({ isControlPlane, config: { cluster } }: Machine): Taint[] {
  const schedules = cluster.allowSchedulingOnControlPlanes ?? cluster.allowSchedulingOnMasters;
  return isControlPlane && !schedules ? [{ key: roleKey, effect: 'NoSchedule' }] : [];
}

function taintsOf(machine: Machine): Taint[] {
  const given = Object.entries(machine.config.machine.nodeTaints).map(([key, text]) => {
    const [effect = '', value] = text.split(':').reverse();
    return { key, ...(value && { value }), effect };
  });
  return [...controlPlaneTaints(machine), ...given];
}

/** An extension's version is a label where it fits into one; a schematic's ID is one character too long. */
function extensionEntries({ image }: Machine, asLabels: boolean): Entries<string> {
  const chosen = Object.entries(extensionsOf(image)).filter(([, version]) => version.length < 64 === asLabels);
  return Object.fromEntries(chosen.map(([name, version]) => [`extensions.talos.dev/${name}`, version]));
}

const byKey = (taints: Taint[] = []): Entries<Taint> => Object.fromEntries(taints.map((taint) => [taint.key, taint]));

/** The Node with the labels, annotations and taints from the configuration. */
export function withMetadata(node: KubernetesNode, machine: Machine): KubernetesNode {
  const { nodeLabels, nodeAnnotations } = machine.config.machine;
  const ownership: Entries<string> = {};

  function merge<T>(kind: string, current: Entries<T> = {}, wanted: Entries<T>): Entries<T> {
    const note = `talos.dev/owned-${kind}`;
    const owned = JSON.parse(node.metadata.annotations?.[note] ?? '[]') as string[];
    const isForeign = (key: string): boolean =>
      key in current && !owned.includes(key) && JSON.stringify(current[key]) !== JSON.stringify(wanted[key]);
    const own = Object.entries(wanted).filter(([key]) => !isForeign(key));
    ownership[note] = JSON.stringify(own.map(([key]) => key).sort());
    const kept = Object.entries(current).filter(([key]) => !owned.includes(key) || key in wanted);
    return Object.fromEntries([...kept, ...own]);
  }

  const role = machine.isControlPlane && { [roleKey]: '' };
  const labels = merge('labels', node.metadata.labels, { ...extensionEntries(machine, true), ...nodeLabels, ...role });
  const taints = Object.values(merge('taints', byKey(node.spec.taints), byKey(taintsOf(machine))));
  const notes = merge('annotations', node.metadata.annotations, {
    ...extensionEntries(machine, false),
    ...nodeAnnotations,
  });
  const metadata = { ...node.metadata, labels, annotations: { ...notes, ...ownership } };
  return { ...node, metadata, spec: { ...node.spec, ...((node.spec.taints ?? taints.length > 0) && { taints }) } };
}

/** Talos removes a cordon only if it set that cordon itself. */
export function withCordon(node: KubernetesNode, wanted: boolean): KubernetesNode {
  const { [cordonedKey]: own, ...others } = node.metadata.annotations ?? {};
  if (wanted === (node.spec.unschedulable ?? false) || (!wanted && !own)) return node;
  const annotations = wanted ? { ...others, [cordonedKey]: 'true' } : others;
  return { ...node, metadata: { ...node.metadata, annotations }, spec: { ...node.spec, unschedulable: wanted } };
}
