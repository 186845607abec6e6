// Helm refuses to install a release twice, so one that the cluster has and the state lacks must be added to the state.
// Pulumi's `import` option would store the release's values in clear. This is the only code that edits a state.
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ApplyRequest } from '../engine/session.ts';
import { KUBERNETES_PLUGIN } from '../system/downloads/tools.ts';
import { exportStack, markSecret, type StoredResource } from './stack-export.ts';
import { PROVIDER_NAME, resourceName } from './platform-program.ts';
import type { StackRef } from './workspace.ts';

export const PROVIDER_TYPE = 'pulumi:providers:kubernetes';
const RELEASE_TYPE = 'kubernetes:helm.sh/v3:Release';

/** `releases` holds only the installed releases that the program declares. */
export type Adoption = Pick<ApplyRequest, 'clusterId' | 'releases'>;

/** This uses the CLI, because the Automation API's import goes through a file that holds every secret in clear. */
export async function adoptReleases(ref: StackRef, adoption: Adoption): Promise<void> {
  const { workspace, name } = ref;
  const stored = adoption.releases.size > 0 ? await exportStack(ref) : undefined;
  if (!stored) return;
  const added = resourcesToAdopt(ref, stored.deployment.resources, adoption);
  if (added.length === 0) return;
  stored.deployment.resources.push(...added);
  const path = join(workspace.folder, 'state.json');
  await writeFile(path, JSON.stringify(stored));
  await workspace.exec('stack', 'import', '--file', path, '--stack', name);
}

/** The resources to add to the state. Each release has empty values, so the next update upgrades it in place. */
export function resourcesToAdopt(
  { workspace: { project }, name: stack }: StackRef,
  stored: readonly StoredResource[],
  { clusterId, releases }: Adoption,
): StoredResource[] {
  const identity = (type: string, name: string): StoredResource => ({
    urn: `urn:pulumi:${stack}::${project}::${type}::${resourceName(name)}`,
    type,
    custom: true,
  });
  const isNew = (resource: StoredResource): boolean => !stored.some(({ urn }) => urn === resource.urn);
  const settings = { version: KUBERNETES_PLUGIN.version, clusterIdentifier: clusterId };
  const provider = stored.find(({ type }) => type === PROVIDER_TYPE) ?? {
    ...identity(PROVIDER_TYPE, PROVIDER_NAME),
    id: randomUUID(),
    inputs: settings,
    outputs: settings,
  };
  const resources = [...releases].map(([id, { namespace, name }]) => {
    const inputs = { name, namespace, values: markSecret({}) };
    return {
      ...identity(RELEASE_TYPE, id),
      id: `${namespace}/${name}`,
      provider: `${provider.urn}::${String(provider.id)}`,
      retainOnDelete: true,
      inputs,
      outputs: { ...inputs, __inputs: markSecret(inputs) },
    };
  });
  return resources.some(isNew) ? [provider, ...resources].filter(isNew) : [];
}
