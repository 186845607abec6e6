// Finds out what answers at a node's address: a node of this cluster, maintenance mode, another cluster, or nothing.
import type { Absence } from '../../cluster/distribution.ts';
import { messageOf } from '../../system/errors.ts';
import { inspect, readConfigs, readConfigured, type Inspection } from './inspection.ts';
import type { MachineClient } from './machine-client.ts';

// Under TLS 1.3, the connection reset may arrive before the alert that gives the reason.
const WANTS_CERTIFICATE = /certificate required|bad certificate|EPIPE|ECONNRESET/;
const OTHER_AUTHORITY =
  /unable to (verify|get)|self.signed|signature failure|unknown ca|bad certificate|certificate required/;
const LOCKED_OUT =
  "it is configured, and this cluster's secrets do not open it, so it was left alone. If it is this cluster's, give " +
  'talos.secrets or its state-backend, or `restore` a backup. To reuse it, reset it with its own talosconfig.';

const wantsCertificate = (error: unknown): boolean => WANTS_CERTIFICATE.test(messageOf(error));

/** An authenticated answer takes precedence, because anybody can pretend to be a node in maintenance mode. */
export async function probeNode(
  machine: MachineClient,
): Promise<{ inspection: Inspection; reachedAt: string } | Absence> {
  const { api } = machine;
  const [configs, maintenance] = await Promise.allSettled([readConfigs(api), machine.inMaintenance()]);
  try {
    if (configs.status === 'fulfilled') {
      return { inspection: await inspect(api, readConfigured(api, configs.value)), reachedAt: api.address };
    }
    if (maintenance.status === 'fulfilled') {
      return { inspection: await inspect(maintenance.value, undefined), reachedAt: maintenance.value.address };
    }
  } catch (error) {
    return { kind: 'silent', cause: messageOf(error) };
  }
  const cause = messageOf(configs.reason);
  // Maintenance mode also has an unknown authority, but asks for no client certificate. It resets one connection as it
  // ends, so the probe is repeated.
  const isLocked =
    OTHER_AUTHORITY.test(cause) &&
    wantsCertificate(maintenance.reason) &&
    (await machine.inMaintenance().then(() => false, wantsCertificate));
  return isLocked ? { kind: 'locked-out', cause: LOCKED_OUT } : { kind: 'silent', cause };
}
