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
import type { Downloads } from '../../system/downloads/downloads.ts';
import type { Run } from '../../system/run.ts';
import type { SshPool } from '../../system/ssh/pool.ts';
import type { RootScript } from '../../system/ssh/root-script.ts';
import { sha256 } from '../../system/text.ts';
import { PermanentError } from '../../system/wait.ts';
import { accessFrom } from './access.ts';
import { clearedEnvironment } from './adoption.ts';
import { choresOf } from './chores.ts';
import { changedPaths, compare } from './compare.ts';
import * as datastore from './datastore.ts';
import { seedIn, type Inspection } from './inspection.ts';
import { formatMarker, formatRestoreMark } from './marker.ts';
import { lackingParcels, parcelsFor } from './parcels.ts';
import * as paths from './paths.ts';
import { preflight } from './preflight.ts';
import { credentialsScript, parseProbe, type CredentialReadings } from './probe.ts';
import { renderFiles, type NodeFiles } from './render.ts';
import * as scripts from './scripts.ts';
import { wipeScript } from './teardown.ts';

/** For scripts that have nothing to wait for. It outlasts the 90 s that systemd gives a service to stop. */
const COMMAND_TIMEOUT_MS = 120_000;
const MOST_FAILED_STARTS = 3;

export interface Services {
  readonly run: Run;
  readonly ssh: SshPool;
  readonly downloads: Downloads;
}

/** One k3s node, over SSH. */
export class K3sNode implements NodeHandle {
  private readonly inspection: Inspection;
  private readonly services: Services;
  /** That of the service which is on the host. */
  private readonly role: Role;
  /** The node's files, as this run has left them. */
  private files: NodeFiles;
  /** Dropped when the service starts, since k3s may then make new credentials. */
  private surveyedCredentials: CredentialReadings | undefined;
  private access: ControlPlaneAccess | undefined;

  constructor(inspection: Inspection, services: Services) {
    this.inspection = inspection;
    this.services = services;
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
    await Promise.all(
      parcelsFor(this.inspection, version).map(({ artifact }) => this.services.downloads.get(artifact)),
    );
  }

  async prepare({ subnets }: Assignment): Promise<void> {
    for (const { script } of choresOf(this.inspection, subnets)) await this.work({ script });
  }

  async runHook(hook: Hook): Promise<void> {
    await this.work({ script: scripts.runHook(hook), input: () => Readable.from([hook.run]) });
  }

  async fillDisk(): Promise<void> {
    await this.ask(scripts.FILL_DISK);
  }

  async deliver({ version }: Assignment): Promise<void> {
    for (const { artifact, afterwards = '', ...destination } of lackingParcels(this.inspection, version)) {
      const { path, sha256 } = await this.services.downloads.get(artifact);
      const script = scripts.receiveFile({ ...destination, version, sha256 }) + afterwards;
      await this.work({ script, input: () => createReadStream(path) });
    }
  }

  async configure(assignment: Assignment, firstStart?: FirstStart): Promise<void> {
    const { nodeSettings, network, enabled } = this.inspection;
    const rendered = renderFiles({
      nodeSettings,
      attachment: network,
      assignment,
      firstStart,
      currentSeed: seedIn(this.files),
    });
    const wanted = new Map([...rendered, ...clearedEnvironment(this.inspection)]);
    const before = firstStart && this.role === 'control-plane' ? [scripts.makeDataFolder(nodeSettings.dataDir)] : [];
    // Without data or a server to join, a reboot before the reset would have it start a cluster of its own.
    await this.write(wanted, before, enabled || firstStart === 'reset' ? [] : [scripts.enable(this.role)]);
  }

  async revert(): Promise<void> {
    await this.write(this.inspection.files, [], []);
  }

  async start(): Promise<void> {
    await this.launch(scripts.start(this.role));
  }

  async restart(): Promise<Date> {
    // Whole seconds, rounded up: not every `date` can tell fractions.
    return new Date((Number(await this.launch(scripts.restart(this.role))) + 1) * 1000);
  }

