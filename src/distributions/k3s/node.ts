import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { StillStarting } from '../../cluster/cloud-provider.ts';
import type {
  Assignment,
  ControlPlaneAccess,
  Difference,
  FirstStart,
  NodeHandle,
  RestoreMark,
} from '../../cluster/distribution.ts';
import type { Hook, Role } from '../../cluster/spec.ts';
import type { OpenContext } from '../../definitions/entry.ts';
import type { Artifact } from '../../system/downloads/downloads.ts';
import type { RootScript } from '../../system/ssh/root-script.ts';
import { sha256 } from '../../system/text.ts';
import { PermanentError } from '../../system/wait.ts';
import { accessFrom, type Dial } from './access.ts';
import { clearedEnvironment } from './adoption.ts';
import { changedPaths, compare, lacksBinary, lacksImages } from './compare.ts';
import * as datastore from './datastore.ts';
import { setupTasksOf } from './host-setup.ts';
import { seedIn, type Inspection } from './inspection.ts';
import { formatMarker, formatRestoreMark } from './marker.ts';
import * as paths from './paths.ts';
import { preflight } from './preflight.ts';
import { credentialsScript, parseProbe, type CredentialReadings } from './probe.ts';
import { architectureOf, binaryOf, imageArchiveOf } from './release.ts';
import { renderFiles, type NodeFiles } from './render.ts';
import * as scripts from './scripts.ts';
import { wipeScript } from './teardown.ts';

/** The limit for scripts that wait for nothing. It is longer than the 90 s that systemd gives a service to stop. */
const COMMAND_TIMEOUT_MS = 120_000;
const MAX_FAILED_STARTS = 3;

export type Services = Pick<OpenContext, 'run' | 'ssh' | 'downloads'>;

/** One k3s node, over SSH. */
export class K3sNode implements NodeHandle {
  /** The role of the installed service, which may differ from the role in the settings. */
  private readonly role: Role;
  /** The node's files, as this run has left them. */
  private files: NodeFiles;
  /** Dropped when the service starts, since k3s may then make new credentials. */
  private surveyedCredentials: CredentialReadings | undefined;
  private access: ControlPlaneAccess | undefined;

  constructor(
    private readonly inspection: Inspection,
    private readonly services: Services,
  ) {
    this.role = inspection.installedAs ?? inspection.nodeSettings.node.role;
    this.files = inspection.files;
    this.surveyedCredentials = inspection.readings;
  }

  preflight({ version }: Assignment): string[] {
    return preflight(this.inspection, version);
  }

  compare(assignment: Assignment): Difference[] {
    return compare(this.inspection, assignment);
  }

  async download(version: string): Promise<void> {
    const { binary, images } = this.artifacts(version);
    const needed = this.inspection.nodeSettings.options.settings['air-gap'] ? [images, binary] : [binary];
    await Promise.all(needed.map((artifact) => this.services.downloads.get(artifact)));
  }

  async prepare({ subnets }: Assignment): Promise<void> {
    for (const { script } of setupTasksOf(this.inspection, subnets)) await this.runSlow({ script });
  }

  async runHook(hook: Hook): Promise<void> {
    await this.runSlow({ script: scripts.runHook(hook), input: () => Readable.from([hook.run]) });
  }

  async fillDisk(): Promise<void> {
    await this.runQuick(scripts.FILL_DISK);
  }

  async deliver({ version }: Assignment): Promise<void> {
    const { binary, images } = this.artifacts(version);
    // The images go first, so that a node with the new binary also has the images that it needs.
    if (lacksImages(this.inspection, version)) {
      const path = paths.imagesOf(this.inspection.nodeSettings.dataDir);
      await this.upload(images, { path, mode: '644', receipt: paths.DELIVERED_IMAGES, version });
    }
    if (lacksBinary(this.inspection, version)) {
      const destination = { path: paths.BINARY, mode: '755', receipt: paths.DELIVERED_BINARY, version };
      await this.upload(binary, destination, scripts.FINISH_BINARY);
    }
  }

  async configure(assignment: Assignment, firstStart?: FirstStart): Promise<void> {
    const { nodeSettings, network, enabled } = this.inspection;
    const currentSeed = seedIn(this.files);
    const rendered = renderFiles({ nodeSettings, attachment: network, assignment, firstStart, currentSeed });
    const wanted = new Map([...rendered, ...clearedEnvironment(this.inspection)]);
    const before = firstStart && this.role === 'control-plane' ? [scripts.makeDataFolder(nodeSettings.dataDir)] : [];
    // The service stays disabled until a reset is done. Without data or a server to join, a reboot would found a cluster.
    await this.write(wanted, before, enabled || firstStart === 'reset' ? [] : [scripts.enable(this.role)]);
  }

  async revert(): Promise<void> {
    await this.write(this.inspection.files);
  }

  async start(): Promise<void> {
    await this.controlService(scripts.start(this.role));
  }

  async restart(): Promise<Date> {
    // The time is rounded up to a whole second, since not every `date` prints fractions.
    return new Date((Number(await this.controlService(scripts.restart(this.role))) + 1) * 1000);
  }

