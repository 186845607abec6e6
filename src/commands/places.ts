// Where the state and the backups are kept.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Library } from '../backups/library.ts';
import { DEFAULT_KEEP, isS3, s3PlaceOf } from '../backups/settings.ts';
import { bucketShelf, folderShelf, type Shelf } from '../backups/shelf.ts';
import type { Backup, Occasion } from '../cluster/backup.ts';
import { backendUrl } from '../settings/load.ts';
import type { Settings } from '../settings/schema.ts';
import { folderOf } from '../stacks/export.ts';
import { PLATFORM_PROJECT } from '../stacks/platform-state.ts';
import type { Location, Workspace } from '../stacks/pulumi.ts';
import { messageOf, notice, warning } from '../system/errors.ts';
import { s3Place, type S3Place } from '../system/s3.ts';
import type { Context } from './context.ts';

export function stateLocation(settings: Settings): Omit<Location, 'project'> {
  return {
    backend: settings['state-backend'] ?? backendUrl('.homelab-k8s/state', homedir()),
    passphrase: settings['state-passphrase'] ?? '',
  };
}

export function platformWorkspace({ pulumi, settings }: Context): Promise<Workspace> {
  return pulumi.workspace({ ...stateLocation(settings), project: PLATFORM_PROJECT });
}

export function libraryOf(context: Context): Library {
  const { settings, spec } = context;
  const { passphrase } = stateLocation(settings);
  return new Library({
    shelf: shelfOf(context),
    cluster: spec.name,
    passphrase,
    keep: settings.backups?.keep ?? DEFAULT_KEEP,
  });
}

function shelfOf({ settings, environment, run }: Context): Shelf {
  const { backend } = stateLocation(settings);
  const to = settings.backups?.to;
  const bucket = to === undefined ? besideStateInS3(backend, environment) : s3PlaceOf(settings.backups);
  if (bucket) return bucketShelf(run, bucket);
  return folderShelf(to ?? join(folderOf(backend) ?? join(homedir(), '.homelab-k8s'), 'backups'));
}

/** By the URL's parameters and the variables that Pulumi's own backend reads. */
function besideStateInS3(backend: string, environment: NodeJS.ProcessEnv): S3Place | undefined {
  const { AWS_ACCESS_KEY_ID: access, AWS_SECRET_ACCESS_KEY: secret, AWS_SESSION_TOKEN: sessionToken } = environment;
  if (!isS3(backend) || !access || !secret) return undefined;
  const [place = '', query] = backend.split('?');
  const parameters = new URLSearchParams(query);
  const host = parameters.get('endpoint') ?? undefined;
  const isPlain = ['disableSSL', 'disable_https'].some((name) => parameters.get(name) === 'true');
  const endpoint = host && isPlain && !host.includes('://') ? `http://${host}` : host;
  const region = parameters.get('region') ?? environment.AWS_REGION ?? 'us-east-1';
  return {
    ...s3Place(`${place}/backups`, { endpoint, region, 'access-key': access, 'secret-key': secret }),
    sessionToken,
  };
}

/** Nothing is pruned before the new one is known to be good. */
export async function storeBackup(context: Context, backup: Backup, occasion: Occasion): Promise<void> {
  const { run, spec, outcome } = context;
  const library = libraryOf(context);
  const entry = await library.add(backup, occasion);
  outcome.backups.push({ name: entry.name, location: entry.location });
  run.progress.say(spec.name, `wrote ${entry.location}`);
  if (occasion === 'before-destroy' || occasion === 'before-rebuild') {
    // The nodes of a rebuilt cluster have other credentials, which the backup does not open.
    const first = occasion === 'before-rebuild' ? '`destroy`, and then ' : '';
    const advice = `To bring the old cluster back, run ${first}\`restore\` with \`snapshot: ${entry.name}\`.`;
    const content = "holds the cluster's objects, but not the contents of its volumes";
    outcome.findings.push(notice('backup', `${entry.location} ${content}. ${advice}`));
  }
  try {
    for (const { name } of await library.pruneAround(entry, context.request.snapshot)) {
      run.progress.say(spec.name, `pruned ${name}`);
    }
  } catch (error) {
    outcome.findings.push(warning('backups', `older ones could not be pruned: ${messageOf(error)}`));
  }
}
