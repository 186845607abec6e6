// A probe, made sense of.
import type { Facts, Secrets } from '../../cluster/distribution.ts';
import type { Role } from '../../cluster/spec.ts';
import { addressIn } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { structured } from '../../system/fields.ts';
import { DAY_MS } from '../../system/text.ts';
import { certificatesIn } from '../../system/tls.ts';
import { fixedAsFound, foreignOf } from './adoption.ts';
import type { NodeSettings } from './node-settings.ts';
import { readMarker, type K3sMarker } from './marker.ts';
import { chooseNetwork, type Network } from './network.ts';
import * as paths from './paths.ts';
import type { Probe } from './probe.ts';
import type { NodeFiles } from './render.ts';
import { authorityHash, passwordIn } from './tokens.ts';

export interface Inspection
  extends
    Probe,
    Pick<
      Facts,
      'holds' | 'installedAs' | 'authority' | 'secrets' | 'version' | 'running' | 'foreign' | 'fixed' | 'loneDatastore'
    > {
  readonly nodeSettings: NodeSettings;
  readonly marker: K3sMarker | undefined;
  readonly network: Network;
  readonly enabled: boolean;
  readonly certificateDaysLeft: number;
  /** How far the host's clock is ahead of the runner's. */
  readonly clockSkewSeconds: number;
}

/** When the probe was sent and when it was back, by the runner's clock. */
export type Span = readonly [sentMs: number, answeredMs: number];

export function inspect(nodeSettings: NodeSettings, probe: Probe, [sentMs, answeredMs]: Span): Inspection {
  const { readings, files } = probe;
  const written = readMarker(files.get(paths.MARKER)?.content);
  const installedAs = installedRole(probe);
  const holds = holdings(probe, written, written?.role ?? installedAs);
  const marker = holds === 'nothing' ? undefined : written;
  const hostMs = Number(readings.time) * 1000;
  const expiries = certificatesIn(readings.certificates).flatMap(({ ca, validTo }) =>
    ca ? [] : [Date.parse(validTo)],
  );
  const strangerRole = holds !== 'nothing' && !marker ? installedAs : undefined;
  return {
    ...probe,
    nodeSettings,
    marker,
    network: chooseNetwork(nodeSettings, readings, marker),
    holds,
    installedAs: marker?.role ?? installedAs,
    foreign: strangerRole && foreignOf(probe, strangerRole),
    fixed: marker?.fixed ?? (strangerRole && fixedAsFound(probe, strangerRole)),
    loneDatastore: isLone(probe, written),
    authority: readings.authority ? authorityHash(readings.authority) : undefined,
    secrets: holds === 'nothing' ? undefined : secretsOf(probe),
    version: /^k3s version (v\S+)/.exec(readings.version)?.[1],
    running: /^ActiveState=active$/m.test(readings.service),
    enabled: /^UnitFileState=enabled$/m.test(readings.service),
    certificateDaysLeft: Math.floor((Math.min(...expiries) - answeredMs) / DAY_MS),
    clockSkewSeconds: Math.round((hostMs - Math.min(Math.max(hostMs, sentMs), answeredMs)) / 1000),
  };
}

function installedRole({ readings, files }: Probe): Role | undefined {
  if (readings.etcdData || readings.sqliteData || files.has(paths.unitOf('control-plane'))) return 'control-plane';
  return readings.agentData || files.has(paths.unitOf('worker')) ? 'worker' : undefined;
}

function holdings(probe: Probe, marker: K3sMarker | undefined, role: Role | undefined): Facts['holds'] {
  const { readings } = probe;
  if (installedRole(probe) === undefined && !readings.authority) return 'nothing';
  if (role === 'control-plane' ? readings.etcdData || isLone(probe, marker) : readings.agentData) return 'data';
  return marker?.joined ? 'lost-data' : 'unfinished';
}

/** On a node that has joined, SQLite can only be an accident of lost data. */
function isLone({ readings }: Probe, marker: K3sMarker | undefined): boolean {
  return readings.sqliteData !== '' && readings.etcdData === '' && !marker?.joined;
}

export function yamlKeys(files: NodeFiles, path: string): Readonly<Record<string, unknown>> {
  const content = structured(files.get(path)?.content);
  return isRecord(content) ? content : {};
}

export function seedIn(files: NodeFiles): string | undefined {
  return addressIn(String(yamlKeys(files, paths.JOIN).server));
}

/** k3s's own token files are the truth. Before it has written them, the node's configuration is. */
function secretsOf({ readings, files }: Probe): Secrets | undefined {
  const configured = yamlKeys(files, paths.JOIN);
  const [token, agentToken] = [readings.token || configured.token, readings.agentToken || configured['agent-token']];
  if (typeof token !== 'string' || typeof agentToken !== 'string') return undefined;
  return { token: passwordIn(token), agentToken: passwordIn(agentToken) };
}
