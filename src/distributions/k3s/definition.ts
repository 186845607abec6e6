import semver from 'semver';
import { keyOf } from '../../cluster/spec.ts';
import type { DistributionDefinition } from '../../definitions/distribution.ts';
import { commonValue, type ConfigValue } from '../../definitions/node-config.ts';
import { issue, type Path } from '../../system/fields.ts';
import { componentOf, parseArgument } from './component-args.ts';
import { conflicts, localPathWantedBy, traefikWantedBy, type Settings } from './conflicts.ts';
import { GATEWAY_API_CHART, gatewayApiTakeOver } from './gateway-api.ts';
import { SECRET_KEYS, SERVER_ONLY_KEYS } from './keys.ts';
import type { K3sOptions } from './node-settings.ts';
import { DEFAULT_DATA_DIR } from './paths.ts';
import { isRegistrySecret } from './registries.ts';
import { configWarnings, k3sSection, keys, type K3sConfig } from './settings.ts';

function valuesIn(config: K3sConfig | undefined, path: Path): ConfigValue[] {
  return Object.entries(config ?? {}).flatMap(([key, values]) =>
    [values].flat().map((value) => {
      const component = componentOf(key);
      const parsed = parseArgument(String(value));
      const argument = component && parsed ? { component, ...parsed } : undefined;
      return { key, value: String(value), path: [...path, key], argument };
    }),
  );
}

const hasKeys = (config: K3sConfig = {}): boolean => Object.keys(config).length > 0;

export const k3s: DistributionDefinition<'k3s', typeof keys, Settings, K3sOptions> = {
  name: 'k3s',
  title: 'k3s',
  configKey: 'k3s.config',
  usesSsh: true,
  isOperatingSystem: false,
  needsSecretsToConnect: false,
  schedulesOnControlPlanes: true,
  enforcesPodSecurity: false,
  hasBuiltInIngress: true,
  hasBuiltInLocalPath: true,
  localApi: { port: 6444, isPreferredToVip: false },

  keys,
  isSecret: (path) => path.includes('k3s') && (SECRET_KEYS.includes(String(path.at(-1))) || isRegistrySecret(path)),

  configOf({ k3s }) {
    const common = valuesIn(k3s?.config, ['k3s', 'config']);
    const byRole = {
      'control-plane': [...common, ...valuesIn(k3s?.['control-planes'], ['k3s', 'control-planes'])],
      worker: [
        ...common.filter(({ key }) => !SERVER_ONLY_KEYS.includes(key)),
        ...valuesIn(k3s?.workers, ['k3s', 'workers']),
      ],
    };
    return (node) => [...byRole[node.role], ...valuesIn(node.k3s, [...node.path, 'k3s'])];
  },

  impliedSettings: (settings, { shared }) => ({
    ...(shared?.disables('traefik') && !traefikWantedBy(settings) && { traefik: null }),
    ...(shared?.disables('local-storage') && !localPathWantedBy(settings) && { 'local-path': null }),
  }),

  kubernetesVersion: (settings) => settings['k3s-version'],

  localPathFolder({ k3s }, { controlPlanes, shared }) {
    // If the control planes differ in their data-dir, the one that is set for all of them counts.
    const forAll = k3s?.['control-planes']['data-dir'] ?? k3s?.config['data-dir'] ?? DEFAULT_DATA_DIR;
    const dataDir = commonValue(controlPlanes, (node) => node.get('data-dir')?.value) ?? String(forAll);
    return shared?.get('default-local-storage-path')?.value ?? `${dataDir}/storage`;
  },

  overwrites: (settings, { shared }) =>
    shared?.disables(GATEWAY_API_CHART) ? [] : gatewayApiTakeOver(settings['k3s-version']),

  *issues(settings, _nodes, context) {
    const { 'k3s-version': version, 'ingress-vip': address } = settings;
    // An older k3s is otherwise allowed, since an adopted cluster must be upgraded through each minor version.
    if (address && version && semver.lt(version, '1.30.0')) {
      yield issue(['k3s-version'], 'expected v1.30.0 or later, whose ValidatingAdmissionPolicy ingress-vip needs');
    }
    yield* conflicts(settings, context);
  },

  *issuesIfUnused({ k3s }, nodes, { title, configKey }) {
    const isGiven = k3s && (k3s.registries ?? [k3s.config, k3s['control-planes'], k3s.workers].some(hasKeys));
    const message = `has no effect on ${title}; use ${configKey}`;
    if (isGiven) yield issue(['k3s'], message);
    for (const node of nodes) if (hasKeys(node.k3s)) yield issue([...node.path, 'k3s'], message);
  },

  *warnings({ settings, nodeConfigs }) {
    const configs = [settings.config, settings['control-planes'], settings.workers, ...nodeConfigs.values()];
    for (const config of configs) yield* configWarnings(config);
  },

  optionsOf: ({ k3s = k3sSection.parse({}), 'k3s-token': token, mirror, backups }, nodes) => ({
    settings: k3s,
    nodeConfigs: new Map(nodes.map((node) => [keyOf(node), node.k3s ?? {}])),
    token,
    online: !mirror && !k3s['air-gap'],
    backups,
  }),

  async render(options, spec, node) {
    const { renderFilesOffline } = await import('./render.ts');
    return [...renderFilesOffline(spec, options, node)].map(([path, { content }]) => ({ path, content }));
  },

  async open(options, { spec, run, ssh, downloads }) {
    const { K3s } = await import('./k3s.ts');
    return { distribution: new K3s(spec, options, { run, ssh, downloads }), hasKnownSecrets: false };
  },
};
