// The product's own TalosNode, facts and comparison, over modelled machines.
import type { Assignment, Distribution, Secrets } from '../../../../src/cluster/distribution.ts';
import type { NodeSpec } from '../../../../src/cluster/spec.ts';
import type { NodeSettings } from '../../../../src/distributions/talos/node-settings.ts';
import type { ObservedNode } from '../../../../src/distributions/talos/desired-state.ts';
import { EMPTY_SCHEMATIC, type ImageFactory } from '../../../../src/distributions/talos/image-factory.ts';
import { factsOf } from '../../../../src/distributions/talos/facts.ts';
import type { Inspection } from '../../../../src/distributions/talos/inspection.ts';
import { TalosNode, type NodeRunState } from '../../../../src/distributions/talos/node.ts';
import type { DistributionModel, World } from '../../world.ts';
import { configOf, filesFor, generator } from './config.ts';
import { TalosSimulation } from './simulation.ts';
import { TALOS, TalosHost } from './host.ts';
import { machineOf } from './machine.ts';

const LOCKED_OUT = "this cluster's secrets do not open it. To reuse it, reset it with its own talosconfig.";
const factory = { schematicFor: async () => EMPTY_SCHEMATIC } as unknown as ImageFactory;

let bundles = 0;

export const talos: DistributionModel = {
  Host: TalosHost,
  Simulation: TalosSimulation,
  distributionOf,
  establish(world, plain, node, assignment, founds) {
    const host = plain as TalosHost;
    const staged = filesFor({ nodeSettings: nodeSettingsOf(world, node), assignment });
    Object.assign(host, { staged, installed: true }).start();
    world.storedSecrets = assignment.secrets;
    if (founds) (world.engine as TalosSimulation).bootstrap(host);
    world.engine.settle();
  },
};

/** Virtual time stands still between pauses, so a restart is dated just after the last heartbeat. */
class Node extends TalosNode {
  override restart(inFull?: boolean) {
    return super.restart(inFull).then(() => new Date(Date.now() + 1));
  }

  override reboot(assignment: Assignment) {
    return super.reboot(assignment).then(() => new Date(Date.now() + 1));
  }
}

function distributionOf(world: World): Distribution {
  const notesOf = new Map<string, NodeRunState>();
  let keys: Secrets | undefined;
  return {
    name: 'talos',
    pinnedVersion: 'v1.36.5',
    needsSecretsToConnect: true,
    async unlock(stored) {
      keys = world.givenSecrets ?? (stored?.bundle ? stored : keys) ?? { bundle: `new-${++bundles}` };
    },
    chooseSecrets: () => keys ?? {},
    conflictsWith: () => [],
    credentials: async () => ({ talosconfig: `the talosconfig of ${keys?.bundle}`, secrets: keys?.bundle ?? '' }),
    async observe(node) {
      const found = world.allHosts.find(({ address, powered }) => address === node.address && powered);
      const host = found as TalosHost | undefined;
      const { bundle = '' } = keys ?? {};
      if (!host) return { absence: { kind: 'silent', cause: 'no route to host' } };
      if (host.absence) return { absence: host.absence };
      if (host.files && host.files.secrets.bundle !== bundle) {
        return { absence: { kind: 'locked-out', cause: LOCKED_OUT } };
      }

      const notes = notesOf.get(node.address) ?? {};
      notesOf.set(node.address, notes);
      if (host.files) notes.mark = host.files.restore;
      const inspection = inspect(host);
      const attachment = { link: inspection.links[0], nodeIp: host.address, subnet: '192.0.2.0/24' };
      const nodeSettings = nodeSettingsOf(world, node);
      const machine = machineOf(world, host);
      const subject: ObservedNode = {
        nodeSettings,
        inspection,
        attachment: { chosen: attachment },
        machine,
        generator,
        factory,
      };
      const handle = new Node(subject, notes);
      if (host.preflightErrors.length > 0) handle.preflight = () => host.preflightErrors;
      return {
        facts: { ...factsOf({ nodeSettings, inspection, attachment, bundle, mark: notes.mark }), ...host.overrides },
        handle,
      };
    },
  };
}

/** A new cluster asks for the release that its ISOs have. */
function nodeSettingsOf({ spec, systemVersion, record }: World, node: NodeSpec) {
  const version = systemVersion ?? (record ? undefined : TALOS);
  return { cluster: spec, node, version, patches: [], loadBalancerCidrs: [] } as unknown as NodeSettings;
}

function inspect(host: TalosHost): Inspection {
  const { name, address, system, installed, files, staged, service, etcd, isStuck, lease } = host;
  return {
    image: { version: system, platform: 'metal', secureBoot: false, schematic: undefined, extensions: [] },
    hostName: files?.name ?? name,
    uuid: `id-${name}`,
    links: [{ name: 'eth0', mac: undefined, cidrs: [`${address}/24`] }],
    disks: [{ dev_path: '/dev/sda', size: 2 ** 36, pretty_size: '69 GB', readonly: false, cdrom: false }],
    systemDisk: installed ? '/dev/sda' : undefined,
    configured: files && {
      active: [configOf(files)],
      persistent: [configOf(staged ?? files)],
      running: service?.state === 'active',
      staticAddresses: lease ? [address] : [],
      bootLog: isStuck ? `the boot log of ${name}` : undefined,
      hasEtcdData: etcd !== undefined && !isStuck,
      diskUse: [],
      volumeFaults: [],
    },
  };
}
