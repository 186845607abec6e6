import type { KubernetesApi } from '../../cluster/api/kubernetes.ts';
import type { Absence, Distribution, FixedSettings, Observation, Secrets } from '../../cluster/distribution.ts';
import { isFromNewerRelease, SET_UP_BY_NEWER_RELEASE } from '../common.ts';
import { SWAPPED } from '../../cluster/plan/hints.ts';
import type { ClusterSpec, NodeSpec } from '../../cluster/spec.ts';
import { hostPort } from '../../system/address.ts';
import { unique } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { LockedOut, UntrustedHostKey } from '../../system/ssh/errors.ts';
import { withShortTimeout } from '../../system/wait.ts';
import { nodeSettingsOf, type K3sOptions } from './node-settings.ts';
import { fixedSettingConflicts } from './compare.ts';
import { factsOf } from './facts.ts';
import { inspect } from './inspection.ts';
import { K3sNode, type Services } from './node.ts';
import { MARKER } from './paths.ts';
import { parseProbe, probeScript } from './probe.ts';
import { leastEtcdFor, PINNED_VERSION } from './release.ts';
import { newToken } from './tokens.ts';

export class K3s implements Distribution {
  readonly name = 'k3s';
  readonly pinnedVersion = PINNED_VERSION;
  readonly leastEtcdFor = leastEtcdFor;
  // Workers get a token of their own, because the server token is as good as an administrator's key.
  private readonly generated = { token: newToken(), agentToken: newToken() };

  constructor(
    private readonly cluster: ClusterSpec,
    private readonly options: K3sOptions,
    private readonly services: Services,
  ) {}

  chooseSecrets(stored: Secrets | undefined): Secrets {
    const { token } = this.options;
    return this.redacted({ ...this.generated, ...stored, ...(token !== undefined && { token }) });
  }

  async observe(node: NodeSpec): Promise<Observation> {
    const { ssh, run } = this.services;
    const nodeSettings = nodeSettingsOf(this.cluster, this.options, node);
    const sentMs = Date.now();
    let output: string;
    try {
      output = await ssh.run(node, { script: probeScript(nodeSettings) }, withShortTimeout(run).timeoutMs);
    } catch (error) {
      return { absence: this.absenceFrom(error, node) };
    }

    const probe = parseProbe(output);
    if (isFromNewerRelease(probe.files.get(MARKER)?.content)) return { absence: SET_UP_BY_NEWER_RELEASE };
    const inspection = inspect(nodeSettings, probe, [sentMs, Date.now()]);
    this.redacted(inspection.secrets ?? {});
    return { facts: factsOf(inspection), handle: new K3sNode(inspection, this.services) };
  }

  /** k3s refuses a known name from a machine that lacks the password kept in this Secret. */
  async forget(api: KubernetesApi, name: string): Promise<void> {
    await api.delete(`/api/v1/namespaces/kube-system/secrets/${name}.node-password.k3s`);
  }

  conflictsWith(fixed: FixedSettings, secrets: Secrets): string[] {
    const keys = this.cluster.nodes
      .filter(({ role }) => role === 'control-plane')
      .flatMap((node) => fixedSettingConflicts(nodeSettingsOf(this.cluster, this.options, node), fixed, secrets));
    // A snapshot can be restored into any data folder.
    return unique(keys).filter((key) => key !== 'data-dir');
  }

  private absenceFrom(error: unknown, node: NodeSpec): Absence {
    if (!(error instanceof LockedOut)) return { kind: 'silent', cause: messageOf(error) };
    if (!(error instanceof UntrustedHostKey)) return { kind: 'locked-out', cause: error.message };
    const { hostKeys } = this.services.ssh.options;
    const others = this.cluster.nodes.filter((other) => hostPort(other) !== hostPort(node));
    const owner = others.find((other) => hostKeys.isPinnedFor(other, error.key));
    if (!owner) return { kind: 'new-key', cause: error.message };
    const cause = `${node.address} shows the host key of the node listed at ${owner.address}. ${SWAPPED}`;
    return { kind: 'locked-out', cause };
  }

  private redacted(secrets: Secrets): Secrets {
    for (const secret of Object.values(secrets)) this.services.run.redactor.add(secret);
    return secrets;
  }
}
