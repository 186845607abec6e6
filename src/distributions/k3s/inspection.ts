// Interprets the raw readings of a probe.
import type { Facts, Secrets } from '../../cluster/distribution.ts';
import type { Role } from '../../cluster/spec.ts';
import { addressIn } from '../../system/address.ts';
import { isRecord } from '../../system/collections.ts';
import { structured } from '../../system/fields.ts';
import { DAY_MS } from '../../system/text.ts';
import { certificatesIn } from '../../system/tls.ts';
import { readRecord } from '../common.ts';
import { fixedAsFound, foreignOf } from './foreign-install.ts';
import type { NodeSettings } from './node-settings.ts';
import { k3sMarker, type K3sMarker } from './marker.ts';
import { chooseNetwork, type Network } from './network.ts';
import * as paths from './paths.ts';
import type { Probe } from './probe.ts';
import type { NodeFiles } from './render.ts';
import { authorityHash, passwordIn } from './tokens.ts';

type ServiceFacts = Pick<Facts, 'installedAs' | 'version' | 'running' | 'foreign'>;
type DataFacts = Pick<Facts, 'holds' | 'authority' | 'secrets' | 'fixed' | 'usesSqlite'>;

export interface Inspection extends Probe, ServiceFacts, DataFacts {
  readonly nodeSettings: NodeSettings;
  readonly marker: K3sMarker | undefined;
  readonly network: Network;
  readonly enabled: boolean;
  readonly certificateDaysLeft: number;
  /** How far the host's clock is ahead of the runner's. */
  readonly clockSkewSeconds: number;
}

/** When the probe was sent and when it was answered, by the runner's clock. */
type Span = readonly [sentMs: number, answeredMs: number];

export function inspect(nodeSettings: NodeSettings, probe: Probe, [sentMs, answeredMs]: Span): Inspection {
  const { readings, files } = probe;
  const written = readRecord(k3sMarker, files.get(paths.MARKER)?.content);
  const installedAs = installedRole(probe);
  const holds = dataStatus(probe, written, installedAs);
  const marker = holds === 'nothing' ? undefined : written;
  const hostMs = Number(readings.time) * 1000;
  const leaves = certificatesIn(readings.certificates).filter(({ ca }) => !ca);
  const expiresAt = Math.min(...leaves.map(({ validTo }) => Date.parse(validTo)));
  const foreignRole = holds !== 'nothing' && !marker ? installedAs : undefined;
  return {
    ...probe,
    nodeSettings,
    marker,
    network: chooseNetwork(nodeSettings, readings, marker),
    holds,
    installedAs: marker?.role ?? installedAs,
    foreign: foreignRole && foreignOf(probe, foreignRole),
    fixed: marker?.fixed ?? (foreignRole && fixedAsFound(probe, foreignRole)),
    usesSqlite: usesSqlite(probe, written),
    authority: readings.authority ? authorityHash(readings.authority) : undefined,
    secrets: holds === 'nothing' ? undefined : secretsOf(probe),
    version: /^k3s version (v\S+)/.exec(readings.version)?.[1],
    running: /^ActiveState=active$/m.test(readings.service),
    enabled: /^UnitFileState=enabled$/m.test(readings.service),
    certificateDaysLeft: Math.floor((expiresAt - answeredMs) / DAY_MS),
    clockSkewSeconds: Math.round((hostMs - Math.min(Math.max(hostMs, sentMs), answeredMs)) / 1000),
  };
}

function installedRole({ readings, files }: Probe): Role | undefined {
  if (readings.etcdData || readings.sqliteData || files.has(paths.unitOf('control-plane'))) return 'control-plane';
  return readings.agentData || files.has(paths.unitOf('worker')) ? 'worker' : undefined;
}

function dataStatus(probe: Probe, marker: K3sMarker | undefined, installedAs: Role | undefined): Facts['holds'] {
  const { readings } = probe;
  if (installedAs === undefined && !readings.authority) return 'nothing';
  const role = marker?.role ?? installedAs;
  if (role === 'control-plane' ? readings.etcdData || usesSqlite(probe, marker) : readings.agentData) return 'data';
  return marker?.joined ? 'lost-data' : 'unfinished';
}

/** On a node that has joined, an SQLite database only means that k3s started after its etcd data was lost. */
function usesSqlite({ readings }: Probe, marker: K3sMarker | undefined): boolean {
  return readings.sqliteData !== '' && readings.etcdData === '' && !marker?.joined;
}

export function yamlKeys(files: NodeFiles, path: string): Readonly<Record<string, unknown>> {
  const content = structured(files.get(path)?.content);
  return isRecord(content) ? content : {};
}

/** The address of the control plane that the node's files tell it to join through. */
export function seedIn(files: NodeFiles): string | undefined {
  return addressIn(String(yamlKeys(files, paths.JOIN).server));
}

/** The tokens come from k3s's own token files, or from the node's configuration until k3s has written those. */
function secretsOf({ readings, files }: Probe): Secrets | undefined {
  const configured = yamlKeys(files, paths.JOIN);
  const [token, agentToken] = [readings.token || configured.token, readings.agentToken || configured['agent-token']];
  if (typeof token !== 'string' || typeof agentToken !== 'string') return undefined;
  return { token: passwordIn(token), agentToken: passwordIn(agentToken) };
}
