import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import type { Assignment, ControlPlaneAccess, Difference, FirstStart, NodeHandle } from '../../cluster/distribution.ts';
import type { Hook, Role } from '../../cluster/spec.ts';
import type { Artifact, Downloads } from '../../system/downloads/downloads.ts';
import type { Run } from '../../system/run.ts';
import type { SshPool } from '../../system/ssh/pool.ts';
import type { RootScript } from '../../system/ssh/root-script.ts';
import { Hopeless } from '../../system/wait.ts';
import { accessFrom } from './access.ts';
import { choresOf } from './chores.ts';
import { changedPaths, compare, lacksBinary, lacksImages } from './compare.ts';
import { seedIn, type Inspection } from './inspection.ts';
import * as paths from './paths.ts';
import { preflight } from './preflight.ts';
import { credentialsScript, parseProbe, type CredentialReadings } from './probe.ts';
import { architectureOf, binaryOf, imageArchiveOf } from './release.ts';
import { renderFiles, type NodeFiles } from './render.ts';
import * as scripts from './scripts.ts';

/** For scripts that have nothing to wait for. It outlasts the 90 s that systemd gives a service to stop. */
const COMMAND_TIMEOUT_MS = 120_000;
const MOST_FAILED_STARTS = 3;

export interface Services {
  readonly run: Run;
  readonly ssh: SshPool;
  readonly downloads: Downloads;
}

interface Parcel extends Pick<scripts.Upload, 'path' | 'mode' | 'receipt'> {
  readonly artifact: Artifact;
  readonly afterwards?: string;
}

/** One k3s node, over SSH. */
export class K3sNode implements NodeHandle {
  private readonly inspection: Inspection;
  private readonly services: Services;
  private readonly role: Role;
  /** The node's files, as this run has left them. */
  private files: NodeFiles;
  /** Dropped when the service starts, since k3s may then make new credentials. */
  private surveyedCredentials: CredentialReadings | undefined;
  private access: ControlPlaneAccess | undefined;

  constructor(inspection: Inspection, services: Services) {
    this.inspection = inspection;
    this.services = services;
    this.role = inspection.blueprint.node.role;
    this.files = inspection.files;
    this.surveyedCredentials = inspection.readings;
  }

  preflight({ version }: Assignment): string[] {
    return preflight(this.inspection, version);
  }

  compare(assignment: Assignment): Difference[] {
    return compare(this.inspection, assignment);
  }

  async download({ version }: Assignment): Promise<void> {
    await Promise.all(this.parcels(version).map(({ artifact }) => this.services.downloads.get(artifact)));
  }

  async prepare({ subnets }: Assignment): Promise<void> {
    for (const { script } of choresOf(this.inspection, subnets)) await this.work({ script });
  }

  async runHook(hook: Hook): Promise<void> {
    await this.work({ script: scripts.runHook(hook), input: () => Readable.from([hook.run]) });
  }

  async deliver({ version }: Assignment): Promise<void> {
    for (const { artifact, afterwards = '', ...destination } of this.parcels(version)) {
      const { path, sha256 } = await this.services.downloads.get(artifact);
      const script = scripts.receiveFile({ ...destination, version, sha256 }) + afterwards;
      await this.work({ script, input: () => createReadStream(path) });
    }
  }

  async configure(assignment: Assignment, firstStart?: FirstStart): Promise<void> {
    const { blueprint, network, enabled } = this.inspection;
    const wanted = renderFiles({
      blueprint,
      attachment: network,
      assignment,
      firstStart,
      currentSeed: seedIn(this.files),
    });
    const before = firstStart && this.role === 'control-plane' ? [scripts.makeDataFolder(blueprint.dataDir)] : [];
    await this.write(wanted, before, enabled ? [] : [scripts.enable(this.role)]);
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
      throw new Hopeless(`${service} keeps exiting as it starts.`);
    }
    throw new Error(`${service} is ${property('ActiveState')} (${property('SubState')})`);
  }

  async journal(): Promise<string> {
    return (await this.ask(scripts.journal(this.role))).trim();
  }

  async controlPlane(): Promise<ControlPlaneAccess> {
    if (this.access) return this.access;
    const { blueprint, network } = this.inspection;
    const [nodeIp] = network.nodeIps;
    const readings = this.surveyedCredentials ?? parseProbe(await this.ask(credentialsScript(blueprint))).readings;
    this.surveyedCredentials = undefined;
    const route = {
      nodeIp,
      dial: (port: number) => this.services.ssh.dialFrom(blueprint.node, { address: nodeIp, port }),
    };
    return (this.access = accessFrom(readings, route, this.services.run.redactor));
  }

  private parcels(version: string): Parcel[] {
    const { blueprint, readings } = this.inspection;
    const architecture = architectureOf(readings.machine.trim());
    if (!architecture) throw new Error(`there is no k3s for ${readings.machine.trim()}`);
    const binary = {
      path: paths.BINARY,
      mode: '755',
      receipt: paths.DELIVERED_BINARY,
      afterwards: scripts.FINISH_BINARY,
    };
    const images = { path: paths.imagesOf(blueprint.dataDir), mode: '644', receipt: paths.DELIVERED_IMAGES };
    return [
      ...(lacksBinary(this.inspection, version) ? [{ ...binary, artifact: binaryOf(version, architecture) }] : []),
      ...(lacksImages(this.inspection, version)
        ? [{ ...images, artifact: imageArchiveOf(version, architecture) }]
        : []),
    ];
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
    return this.services.ssh.run(this.inspection.blueprint.node, { script }, COMMAND_TIMEOUT_MS);
  }

  /** For what takes as long as the host or the network makes it. */
  private work(script: RootScript): Promise<string> {
    return this.services.ssh.run(this.inspection.blueprint.node, script, this.services.run.timeoutMs);
  }
}
