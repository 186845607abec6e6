import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { assertReady, type Reconciled } from '../cluster/platform/conditions.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { matching, orOff, parsed, secret, section } from '../system/fields.ts';
import { chartKeys, objects, release, secretObject } from './parts.ts';
import type { SecretsSettings } from './secrets.ts';

const CHART = { repository: 'https://fluxcd-community.github.io/helm-charts', name: 'flux2', version: '2.18.3' };
const PLACE = { name: 'flux-system', namespace: 'flux-system' };
const SOPS_SECRET = 'sops-age';
const SOURCE_PATH = `/apis/source.toolkit.fluxcd.io/v1/namespaces/${PLACE.namespace}/gitrepositories/${PLACE.name}`;
const APPS_PATH = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${PLACE.namespace}/kustomizations/${PLACE.name}`;
const REQUESTED_AT = 'reconcile.fluxcd.io/requestedAt';

type FluxObject = Reconciled & { spec: { suspend?: boolean }; status?: { lastHandledReconcileAt?: string } };

const keys = {
  file: {
    flux: orOff(
      section({
        url: parsed(matching(/^https?:\/\/[^\s@]+$/, 'an https:// URL without a login')).describe(
          'The Git repository.',
        ),
        branch: parsed(matching(/^\S+$/, 'a branch')).prefault('main').describe('The branch to follow.'),
        path: parsed(matching(/./, 'a folder')).prefault('.').describe('The folder in it to apply.'),
        token: orOff(secret, 'An access token, for a private repository.'),
        ...chartKeys(CHART),
      }),
      'Installs Flux, and points it at your repository.',
    ),
  },
};

/** A Kustomization that this tool failed to adopt may lack `deletionPolicy: Orphan`. Deleting it would prune every app. */
async function leaveAppsRunning(api: KubernetesApi): Promise<undefined> {
  if (await api.find(APPS_PATH)) await api.patch(APPS_PATH, { spec: { prune: false } });
}

/** Does what `flux reconcile` does. Flux does not notice a new token, and backs off for minutes after the old one failed. */
async function requestFetch(api: KubernetesApi): Promise<void> {
  await api.patch(SOURCE_PATH, { metadata: { annotations: { [REQUESTED_AT]: new Date().toISOString() } } });
}

async function assertSynced(api: KubernetesApi): Promise<void> {
  for (const [kind, path] of Object.entries({ GitRepository: SOURCE_PATH, Kustomization: APPS_PATH })) {
    const title = `${kind} ${PLACE.namespace}/${PLACE.name}`;
    const object = await api.find<FluxObject>(path);
    // A suspended object was paused on purpose, and its status is not updated.
    if (object?.spec.suspend) continue;
    assertReady(title, object);
    const requested = object?.metadata.annotations?.[REQUESTED_AT];
    if (requested && requested !== object.status?.lastHandledReconcileAt) {
      throw new Error(`${title} has not been reconciled yet`);
    }
  }
}

export const flux: AddOnDefinition<typeof keys, SettingsOf<typeof keys> & SecretsSettings> = {
  keys,
  switches: ['flux.token'],
  isSecret: (path) => path.join('.') === 'flux.token',
  beforeRemoval: { flux: leaveAppsRunning },

  define({ flux: given, secrets = [] }, { clusterDomain }) {
    if (!given) return [];
    const { url, branch, path, token } = given;
    const decrypts = secrets.some(({ name, namespace }) => name === SOPS_SECRET && namespace === PLACE.namespace);
    const values = {
      // Deleting the CRDs would delete every HelmRelease and Kustomization that the repository has made.
      crds: { annotations: { 'helm.sh/resource-policy': 'keep' } },
      imageAutomationController: { create: false },
      imageReflectionController: { create: false },
      clusterDomain,
    };
    const source = { url, ref: { branch }, interval: '1m', ...(token && { secretRef: { name: PLACE.name } }) };
    const apps = {
      sourceRef: { kind: 'GitRepository', name: PLACE.name },
      path,
      interval: '10m',
      // The repository may need CRDs or webhooks that the same run installs a little later.
      retryInterval: '1m',
      prune: true,
      // Turning Flux off leaves the apps running.
      deletionPolicy: 'Orphan',
      ...(decrypts && { decryption: { provider: 'sops', secretRef: { name: SOPS_SECRET } } }),
    };
    const stages = [
      [
        release({ name: 'flux', namespace: PLACE.namespace }, CHART, given, values),
        ...(token ? objects(secretObject(PLACE.namespace, PLACE.name, { username: 'git', password: token })) : []),
      ],
      objects(
        { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'GitRepository', metadata: PLACE, spec: source },
        { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', kind: 'Kustomization', metadata: PLACE, spec: apps },
      ),
    ];
    return [
      {
        name: 'flux',
        keys: ['flux', 'flux.token'],
        after: ['secrets'],
        stages,
        afterChange: requestFetch,
        assertWorking: assertSynced,
      },
    ];
  },
};
