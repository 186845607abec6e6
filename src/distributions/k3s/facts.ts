import { restoreMark, type Facts } from '../../cluster/distribution.ts';
import { vipAnnouncedBy } from '../../cluster/spec.ts';
import { hostWarningsOf } from '../../cluster/host-warnings.ts';
import { readRecord } from '../common.ts';
import { brokenNeeds, setupTasksOf } from './host-setup.ts';
import { yamlKeys, type Inspection } from './inspection.ts';
import { INTERFACE_LABEL, interfaceSlug } from './kube-vip.ts';
import { JOIN } from './paths.ts';
import { overridesOf, systemWarnings } from './preflight.ts';

/** Translates an inspection into the facts that the planner has for every distribution. */
export function factsOf(inspection: Inspection): Facts {
  const { nodeSettings, readings, files, network, marker, holds, installedAs } = inspection;
  const announcesVip = vipAnnouncedBy(nodeSettings.cluster, nodeSettings.node) !== undefined;
  const diskUse = [...readings.diskUse.matchAll(/^ *(\d+)% (.+)$/gm)].map(([, percent, mount = '']) => ({
    mount,
    percent: Number(percent),
  }));
  const ownAuthority = installedAs === 'control-plane' ? readings.authority : '';
  return {
    hostName: readings.hostName.trim(),
    machineId: readings.machineId.trim(),
    bootedAt: new Date(Number(readings.bootTime) * 1000),
    addresses: network.addresses.map(({ cidr }) => cidr),
    nodeIp: network.nodeIps[0],
    subnets: network.subnets,
    preflightWarnings: [...systemWarnings(inspection), ...brokenNeeds(inspection)],
    overrides: overridesOf(inspection),
    hostWarnings: hostWarningsOf(diskUse, ownAuthority, 'k3s certificate rotate-ca'),
    setupTasks: setupTasksOf(inspection, []).map(({ what }) => what),
    hooksDone: readings.hooksDone.split('\n'),
    vipAnswers: readings.vipAnswers !== '',
    labels: announcesVip ? { [INTERFACE_LABEL]: interfaceSlug(network.interface) } : {},
    holds,
    installedAs,
    marker,
    foreign: inspection.foreign,
    touched: readings.records !== '',
    restore: readRecord(restoreMark, readings.restoreMark),
    fixed: inspection.fixed,
    usesSqlite: inspection.usesSqlite,
    authority: inspection.authority,
    secrets: inspection.secrets,
    version: inspection.version,
    running: inspection.running,
    starting: /^SubState=start$/m.test(readings.service),
    founding: holds !== 'nothing' && yamlKeys(files, JOIN)['cluster-init'] === true,
    certificateExpired: inspection.certificateDaysLeft < 0,
  };
}
