// Fake readings of a host, interpreted by the real code.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { stringify } from 'yaml';
import { nodeSettingsOf } from '../../src/distributions/k3s/node-settings.ts';
import { inspect } from '../../src/distributions/k3s/inspection.ts';
import { probeScript, type Readings } from '../../src/distributions/k3s/probe.ts';
import { renderFiles, type NodeFiles } from '../../src/distributions/k3s/render.ts';
import { derive } from '../../src/settings/derive.ts';
import { collectSettings } from '../../src/settings/collect.ts';
import { loadSettings } from '../../src/settings/load.ts';
import { Redactor } from '../../src/system/redaction.ts';

const NOW = Date.now();

export const assignment = {
  name: 'node',
  version: 'v1.34.3+k3s1',
  secrets: { token: 'server-word', agentToken: 'agent-word' },
  fixed: {},
  authority: 'abc123',
  controlPlaneIps: ['192.0.2.11', '192.0.2.12'],
  subnets: ['192.0.2.0/24'],
};

export function links(addresses: Record<string, string[]>) {
  const entry = (cidr: string) => ({
    local: cidr.split('/')[0],
    prefixlen: Number(cidr.split('/')[1]),
    scope: 'global',
  });
  return JSON.stringify(
    Object.entries(addresses).map(([ifname, cidrs], index) => ({
      ifname,
      address: `02:00:00:00:00:0${index}`,
      addr_info: cidrs.map(entry),
    })),
  );
}

/** The settings of the last node that is listed: the control plane at 192.0.2.11, unless there are workers. */
export function nodeSettingsFor(settings: object = {}, environment = {}) {
  const folder = mkdtempSync(`${tmpdir()}/k3s-`);
  writeFileSync(`${folder}/cluster.yaml`, stringify({ 'control-planes': ['192.0.2.11'], ...settings }));
  const redactor = new Redactor();
  const collected = collectSettings(
    { inputs: [], problems: [], environment: { HOMELAB_K8S_COMMAND: 'render', ...environment }, folder },
    redactor,
  );
  rmSync(folder, { recursive: true });
  const { spec, k3s } = derive(loadSettings(collected, new Map(), redactor));
  return nodeSettingsOf(spec, k3s, spec.nodes[spec.nodes.length - 1]);
}

export function bareHost(
  nodeSettings = nodeSettingsFor(),
  readings: Partial<Readings> = {},
  files: NodeFiles = new Map(),
) {
  const blank = Object.fromEntries(
    [...probeScript(nodeSettings).matchAll(/^report (\w+);/gm)].map(([, name]) => [name, '']),
  );
  const debian = {
    time: String(Math.round(NOW / 1000)),
    hostName: 'node\n',
    machine: 'x86_64\n',
    osRelease: 'ID=debian\n',
    systemd: '/run/systemd/system\n',
    links: links({ enp2s0: ['192.0.2.11/24'] }),
    defaultRoutes: 'default via 192.0.2.1 dev enp2s0\n',
    sshConnection: '192.0.2.2 50000 192.0.2.11 22\n',
    freeKib: 'Avail\n50000000\n',
    cgroupsV2: 'cpuset cpu io memory pids\n',
  };
  return inspect(nodeSettings, { readings: { ...blank, ...debian, ...readings } as Readings, files }, [NOW, NOW]);
}

export function filesFor(nodeSettings = nodeSettingsFor(), firstStart?: 'found' | 'join') {
  return new Map(renderFiles({ nodeSettings, attachment: bareHost(nodeSettings).network, assignment, firstStart }));
}

export const RUNNING = {
  service: 'ActiveState=active\nUnitFileState=enabled\n',
  version: 'k3s version v1.34.3+k3s1 (48ffa7b6)\ngo version go1.24.11\n',
  binaryDigest: 'd1g35t  -\n',
  deliveredBinary: 'v1.34.3+k3s1 d1g35t\n',
  etcdData: '0000000000000000-0000000000000000.wal\n',
  agentData: 'client-kubelet.crt\n',
  token: 'K10abc123::server:server-word\n',
  agentToken: 'K10abc123::node:agent-word\n',
};
