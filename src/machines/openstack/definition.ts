import semver from 'semver';
import type { LoadBalancerSettings } from '../../addons/load-balancer.ts';
import { LONGHORN_NEEDS } from '../../addons/longhorn-host.ts';
import type { CommonSettings, NodeOf, SettingsOf } from '../../definitions/entry.ts';
import type { MachineSourceDefinition } from '../../definitions/machine-source.ts';
import { familyOf } from '../../system/address.ts';
import { refuse } from '../../system/errors.ts';
import { issue, type Issues } from '../../system/fields.ts';
import { keys } from './settings.ts';
import { openstackIssues, type OpenStackOptions } from './vm-spec.ts';

export type Settings = SettingsOf<typeof keys> & CommonSettings & LoadBalancerSettings;

function* nodeIssues({ openstack, name, port, path }: NodeOf<typeof keys>): Issues {
  if (!openstack) {
    yield issue(path, "needs openstack, with a flavor and an image: other machines cannot reach the servers' network");
  }
  if (openstack && !name) yield issue(path, 'needs a name, by which its server is found again');
  if (openstack && port !== 22) yield issue([...path, 'port'], "expected 22, where a cloud image's SSH is");
}

export const openstack: MachineSourceDefinition<'openstack', typeof keys, Settings, OpenStackOptions> = {
  name: 'openstack',
  title: 'OpenStack',
  hasOwnNetwork: true,
  // Another installer may bring Longhorn, and would not prepare the hosts for it.
  bareHostNeeds: LONGHORN_NEEDS,
  keys,

  optionsOf(settings, nodes, { systemPort }) {
    const { openstack: section, 'api-vip': vip } = settings;
    return (
      section && {
        settings: section,
        cluster: settings['cluster-name'] ?? '',
        vmSpecs: nodes.flatMap(({ openstack: shape, name = '', role, user, 'node-ip': address }) =>
          shape ? [{ ...shape, key: name, role, user, address }] : [],
        ),
        defaultUser: settings['ssh-user'] ?? '',
        systemPort,
        vip: vip?.managed && settings.distribution !== 'none' ? vip.address : undefined,
        ingressVip: settings['ingress-vip'] ?? undefined,
        loadBalancerPool: settings['load-balancer-pool'] ?? [],
      }
    );
  },

  *issues(options, nodes, clusterRanges) {
    const paths = new Map(nodes.map(({ name, path }) => [name, path]));
    if (clusterRanges.map(familyOf).includes('IPv6')) yield issue(['pod-cidr'], 'expected IPv4, like openstack.subnet');
    // The first member of a group stands for all of them.
    for (const node of nodes) if (!node.member) yield* nodeIssues(node);
    yield* openstackIssues(options, clusterRanges, ({ key }) => paths.get(key) ?? []);
  },

  async open(options, { run, spec, state, ssh, downloads, distribution, runnerKeys, environment, folders, warn }) {
    const { findCredentials } = await import('./credentials.ts');
    const { openOpenStack } = await import('./openstack.ts');
    if (options.systemPort === undefined && runnerKeys.length === 0) {
      refuse('ssh-private-key', 'is required, since the SSH agent has no key.');
    }
    const credentials = findCredentials({ cloud: options.settings.cloud, environment, folders });
    if (!credentials.tls.rejectUnauthorized || credentials.authUrl.startsWith('http:')) {
      warn(`with ${credentials.source}, the secret is sent to a server whose identity is not verified.`);
    }
    const kubernetesVersion = semver.clean(spec.version ?? distribution.pinnedVersion) ?? '';
    const record = state.infrastructure;
    return openOpenStack(run, options, { ssh, downloads, record, runnerKeys, credentials, kubernetesVersion });
  },
};
