// The bootstrap stack: the cluster's secrets, the pinned host keys, one Cluster, which carries out the plan, and then
// what has been learnt of the machines and of what they share, such as a network.
import { CustomResource, secret, type Input, type Output } from '@pulumi/pulumi';
import type { Secrets } from '../cluster/distribution.ts';
import type { ClusterRecord } from '../cluster/record.ts';
import { Refusal, type Problem } from '../system/errors.ts';
import type { Run } from '../system/run.ts';
import type { Pins } from '../system/ssh/host-keys.ts';
import { openStack } from './automation.ts';
import { whenUnlocked } from './lock.ts';
import { serveProvider, type Properties, type ResourceType } from './provider.ts';
import { complaintIn, type Workspace } from './pulumi.ts';
import { StateFile } from './state-file.ts';
import { assertUnchanged, refuseState, STATE_FORMAT, TYPES, type StoredState } from './state.ts';
import { Watchdog } from './watchdog.ts';

const SECRET_OUTPUTS = ['kubeconfig', 'talosconfig', 'talos-secrets'];

export interface Bootstrapped {
  /** Without one, the state keeps the record and the outputs that it has. Null says that the cluster is gone. */
  readonly record?: ClusterRecord | null;
  readonly outputs?: Readonly<Record<string, unknown>>;
  readonly failures: readonly Problem[];
}

export interface Bootstrap {
  readonly run: Run;
  readonly workspace: Workspace;
  readonly name: string;
  readonly state: StoredState;
  readonly secrets: Secrets;
  readonly pins: Pins;
  readonly preservedSecrets: StoredState['preservedSecrets'];
  /** Asked once the work is done. */
  readonly machines: () => StoredState['machines'];
  readonly infrastructure: () => StoredState['infrastructure'];
  /** Whether Cluster differs. */
  readonly outdated: boolean;
  /** Called once, under the lock, and only when the secrets are in state. It must not throw. */
  readonly work: () => Promise<Bootstrapped>;
}

export async function runBootstrap(bootstrap: Bootstrap): Promise<void> {
  const { run, workspace, name, state } = bootstrap;
  const watchdog = new Watchdog(run.timeoutMs, workspace);
  let working: Promise<Bootstrapped> | undefined;
  const work = (): Promise<Bootstrapped> => (working ??= watchdog.excusing(bootstrap.work));

  // Pulumi calls the provider only under the lock. So every record is compared there, before any is written.
  let comparing: Promise<void> | undefined;
  const compare = (): Promise<void> => (comparing ??= assertUnchanged(workspace, name, state));
  // Cluster comes after the secrets, so a write that fails from then on falls back to a copy that holds them.
  const file = new StateFile(workspace, name);
  let preparing: Promise<void> | undefined;
  const prepareWork = (): Promise<void> => (preparing ??= compare().then(() => file.keepCopy()));

  const keptAsGiven: ResourceType = {
    prepare: compare,
    differs: (olds, news) => olds.content !== news.content,
    apply: (news) => Promise.resolve(news),
  };
  // A node's failure is an output, not a failed resource, so that the state records the rest.
  const carryOut = async (): Promise<Properties> => {
    const { record = state.record, failures } = await work();
    return {
      format: STATE_FORMAT,
      content: JSON.stringify(record ?? null),
      failures: JSON.stringify(run.redactor.redactData(failures)),
    };
  };

  const provider = await serveProvider({
    [TYPES.secrets]: keptAsGiven,
    [TYPES.hostKeys]: keptAsGiven,
    [TYPES.preservedSecrets]: keptAsGiven,
    [TYPES.machines]: keptAsGiven,
    [TYPES.infrastructure]: keptAsGiven,
    [TYPES.cluster]: {
      prepare: prepareWork,
      differs: (olds) => bootstrap.outdated || olds.failures !== '[]',
      apply: carryOut,
    },
  });
  try {
    const stack = await openStack({
      workspace,
      name,
      exists: state.exists,
      program: () => program(bootstrap, work),
      environment: { PULUMI_DEBUG_PROVIDERS: `homelab:${provider.port}` },
    });
    const operate = (operation: (signal: AbortSignal) => Promise<unknown>): Promise<unknown> =>
      whenUnlocked(run, workspace, name, () => watchdog.watch((signal) => file.protect(() => operation(signal))));
    if (state.hasPendingOperations) await operate((signal) => stack.refresh({ clearPendingCreates: true, signal }));
    await operate((signal) => stack.up({ signal }));
  } catch (error) {
    // Pulumi may have gone, but the work on the nodes has to end properly.
    await working;
    run.signal.throwIfAborted();
    // Pulumi only quotes what the provider threw.
    await comparing;
    if (error instanceof Refusal) throw error;
    if (!working) refuseState(workspace, complaintIn(error));
    throw new Error(`the state could not be saved: ${complaintIn(error)}. The next \`up\` saves it.`, { cause: error });
  } finally {
    provider.close();
  }
}

class Resource extends CustomResource {}

function program(
  { run, state, secrets, pins, preservedSecrets, machines, infrastructure }: Bootstrap,
  work: () => Promise<Bootstrapped>,
): Promise<Record<string, unknown>> {
  const keep = (type: string, name: string, content: Input<string>): CustomResource =>
    new Resource(type, name, { format: STATE_FORMAT, content: secret(content) });
  const dependsOn = [
    keep(TYPES.secrets, 'secrets', JSON.stringify(secrets)),
    keep(TYPES.hostKeys, 'host-keys', JSON.stringify(pins)),
    keep(TYPES.preservedSecrets, 'keepsakes', JSON.stringify(preservedSecrets)),
  ];
  const cluster = new Resource(TYPES.cluster, 'cluster', { format: STATE_FORMAT }, { dependsOn });

  const worked = cluster.id.apply(work);
  const afterwards = (read: () => unknown): Output<string> => worked.apply(() => JSON.stringify(read() ?? null));
  keep(TYPES.machines, 'machines', afterwards(machines));
  keep(TYPES.infrastructure, 'facilities', afterwards(infrastructure));

  const outputs = worked.apply((result) => result.outputs ?? state.outputs);
  const exported = (key: string): Output<unknown> =>
    outputs.apply(({ [key]: value }: Readonly<Record<string, unknown>>) =>
      value !== undefined && (SECRET_OUTPUTS.includes(key) || run.redactor.foundIn(JSON.stringify(value)).length > 0)
        ? secret(value)
        : value,
    );
  return Promise.resolve(
    Object.fromEntries(
      [...SECRET_OUTPUTS, 'endpoint', 'cluster-id', 'nodes', 'admin-host'].map((key) => [key, exported(key)]),
    ),
  );
}