  async assertRunning(): Promise<void> {
    const state = await this.ask(scripts.serviceState(this.role));
    const property = (name: string): string => new RegExp(`^${name}=(.*)$`, 'm').exec(state)?.[1] ?? '';
    if (property('ActiveState') === 'active') return;

    const service = paths.serviceOf(this.role);
    this.access = undefined;
    if (Number(property('NRestarts')) >= MOST_FAILED_STARTS) {
      throw new PermanentError(`${service} keeps exiting as it starts.`);
    }
    const message = `${service} is ${property('ActiveState')} (${property('SubState')})`;
    throw property('SubState') === 'start' ? new StillStarting(message) : new Error(message);
  }

  async journal(): Promise<string> {
    return (await this.ask(scripts.journal(this.role))).trim();
  }

  async controlPlane(): Promise<ControlPlaneAccess> {
    if (this.access) return this.access;
    const { nodeSettings, network } = this.inspection;
    const [nodeIp] = network.nodeIps;
    const readings = this.surveyedCredentials ?? parseProbe(await this.ask(credentialsScript(nodeSettings))).readings;
    this.surveyedCredentials = undefined;
    const route = {
      nodeIp,
      dial: (port: number) => this.services.ssh.dialFrom(nodeSettings.node, { address: nodeIp, port }),
    };
    return (this.access = accessFrom(readings, route, this.services.run));
  }

  async hold(): Promise<void> {
    await this.ask(scripts.hold(this.role));
  }

  async stop(): Promise<void> {
    await this.launch(scripts.stop(this.role));
  }

  async mark(mark: RestoreMark): Promise<void> {
    await this.ask(
      scripts.writeFiles(new Map([[paths.RESTORE_MARK, { mode: '644', content: formatRestoreMark(mark) }]]), []),
    );
  }

  async copyAside(what: 'files' | 'data'): Promise<string> {
    return (
      await this.work({ script: datastore.copyAside(this.role, this.inspection.readings.dataDir, what === 'data') })
    ).trim();
  }

  /** The marker changes first, so that the missing data is never taken for an unmounted disk. */
  async setAside(): Promise<string> {
    const { marker, readings } = this.inspection;
    const unjoined = marker && { mode: '644', content: formatMarker({ ...marker, joined: false }) };
    const note = unjoined ? scripts.writeFiles(new Map([[paths.MARKER, unjoined]]), []) : '';
    return (await this.work({ script: `${note}\n${datastore.moveAside(readings.dataDir)}` })).trim();
  }

  async reset(assignment: Assignment, snapshot: Buffer | undefined): Promise<void> {
    await this.configure(assignment, 'reset');
    const script = `${scripts.stop(this.role)}\n${datastore.reset(this.inspection.nodeSettings.dataDir, snapshot && sha256(snapshot))}`;
    await this.work({ script, input: () => Readable.from(snapshot ?? []) });
  }

  async wipe(): Promise<string[]> {
    const { readings, marker, files } = this.inspection;
    // The marker also names a VIP that something else serves.
    const vip = files.has(paths.manifestOf(readings.dataDir, 'kube-vip-access')) ? marker?.vip : undefined;
    const script = `${scripts.stop(this.role)}\n${wipeScript(this.role, readings.dataDir, vip)}`;
    return (await this.work({ script })).split('\n').filter((mount) => mount !== '');
  }

  private async write(wanted: NodeFiles, before: readonly string[], after: readonly string[]): Promise<void> {
    const { write, remove } = changedPaths(this.files, wanted);
    const changed = new Map([...wanted].filter(([path]) => write.includes(path)));
    if (changed.size + remove.length + after.length === 0) return;
    await this.ask([...before, scripts.writeFiles(changed, remove), ...after].join('\n'));
    this.files = wanted;
  }

  private async launch(script: string): Promise<string> {
    const output = await this.ask(script);
    this.surveyedCredentials = this.access = undefined;
    return output;
  }

  private ask(script: string): Promise<string> {
    return this.services.ssh.run(this.inspection.nodeSettings.node, { script }, COMMAND_TIMEOUT_MS);
  }

  /** For what takes as long as the host or the network makes it. */
  private work(script: RootScript): Promise<string> {
    return this.services.ssh.run(this.inspection.nodeSettings.node, script, this.services.run.timeoutMs);
  }
}
