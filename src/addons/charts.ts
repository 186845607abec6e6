import { parseName } from '../cluster/value-parsers.ts';
import type { AddOnDefinition } from '../definitions/add-on.ts';
import type { SettingsOf } from '../definitions/entry.ts';
import { issue, listOf, matching, parsed, section } from '../system/fields.ts';
import { chartRepository, chartVersion, helmValues, release } from './parts.ts';
import { traefikCrds, type TraefikSettings } from './traefik-crds.ts';

/** The user's charts and manifests wait for these add-ons, which provide Secrets, storage, CRDs and addresses. */
export const INSTALLED_BEFORE = [
  'secrets',
  'nfs',
  'longhorn',
  'proxmox-csi',
  'local-path',
  'cert-manager',
  'load-balancer',
  'tun-device',
];

const chartEntry = section({
  name: parsed((text) => matching(/^.{1,53}$/, 'a name of up to 53 characters')(parseName(text))).describe(
    "The release's name.",
  ),
  chart: parsed(matching(/^(oci:\/\/[^\s?#]+\/)?\w[\w.-]*$/, "a chart's name, or its oci:// URL")).describe(
    'An oci:// URL, or a name in repository.',
  ),
  repository: chartRepository.optional().describe('The repository that has the chart.'),
  version: chartVersion.describe("The chart's version."),
  namespace: parsed(parseName).prefault('default').describe('Made if it is missing, and never removed.'),
  values: helmValues.describe('Helm values.'),
});

const keys = {
  file: {
    charts: listOf(chartEntry, 100)
      .optional()
      .describe('Your own Helm releases. One that leaves the list is uninstalled.'),
  },
};

export type ChartsSettings = SettingsOf<typeof keys> & TraefikSettings;

export const charts: AddOnDefinition<typeof keys, ChartsSettings> = {
  keys,
  *issues({ charts: given = [] }) {
    for (const [index, { chart, repository }] of given.entries()) {
      if (chart.startsWith('oci://') !== Boolean(repository)) continue;
      yield issue(['charts', index, 'chart'], 'expected either an oci:// URL, or a name with a repository');
    }
  },

  define: ({ charts: given = [], ...settings }, cluster) =>
    given.map(({ name, namespace, chart, version, ...rest }) => {
      const slash = chart.lastIndexOf('/');
      const source = { repository: chart.slice(0, Math.max(slash, 0)), name: chart.slice(slash + 1), version };
      return {
        name,
        keys: ['charts'],
        after: INSTALLED_BEFORE,
        prerequisite: traefikCrds(settings, cluster),
        stages: [[release({ name, namespace }, source, { version, ...rest }, {})]],
      };
    }),
};
