import type {
  Distribution,
  FixedSettings,
  Observation,
  Secrets,
  SystemCredentials,
} from '../../cluster/distribution.ts';
import { isFromNewerRelease, SET_UP_BY_NEWER_RELEASE } from '../common.ts';
import type { DiskImage } from '../../cluster/machines/source.ts';
import { vipAnnouncedBy, type ClusterSpec, type NodeSpec } from '../../cluster/spec.ts';
import { getOrCreate } from '../../system/collections.ts';
import { nodeSettingsOf, type TalosOptions } from './node-settings.ts';
import { fixedSettingConflicts } from './differences.ts';
import { diskImageOf, ImageFactory } from './image-factory.ts';
import { factsOf } from './facts.ts';
import { ConfigGenerator, type TalosctlFor } from './config-generator.ts';
import { chooseAttachment } from './device-selection.ts';
import { probeNode } from './probe.ts';
import { addressBehindNat, MachineClient } from './machine-client.ts';
import { annotationIn, MARKER, restoreMarkIn } from './annotations.ts';
import type { Identity } from './node-api.ts';
import { TalosNode, type NodeRunState } from './node.ts';
import { redactBundle, readBundle } from './secrets.ts';
import type { Talosctl } from './talosctl.ts';
import { DIALECT, PINNED_KUBERNETES, PINNED_TALOS } from './versions.ts';
import { isAddressTaken } from './vip.ts';

export class Talos implements Distribution {
  readonly name = 'talos';
  readonly pinnedVersion = PINNED_KUBERNETES;
  readonly needsSecretsToConnect = true;
  private readonly factory: ImageFactory;
  /** `runStates` and `observed` are keyed by the node's address. */
  private readonly runStates = new Map<string, NodeRunState>();
  private readonly observed = new Map<string, NodeSpec>();
  /** Derived from the machine secrets in use. */
  private keys: { readonly generator: ConfigGenerator; readonly identity: Identity } | undefined;
  private runningTalos: string | undefined;

  constructor(
    private readonly cluster: ClusterSpec,
    private readonly options: TalosOptions,
    private readonly talosctl: Talosctl,
    private readonly talosctlFor: TalosctlFor,
  ) {
    this.factory = new ImageFactory(talosctl.run, options.mirror);
  }

  async unlock(stored: Secrets | undefined): Promise<void> {
    const bundle =
      this.options.settings.secrets ??
      stored?.bundle ??
      this.keys?.generator.bundle ??
      (await this.talosctl.text(['gen', 'secrets', '--talos-version', DIALECT, '--output-file', '-']));
    if (bundle === this.keys?.generator.bundle) return;
    const content = readBundle(bundle);
    if (!content) throw new Error('the machine secrets cannot be read');
    redactBundle(this.talosctl.run.redactor, content);
    const generator = new ConfigGenerator(this.talosctlFor, bundle);
    this.keys = { generator, identity: await generator.identity(this.cluster.name) };
  }

  chooseSecrets(): Secrets {
    return { bundle: this.unlocked.generator.bundle };
  }

  async observe(node: NodeSpec): Promise<Observation> {
    const { generator, identity } = this.unlocked;
    const nodeSettings = nodeSettingsOf(this.cluster, this.options, node);
    this.observed.set(node.address, node);
    const machine = new MachineClient(this.talosctl, identity, node, nodeSettings.firstAddress);
    const found = await probeNode(machine);
    if ('kind' in found) return { absence: found };

    const { inspection, reachedAt } = found;
    const { configured, image } = inspection;
    const marker = configured && annotationIn(configured.active, MARKER);
    if (isFromNewerRelease(marker)) return { absence: SET_UP_BY_NEWER_RELEASE };
    const runState = getOrCreate(this.runStates, node.address, (): NodeRunState => ({}));
    if (configured) runState.mark = restoreMarkIn(configured.active);
    if (configured?.hasEtcdData) this.runningTalos = image.version;

    const attachment = chooseAttachment(nodeSettings, inspection, reachedAt);
    const { bundle } = generator;
    const link = attachment.chosen ?? { nodeIp: node.nodeIp ?? node.address, subnet: undefined };
    const facts = factsOf({ nodeSettings, inspection, attachment: link, bundle, mark: runState.mark });
    const vip = vipAnnouncedBy(this.cluster, node);
    const vipAnswers = vip !== undefined && !facts.vips?.includes(vip) && (await isAddressTaken(vip));
    const observed = { nodeSettings, inspection, attachment, machine, generator, factory: this.factory };
    return { facts: { ...facts, vipAnswers }, handle: new TalosNode(observed, runState) };
  }

  conflictsWith(fixed: FixedSettings, { bundle }: Secrets): string[] {
    const given = readBundle(this.options.settings.secrets);
    const isOther = given !== undefined && given.certs.os.crt !== readBundle(bundle)?.certs.os.crt;
    return [...fixedSettingConflicts(this.cluster, fixed), ...(isOther ? ['talos.secrets'] : [])];
  }

  /** The image has the installer's version and schematic, so that a new VM needs no upgrade. */
  async diskImageFor(node: NodeSpec): Promise<DiskImage> {
    const nodeSettings = nodeSettingsOf(this.cluster, this.options, node);
    const { version = this.runningTalos ?? PINNED_TALOS, secureBoot = false } = nodeSettings;
    const schematic = await this.factory.schematicFor(nodeSettings, undefined, version);
    return { url: diskImageOf({ version, schematic, secureBoot, platform: 'nocloud' }), secureBoot };
  }

  async credentials(
    nodes: readonly Pick<NodeSpec, 'role' | 'address'>[] = [...this.observed.values()],
  ): Promise<SystemCredentials> {
    const { generator } = this.unlocked;
    const endpoints = nodes.filter(({ role }) => role === 'control-plane').map(({ address }) => address);
    const first = endpoints.slice(0, 1).map((address) => addressBehindNat(this.observed.get(address)) ?? address);
    const { talosconfig } = await generator.identity(this.cluster.name, endpoints, first);
    return { talosconfig, secrets: generator.bundle, talosVersion: this.runningTalos };
  }

  private get unlocked(): NonNullable<Talos['keys']> {
    if (!this.keys) throw new Error('the machine secrets have not been loaded');
    return this.keys;
  }
}
