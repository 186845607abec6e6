import type { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { matching, orOff, parsed, secret, section } from '../system/fields.ts';
import { chartKeys, objects, release, secretObject, type Kind, type SettingsOf } from './kind.ts';
import type { secretsKeys } from './secrets.ts';

const CHART = { repository: 'https://fluxcd-community.github.io/helm-charts', name: 'flux2', version: '2.18.3' };
const PLACE = { name: 'flux-system', namespace: 'flux-system' };
const SOPS_SECRET = 'sops-age';

export const fluxKeys = {
  flux: orOff(
    section({
      url: parsed(matching(/^https?:\/\/[^\s@]+$/, 'an https:// URL without a login')).describe('The Git repository.'),
      branch: parsed(matching(/^\S+$/, 'a branch')).prefault('main').describe('The branch to follow.'),
      path: parsed(matching(/./, 'a folder')).prefault('.').describe('The folder in it to apply.'),
      token: orOff(secret, 'An access token, for a private repository.'),
      ...chartKeys(CHART),
    }),
    'Installs Flux, and points it at your repository.',
  ),
};

/** One that was Flux's own before a take-over that failed would otherwise prune every app as it goes. */
async function leaveAppsRunning(api: KubernetesApi): Promise<undefined> {
  const path = `/apis/kustomize.toolkit.fluxcd.io/v1/namespaces/${PLACE.namespace}/kustomizations/${PLACE.name}`;
  if (await api.find(path)) await api.patch(path, { spec: { prune: false } });
}

export const flux: Kind<SettingsOf<typeof fluxKeys & typeof secretsKeys>> = {
  beforeRemoval: { flux: leaveAppsRunning },

  define({ flux: given, secrets = [] }) {
    if (!given) return [];
    const { url, branch, path, token } = given;
    const decrypts = secrets.some(({ name, namespace }) => name === SOPS_SECRET && namespace === PLACE.namespace);
    const values = {
      // Deleting the CRDs would delete every HelmRelease and Kustomization that the repository has made.
      crds: { annotations: { 'helm.sh/resource-policy': 'keep' } },
      imageAutomationController: { create: false },
      imageReflectionController: { create: false },
    };
    const source = { url, ref: { branch }, interval: '1m', ...(token && { secretRef: { name: PLACE.name } }) };
    const apps = {
      sourceRef: { kind: 'GitRepository', name: PLACE.name },
      path,
      interval: '10m',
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
    return [{ name: 'flux', keys: ['flux', 'flux.token'], after: ['secrets'], stages }];
  },
};