  async assertRunning(): Promise<void> {
    const state = await this.runQuick(scripts.serviceState(this.role));
    const property = (name: string): string => new RegExp(`^${name}=(.*)$`, 'm').exec(state)?.[1] ?? '';
    if (property('ActiveState') === 'active') return;

    const service = paths.serviceOf(this.role);
    this.access = undefined;
    if (Number(property('NRestarts')) >= MAX_FAILED_STARTS) {
      throw new PermanentError(`${service} keeps exiting as it starts.`);
    }
    const message = `${service} is ${property('ActiveState')} (${property('SubState')})`;
    throw property('SubState') === 'start' ? new StillStarting(message) : new Error(message);
  }

  async journal(): Promise<string> {
    return (await this.runQuick(scripts.journal(this.role))).trim();
  }

  async controlPlane(): Promise<ControlPlaneAccess> {
    if (this.access) return this.access;
    const { nodeSettings, network } = this.inspection;
    const [nodeIp] = network.nodeIps;
    const readings =
      this.surveyedCredentials ?? parseProbe(await this.runQuick(credentialsScript(nodeSettings))).readings;
    this.surveyedCredentials = undefined;
    const dial: Dial = (port) => this.services.ssh.dialFrom(nodeSettings.node, { address: nodeIp, port });
    return (this.access = accessFrom(readings, nodeIp, dial, this.services.run));
  }

  async hold(): Promise<void> {
    await this.runQuick(scripts.hold(this.role));
  }

  async stop(): Promise<void> {
    await this.controlService(scripts.stop(this.role));
  }

  async mark(mark: RestoreMark): Promise<void> {
    await this.runQuick(scripts.writeMarker(paths.RESTORE_MARK, formatRestoreMark(mark)));
  }

  async copyAside(what: 'files' | 'data'): Promise<string> {
    const script = datastore.copyAside(this.role, this.inspection.readings.dataDir, what === 'data');
    return (await this.runSlow({ script })).trim();
  }

  /** The marker changes first, so that the missing data is never taken for an unmounted disk. */
  async setAside(): Promise<string> {
    const { marker, readings } = this.inspection;
    const note = marker ? scripts.writeMarker(paths.MARKER, formatMarker({ ...marker, joined: false })) : '';
    return (await this.runSlow({ script: `${note}\n${datastore.moveAside(readings.dataDir)}` })).trim();
  }

  async reset(assignment: Assignment, snapshot: Buffer | undefined): Promise<void> {
    await this.configure(assignment, 'reset');
    const script = `${scripts.stop(this.role)}\n${datastore.reset(this.inspection.nodeSettings.dataDir, snapshot && sha256(snapshot))}`;
    await this.runSlow({ script, input: () => Readable.from(snapshot ?? []) });
  }

  async wipe(): Promise<string[]> {
    const { readings, marker, files } = this.inspection;
    // The marker names the VIP even if something other than kube-vip serves it. Such an address is left alone.
    const vip = files.has(paths.manifestOf(readings.dataDir, 'kube-vip-access')) ? marker?.vip : undefined;
    const script = `${scripts.stop(this.role)}\n${wipeScript(this.role, readings.dataDir, vip)}`;
    return (await this.runSlow({ script })).split('\n').filter((mount) => mount !== '');
  }

  private artifacts(version: string): { binary: Artifact; images: Artifact } {
    const machine = this.inspection.readings.machine.trim();
    const architecture = architectureOf(machine);
    if (!architecture) throw new Error(`there is no k3s for ${machine}`);
    return { binary: binaryOf(version, architecture), images: imageArchiveOf(version, architecture) };
  }

  private async upload(artifact: Artifact, to: Omit<scripts.Upload, 'sha256'>, afterwards = ''): Promise<void> {
    const { path, sha256 } = await this.services.downloads.get(artifact);
    const script = scripts.receiveFile({ ...to, sha256 }) + afterwards;
    await this.runSlow({ script, input: () => createReadStream(path) });
  }

  private async write(wanted: NodeFiles, before: readonly string[] = [], after: readonly string[] = []): Promise<void> {
    const { write, remove } = changedPaths(this.files, wanted);
    const changed = new Map([...wanted].filter(([path]) => write.includes(path)));
    if (changed.size + remove.length + after.length === 0) return;
    await this.runQuick([...before, scripts.writeFiles(changed, remove), ...after].join('\n'));
    this.files = wanted;
  }

  private async controlService(script: string): Promise<string> {
    const output = await this.runQuick(script);
    this.surveyedCredentials = this.access = undefined;
    return output;
  }

  private runQuick(script: string): Promise<string> {
    return this.services.ssh.run(this.inspection.nodeSettings.node, { script }, COMMAND_TIMEOUT_MS);
  }

  /** For scripts whose duration depends on the host or the network. They get the run's whole time-out. */
  private runSlow(script: RootScript): Promise<string> {
    return this.services.ssh.run(this.inspection.nodeSettings.node, script, this.services.run.timeoutMs);
  }
}
