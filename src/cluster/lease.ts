// Pulumi's lock covers one backend. This Lease, in the cluster itself, also keeps out runs that use another.
import { messageOf } from '../system/errors.ts';
import { hasDied, thisProcess } from '../system/process-identity.ts';
import type { Run } from '../system/run.ts';
import { NotYet, patiently } from '../system/wait.ts';
import { isApiError, type KubernetesApi } from './api/kubernetes.ts';
import type { ControlPlane } from './control-plane.ts';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
const NAME = 'homelab-k8s';
const PATH = `${LEASES}/${NAME}`;
const DURATION_SECONDS = 45;
const RENEW_EVERY_MS = 10_000;

interface LeaseObject {
  metadata: { resourceVersion: string };
  spec: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string };
}

function identity(): string {
  const { host, pid } = thisProcess();
  return `${host} (pid ${pid})`;
}

/** Throws NotYet if another run holds the Lease, and is still alive as far as can be told. */
export async function assertLeaseFree(api: KubernetesApi): Promise<LeaseObject | undefined> {
  const lease = await api.find<LeaseObject>(PATH);
  const { holderIdentity: holder, renewTime = 0, leaseDurationSeconds = 0 } = lease?.spec ?? {};
  if (!holder || holder === identity()) return lease;

  const [, host, pid] = /^(.*) \(pid (\d+)\)$/.exec(holder) ?? [];
  const expired = new Date(renewTime).getTime() + leaseDurationSeconds * 1000 < Date.now();
  if (expired || (host !== undefined && hasDied({ host, pid: Number(pid) }))) return lease;
  throw heldBy(holder);
}

function heldBy(holder: string): NotYet {
  const message = `another run holds the cluster's Lease: ${holder}. Let it finish. If it is dead, run \`unlock\`.`;
  return new NotYet([{ subject: 'lock', message }]);
}

/** Resolves to who held it. */
export async function breakLease(api: KubernetesApi): Promise<string | undefined> {
  const lease = await api.find<LeaseObject>(PATH);
  await api.delete(PATH);
  return lease?.spec.holderIdentity;
}

export class Lease {
  private readonly run: Run;
  private controlPlane: ControlPlane | undefined;
  private renewal: NodeJS.Timeout | undefined;
  /** Claims take turns, or they would collide with each other. */
  private claiming: Promise<unknown> = Promise.resolve();

  constructor(run: Run) {
    this.run = run;
  }

  /** Takes the Lease, or makes sure of it, and keeps renewing it. Waits a while if another run has it. */
  async hold(controlPlane: ControlPlane): Promise<void> {
    this.controlPlane = controlPlane;
    await patiently(this.run, () => this.claim());
    // A renewal that fails is made up for, or noticed, at the next `hold`.
    this.renewal ??= setInterval(() => void this.claim().catch(() => undefined), RENEW_EVERY_MS);
  }

  /** If that fails, the Lease expires. */
  async release(): Promise<void> {
    if (!this.renewal) return;
    clearInterval(this.renewal);
    await this.claiming;
    const letGo = async ({ api }: { api: KubernetesApi }): Promise<void> => {
      const lease = await api.find<LeaseObject>(PATH);
      if (lease?.spec.holderIdentity !== identity()) return;
      await api.delete(PATH, { preconditions: { resourceVersion: lease.metadata.resourceVersion } });
    };
    await this.controlPlane
      ?.serving()
      .then(letGo)
      .catch(() => undefined);
  }

  private claim(): Promise<void> {
    const claiming = this.claiming.then(async () => {
      // While the API is down, no other run can take the Lease either.
      const serving = await this.controlPlane?.serving().catch(() => undefined);
      if (serving) await claimAt(serving.api);
    });
    this.claiming = claiming.catch(() => undefined);
    return claiming;
  }
}

async function claimAt(api: KubernetesApi): Promise<void> {
  // Kubernetes wants microseconds here.
  const renewTime = new Date().toISOString().replace('Z', '000Z');
  const spec = { holderIdentity: identity(), leaseDurationSeconds: DURATION_SECONDS, renewTime };
  const fresh = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: NAME }, spec };
  try {
    const lease = await assertLeaseFree(api);
    if (lease) await api.patch(PATH, { metadata: { resourceVersion: lease.metadata.resourceVersion }, spec });
    else await api.create(LEASES, fresh);
  } catch (error) {
    if (error instanceof NotYet) throw error;
    if (isApiError(error, 409)) throw heldBy('one that took it just now');
    // Requests fail for a moment while etcd elects a leader.
    throw new NotYet([{ subject: 'lock', message: `the cluster's Lease cannot be taken: ${messageOf(error)}` }]);
  }
}
