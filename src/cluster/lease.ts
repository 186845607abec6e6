// Pulumi's lock covers one backend. This Lease, in the cluster itself, also keeps out runs that use another.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { messageOf } from '../system/errors.ts';
import { hasStatus } from '../system/http.ts';
import { hasExited, PID_SCOPE } from '../system/process-identity.ts';
import type { Run } from '../system/run.ts';
import { pause, retryWhileRefused, TemporaryRefusal } from '../system/wait.ts';
import type { KubernetesApi } from './api/kubernetes.ts';
import type { ControlPlane } from './control-plane.ts';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
const NAME = 'homelab-k8s';
const PATH = `${LEASES}/${NAME}`;
const DURATION_SECONDS = 45;
const RENEW_EVERY_MS = 10_000;
const WATCH_EVERY_MS = 1000;

interface LeaseObject {
  metadata: { resourceVersion: string };
  spec: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string };
}

// The random part distinguishes two runs with one host name and one PID, as in two containers.
const IDENTITY = `${hostname()} (pid ${process.pid}) ${PID_SCOPE}/${randomUUID()}`;
const HOLDER = /^(?<name>.* \(pid (?<pid>\d+)\)) (?<scope>\w+)\/\S+$/;

const nameOf = (holder: string): string => HOLDER.exec(holder)?.groups?.name ?? holder;

/** The other run that holds the Lease, unless it is known to have died. */
function otherHolderOf(lease: LeaseObject | undefined): string | undefined {
  const holder = lease?.spec.holderIdentity;
  if (!holder || holder === IDENTITY) return undefined;
  const { pid, scope } = HOLDER.exec(holder)?.groups ?? {};
  return scope === PID_SCOPE && hasExited(Number(pid)) ? undefined : nameOf(holder);
}

const durationMsOf = (lease: LeaseObject): number => (lease.spec.leaseDurationSeconds ?? 0) * 1000;

/** Only a guess, since the holder wrote the time by its own clock. */
function looksExpired(lease: LeaseObject): boolean {
  return new Date(lease.spec.renewTime ?? 0).getTime() + durationMsOf(lease) < Date.now();
}

/** Throws a TemporaryRefusal if another run seems to hold the Lease. It trusts that run's clock, unlike `Lease`. */
export async function assertLeaseFree(api: KubernetesApi): Promise<void> {
  const lease = await api.find<LeaseObject>(PATH);
  const holder = otherHolderOf(lease);
  if (lease && holder !== undefined && !looksExpired(lease)) throw heldBy(holder);
}

function heldBy(holder: string): TemporaryRefusal {
  const message = `another run holds the cluster's Lease: ${holder}. Let it finish. If it is dead, run \`unlock\`.`;
  return new TemporaryRefusal([{ subject: 'lock', message }]);
}

/** Resolves to the name of the run that held the Lease. */
export async function breakLease(api: KubernetesApi): Promise<string | undefined> {
  const lease = await api.find<LeaseObject>(PATH);
  await api.delete(PATH);
  return lease?.spec.holderIdentity && nameOf(lease.spec.holderIdentity);
}

export class Lease {
  private controlPlane: ControlPlane | undefined;
  private renewal: NodeJS.Timeout | undefined;
  /** Claims run one after another, since two at once would conflict on the Lease's resourceVersion. */
  private claiming: Promise<unknown> = Promise.resolve();
  /** The last renewal by another run, and when this one first saw it. */
  private seen: { renewal: string; at: number } | undefined;

  constructor(private readonly run: Run) {}

  /**
   * Throws a TemporaryRefusal if another run holds the Lease. No two clocks are compared: the Lease has expired only
   * once this run has seen it go unrenewed for its duration.
   */
  async assertFree(api: KubernetesApi): Promise<LeaseObject | undefined> {
    for (let watching = false; ; watching = true) {
      const lease = await api.find<LeaseObject>(PATH);
      const holder = otherHolderOf(lease);
      if (!lease || holder === undefined) return lease;

      const renewal = JSON.stringify(lease.spec);
      const isNew = this.seen?.renewal !== renewal;
      if (!this.seen || isNew) this.seen = { renewal, at: Date.now() };
      if (Date.now() - this.seen.at >= durationMsOf(lease)) return lease;
      if (!looksExpired(lease) || (watching && isNew)) throw heldBy(holder);

      // A Lease that looks expired is watched to the end, or a run with a short time-out could never take it over.
      if (!watching) this.run.progress.say('lock', `checking that ${holder} no longer renews the cluster's Lease`);
      await pause(this.run, WATCH_EVERY_MS);
    }
  }

  /** Takes or renews the Lease, and keeps renewing it. Waits a while if another run has it. */
  async hold(controlPlane: ControlPlane): Promise<void> {
    this.controlPlane = controlPlane;
    await retryWhileRefused(this.run, () => this.claim());
    // A renewal that fails is repeated or noticed at the next `hold`.
    this.renewal ??= setInterval(() => void this.claim().catch(() => undefined), RENEW_EVERY_MS);
  }

  /** If the release fails, the Lease expires by itself. */
  async release(): Promise<void> {
    if (!this.renewal) return;
    clearInterval(this.renewal);
    await this.claiming;
    const deleteOwn = async (api: KubernetesApi): Promise<void> => {
      const lease = await api.find<LeaseObject>(PATH);
      if (lease?.spec.holderIdentity !== IDENTITY) return;
      await api.delete(PATH, { preconditions: { resourceVersion: lease.metadata.resourceVersion } });
    };
    await this.controlPlane
      ?.api()
      .then(deleteOwn)
      .catch(() => undefined);
  }

  private claim(): Promise<void> {
    const claiming = this.claiming.then(async () => {
      // While the API is down, no other run can take the Lease either.
      const api = await this.controlPlane?.api().catch(() => undefined);
      if (api) await this.claimAt(api);
    });
    this.claiming = claiming.catch(() => undefined);
    return claiming;
  }

  private async claimAt(api: KubernetesApi): Promise<void> {
    try {
      const lease = await this.assertFree(api);
      // Kubernetes wants microseconds here.
      const renewTime = new Date().toISOString().replace('Z', '000Z');
      const spec = { holderIdentity: IDENTITY, leaseDurationSeconds: DURATION_SECONDS, renewTime };
      const fresh = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: NAME }, spec };
      if (lease) await api.patch(PATH, { metadata: { resourceVersion: lease.metadata.resourceVersion }, spec });
      else await api.create(LEASES, fresh);
    } catch (error) {
      if (error instanceof TemporaryRefusal) throw error;
      if (hasStatus(error, 409)) throw heldBy('one that took it just now');
      // Requests fail for a moment while etcd elects a leader.
      const message = `the cluster's Lease cannot be taken: ${messageOf(error)}`;
      throw new TemporaryRefusal([{ subject: 'lock', message }]);
    }
  }
}
