// Stands in for Pulumi and Helm: it puts the add-ons' objects and Helm's records into the modelled cluster.
import { gzipSync } from 'node:zlib';
import type { KubeObject, Reference } from '../../../src/cluster/api/objects.ts';
import type { Part, PlatformSpec, ReleasePart } from '../../../src/cluster/platform/add-on.ts';
import type { ApplyRequest, PlatformRunner, PlatformTools } from '../../../src/engine/session.ts';
import type { World } from '../world.ts';
import { putObject } from './objects.ts';

export const NO_ADD_ONS: PlatformSpec = {
  addOns: [],
  switches: new Map(),
  disabledStorage: [],
  disabledComponents: [],
  defaultStorageClass: undefined,
  beforeRemoval: new Map(),
  afterRemoval: new Map(),
  confirm: [],
  timeoutSeconds: 600,
};

/** Its actions are "install NAME" and "uninstall NAME" for a release, "apply KIND NAME" and "run COMMAND". */
export class FakePlatformRunner implements PlatformRunner {
  /** Those of the last command. */
  calls: ('download' | 'apply')[] = [];
  /** What a release's chart renders. It may throw. */
  render: (release: ReleasePart) => KubeObject[] = () => [];
  /** It may throw, as for a chart that does not exist. */
  onDownload: () => unknown = () => undefined;

  constructor(private readonly world: World) {}

  async download() {
    this.calls.push('download');
    this.onDownload();
  }

  withTools<T>(_controlPlane: unknown, work: (tools: PlatformTools) => Promise<T>) {
    return work({
      apply: (request) => this.apply(request),
      uninstall: async (release) => this.world.act(`uninstall ${release.name}`, () => this.uninstall(release)),
      dryRunUpgrade: async (release) => this.render(release),
    });
  }

  /** As Pulumi does, it goes on after a failure, and leaves out what depends on the part that failed. */
  private async apply({ addOns, releases, onChange, awaitPrerequisite }: ApplyRequest) {
    this.calls.push('apply');
    const [inPlace, failures, broken] = [new Set<string>(), new Map<string, string>(), new Set<string>()];
    for (const { addOn, parts } of addOns) {
      if (addOn.after?.some((name) => broken.has(name))) broken.add(addOn.name);
      for (const { id, part, change } of parts) {
        if (broken.has(addOn.name)) break;
        try {
          if (change) {
            await awaitPrerequisite(addOn);
            onChange(id);
            this.applyPart(part, (releases.get(id)?.revision ?? 0) + 1);
          }
          inPlace.add(id);
        } catch (error) {
          this.world.run.signal.throwIfAborted();
          failures.set(id, (error as Error).message);
          broken.add(addOn.name);
        }
      }
    }
    return { inPlace, failures };
  }

  private applyPart(part: Part, revision: number) {
    const { world } = this;
    if (part.type === 'hook') world.act(`run ${part.run}`, () => undefined);
    else if (part.type === 'release') world.act(`install ${part.name}`, () => this.install(part, revision));
    else {
      world.act(`apply ${part.object.kind} ${part.object.metadata.name}`, () =>
        putObject(world.store.contents, part.object),
      );
    }
  }

  private install(release: ReleasePart, revision: number) {
    const { name, namespace, chart } = release;
    const { contents } = this.world.store;
    const objects = this.render(release);
    const owner = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': namespace };
    for (const { metadata, ...object } of objects) {
      const labels = { ...metadata.labels, 'app.kubernetes.io/managed-by': 'Helm' };
      const annotations = { ...metadata.annotations, ...owner };
      putObject(contents, { ...object, metadata: { namespace, ...metadata, labels, annotations } } as KubeObject);
    }
    const manifest = objects.map((object) => JSON.stringify(object)).join('\n---\n');
    const record = { info: { status: 'deployed' }, chart: { metadata: { version: chart.version } }, manifest };
    const labels = { owner: 'helm', name, version: String(revision), status: 'deployed' };
    putObject(contents, {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `sh.helm.release.v1.${name}.v${revision}`, namespace, labels },
      data: { release: btoa(gzipSync(JSON.stringify(record)).toString('base64')) },
    });
  }

  private uninstall({ name }: Reference) {
    const { objects } = this.world.store.contents;
    for (const [path, { metadata }] of Object.entries(objects)) {
      const isRecord = metadata.labels?.owner === 'helm' && metadata.labels.name === name;
      if (isRecord || metadata.annotations?.['meta.helm.sh/release-name'] === name) {
        Reflect.deleteProperty(objects, path);
      }
    }
  }
}
