// Tells a node of this cluster from one in maintenance mode, from another cluster's, and from one that is silent.
import type { Absence } from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import { inspect, readConfigs, readConfigured, type Inspection } from './inspection.ts';
import type { Machine } from './machine.ts';

// Under TLS 1.3, the node's hanging up may overtake the alert that says why.
const WANTS_CERTIFICATE = /certificate required|bad certificate|broken pipe|connection reset/;
const OTHER_AUTHORITY = /unknown (certificate )?authority|bad certificate|certificate required/;
const LOCKED_OUT =
  "it is configured, and this cluster's secrets do not open it, so it was left alone. If it is this cluster's, give " +
  'talos.secrets or its state-backend, or `restore` a backup. To reuse it, reset it with its own talosconfig.';

const wantsCertificate = (error: unknown): boolean => WANTS_CERTIFICATE.test(messageOf(error));

/** With the secrets first: anybody can pretend to be a node in maintenance mode. */
export async function look(machine: Machine): Promise<{ inspection: Inspection; reachedAt: string } | Absence> {
  const { api } = machine;
  const [configs, entrance] = await Promise.allSettled([readConfigs(api), machine.inMaintenance()]);
  try {
    if (configs.status === 'fulfilled') {
      return { inspection: await inspect(api, readConfigured(api, configs.value)), reachedAt: api.address };
    }
    if (entrance.status === 'fulfilled') {
      return { inspection: await inspect(entrance.value, undefined), reachedAt: entrance.value.address };
    }
  } catch (error) {
    return { kind: 'silent', cause: messageOf(error) };
  }
  const cause = messageOf(configs.reason);
  // Maintenance mode has an unknown authority too, but asks for no certificate. As it ends, it hangs up only once.
  const isLocked =
    OTHER_AUTHORITY.test(cause) &&
    wantsCertificate(entrance.reason) &&
    (await machine.inMaintenance().then(() => false, wantsCertificate));
  return isLocked ? { kind: 'locked-out', cause: LOCKED_OUT } : { kind: 'silent', cause };
}
