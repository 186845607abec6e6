// The model's files as a machine configuration, with only the keys that have an effect here, and back.
import type { Difference } from '../../../../src/cluster/distribution.ts';
import {
  parseDocuments,
  textAt,
  valueAt,
  type Document,
} from '../../../../src/distributions/talos/config-documents.ts';
import type { ConfigGenerator } from '../../../../src/distributions/talos/config-generator.ts';
import {
  formatAnnotation,
  MARKER,
  RESTORE_MARK,
  restoreMarkIn,
} from '../../../../src/distributions/talos/annotations.ts';
import type { PatchInput } from '../../../../src/distributions/talos/config-patches.ts';
import { merge } from '../datastore.ts';
import type { Files } from '../host.ts';

/** For each effect, a key whose change has it. */
const KEYS: Partial<Record<Difference['effect'], string[]>> = {
  live: ['machine', 'time', 'servers'],
  restart: ['machine', 'kubelet', 'extraArgs', 'max-pods'],
  reboot: ['machine', 'env', 'https_proxy'],
  unstated: ['machine', 'sysctls', 'vm.swappiness'],
  immutable: ['cluster', 'network', 'podSubnets'],
};
const FORCE = ['cluster', 'etcd', 'extraArgs', 'force-new-cluster'];
const ODD = 'not as set';

const nested = (path: string[], value: unknown) =>
  path.reduceRight((inner, key) => ({ [key]: inner }), value) as object;

/** The model writes its configurations as JSON, which is YAML too, and is much quicker to read. */
const parse = (text: string): Document => (text.startsWith('{') ? JSON.parse(text) : parseDocuments(text)[0]);

export function configOf(files: Files): Document {
  const { cluster, name, role, vip, nodeIp, secrets, version, restore } = files;
  const controls = role === 'control-plane';
  const config = {
    machine: {
      type: controls ? 'controlplane' : 'worker',
      kubelet: { image: `kubelet:${version}` },
      network: { hostname: name },
      nodeAnnotations: {
        ...(!files.unmarked && { [MARKER]: formatAnnotation({ cluster, name, vip }) }),
        ...(restore && {
          [RESTORE_MARK]: formatAnnotation({ source: restore.source, at: restore.at, phase: restore.phase }),
        }),
      },
    },
    cluster: {
      clusterName: cluster,
      ca: { crt: btoa(secrets.bundle) },
      network: { podSubnets: '10.42.0.0/16', serviceSubnets: '10.43.0.0/16' },
      ...(controls && { apiServer: { certSANs: `${nodeIp} ${vip ?? ''}` } }),
    },
  };
  for (const { effect } of files.drift) merge(config, nested(KEYS[effect] ?? [], ODD));
  if (files.forcesNewCluster) merge(config, nested(FORCE, 'true'));
  return config;
}

export function filesIn(text: string): Files {
  const config = [parse(text)];
  const at = (...path: string[]) => textAt(config, ...path) ?? '';
  const [nodeIp, vip] = at('cluster', 'apiServer', 'certSANs').split(' ');
  const effects = Object.entries(KEYS).filter(([, path]) => at(...path) === ODD);
  return {
    cluster: at('cluster', 'clusterName'),
    name: at('machine', 'network', 'hostname'),
    nodeIp,
    vip: vip || undefined,
    joined: false,
    restore: restoreMarkIn(config),
    role: at('machine', 'type') === 'worker' ? 'worker' : 'control-plane',
    secrets: { bundle: atob(at('cluster', 'ca', 'crt')) },
    version: at('machine', 'kubelet', 'image').split(':')[1],
    drift: effects.map(([effect]) => ({ what: ODD, effect: effect as Difference['effect'] })),
    unmarked: at('machine', 'nodeAnnotations', MARKER) === '',
    forcesNewCluster: valueAt(config, ...FORCE) === 'true',
  };
}

export function filesFor({
  nodeSettings: { cluster, node },
  assignment,
  mark,
}: Pick<PatchInput, 'nodeSettings' | 'assignment' | 'mark'>): Files {
  const { name, secrets, version } = assignment;
  const vip = node.role === 'control-plane' ? cluster.vip?.address : undefined;
  const place = { role: node.role, nodeIp: node.address, vip };
  return { cluster: cluster.name, name, ...place, secrets, version, restore: mark, joined: false, drift: [] };
}

export const generator = {
  parse: (text: string) => [parse(text)],
  async config(rendering: PatchInput) {
    const config = configOf(filesFor(rendering));
    merge(config, { machine: { install: { image: rendering.installer } } });
    return JSON.stringify(config);
  },
  async patched(text: string, patches: { keys: object }[]) {
    const config = parse(text);
    for (const { keys } of patches) merge(config, keys);
    return JSON.stringify(config);
  },
} as unknown as ConfigGenerator;
