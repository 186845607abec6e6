// Connects to the nodes, and to the source of their machines.
import { KubernetesApi } from '../cluster/api/kubernetes.ts';
import { MachineManager, type HostAccess } from '../cluster/machines/manager.ts';
import { API_PORT } from '../cluster/spec.ts';
import type { Connection } from '../engine/session.ts';
import type { State } from '../engine/state.ts';
import { assertMatchesState, distributionOf, machineSourcesOf } from '../settings/definitions.ts';
import { warning } from '../system/errors.ts';
import type { SshPool } from '../system/ssh/pool.ts';
import { publicKeysOf } from '../system/ssh/keys.ts';
import type { Configuration } from './configuration.ts';

export async function connect(configuration: Configuration, state: State, ssh: SshPool): Promise<Connection> {
  const { settings, spec, request, folder, emit } = configuration;
  assertMatchesState(settings, spec, state, request.command === 'destroy' || request.nodes.includes('all'));
  const { hostKeys, identity } = ssh.options;
  const context = { ...configuration, state, ssh };
  const definition = distributionOf(settings);
  const opened = await definition.open(configuration[definition.name], context);
  const [source] = machineSourcesOf(settings);
  const machines = await source?.open(configuration[source.name], {
    ...context,
    distribution: opened.distribution,
    runnerKeys: definition.usesSsh ? await publicKeysOf(identity) : [],
    mirror: settings.mirror,
    folders: [request.folder, folder],
    warn: (message) => emit({ type: 'findings', findings: [warning(source.name, message)] }),
  });
  const hostAccess: HostAccess = {
    pinOf: (host) => hostKeys.pinOf(host),
    setPin: (host, key) => hostKeys.setPin(host, key),
    probePort: (host) => ssh.probePort(host),
    follow: (route) => (ssh.route = route),
    systemPort: definition.systemPort,
  };
  return {
    ...opened,
    machineManager: machines && new MachineManager(machines, hostAccess, state.machines),
    hostKeys,
    assertApiAt: (host, credentials) =>
      new KubernetesApi({ host, credentials, dial: () => ssh.dial({ address: host, port: API_PORT }) }).assertReady(),
    route: () => ssh.route,
  };
}
