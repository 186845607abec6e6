// Talos's built-in virtual IP, which one control plane holds at a time.
import { networkInterfaces } from 'node:os';
import { API_PORT } from '../../cluster/spec.ts';
import { canonical, contains } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { hasCode } from '../../system/errors.ts';
import { dialDirectly } from '../../system/ssh/connect.ts';
import { recordsIn, valueAt, type Document } from './config-documents.ts';

const PROBE_TIMEOUT_MS = 1000;

export function declaredVips(config: readonly Document[]): string[] {
  const interfaces = recordsIn(valueAt(config, 'machine', 'network', 'interfaces'));
  const links = interfaces.flatMap((link) => [link, ...recordsIn(link.vlans)]);
  return [
    ...config.filter(({ kind }) => kind === 'Layer2VIPConfig' || kind === 'HCloudVIPConfig').map(({ name }) => name),
    ...links.map(({ vip }) => isRecord(vip) && vip.ip),
  ].flatMap((ip) => (typeof ip === 'string' ? canonical(ip) : []));
}

/**
 * Whether some machine has the address. A refused connection counts. Talos cannot run a probe, so the runner does, but
 * only on its own subnets: beyond them, a firewall or a proxy may answer for any address.
 */
export async function isAddressTaken(address: string): Promise<boolean> {
  const subnets = Object.values(networkInterfaces()).flatMap((held = []) => held.flatMap(({ cidr }) => cidr ?? []));
  if (!subnets.some((subnet) => contains(subnet, address))) return false;
  try {
    (await dialDirectly({ address, port: API_PORT }, AbortSignal.timeout(PROBE_TIMEOUT_MS))).destroy();
    return true;
  } catch (error) {
    return hasCode(error, 'ECONNREFUSED');
  }
}
