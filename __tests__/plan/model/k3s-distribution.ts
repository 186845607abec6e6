// The modelled hosts, behind the interface that every distribution has.
import { StillStarting } from '../../../src/cluster/cloud-provider.ts';
import type { Assignment, Distribution, FirstStart, NodeHandle } from '../../../src/cluster/distribution.ts';
import { hookId, type ClusterSpec, type NodeSpec } from '../../../src/cluster/spec.ts';
import { leastEtcdFor } from '../../../src/distributions/k3s/release.ts';
import type { DistributionModel, World } from '../world.ts';
import { apiOn } from './api.ts';
import { etcdOn } from './etcd.ts';
import { Host, type Files } from './host.ts';
import { K3s } from './k3s.ts';

export const k3s: DistributionModel = {
  Host,
  Simulation: K3s,
  distributionOf,
  establish(world, host, node, assignment, founds) {
    const files = filesFor(world.spec, node, assignment, founds ? 'found' : 'join');
    Object.assign(host, { files, binary: assignment.version, enabled: true }).start();
    world.engine.settle();
    host.files = filesFor(world.spec, node, assignment);
  },
};

function distributionOf(world: World): Distribution {
  return {
    name: 'k3s',
    pinnedVersion: 'v1.36.5+k3s1',
    chooseSecrets: (stored) => (stored?.token ? stored : { token: 'new-token' }),
    async observe(node) {
      const host = world.allHosts.find(({ address, powered }) => address === node.address && powered);
      if (!host) return { absence: { kind: 'silent', cause: 'no route to host' } };
      const facts = { ...host.facts(), starting: host.service?.state === 'waiting' };
      return host.absence ? { absence: host.absence } : { facts, handle: handleOf(world, host, node) };
    },
    forget: (api, name) => api.delete(`/api/v1/namespaces/kube-system/secrets/${name}.node-password.k3s`),
    conflictsWith: () => [],
    leastEtcdFor,
  };
}

function filesFor(spec: ClusterSpec, node: NodeSpec, assignment: Assignment, firstStart?: FirstStart): Files {
  const { role, address: nodeIp } = node;
  const { name, authority, secrets, controlPlaneIps } = assignment;
  const isAlone = firstStart === 'found' || firstStart === 'reset';
  const server = isAlone ? undefined : (controlPlaneIps.find((ip) => ip !== nodeIp) ?? nodeIp);
  const vip = role === 'control-plane' ? spec.vip?.address : undefined;
  const marker = { cluster: spec.name, name, role, nodeIp, vip, joined: !firstStart };
  return { ...marker, firstStart, server, authority, secrets, drift: [] };
}

function handleOf(world: World, host: Host, node: NodeSpec): NodeHandle {
  const { safety, engine } = world;
  const surveyedFiles = host.files;
  const act = async (verb: string, effect: () => unknown = () => undefined) => {
    world.assertReaches(host);
    world.act(`${verb} ${host.name}`, effect);
  };
  const assertStopped = () => {
    if (host.service) throw new Error('the service still runs');
  };
  const configure = (assignment: Assignment, firstStart?: FirstStart) =>
    act('configure', () => {
      host.files = filesFor(world.spec, node, assignment, firstStart);
      if (firstStart !== 'reset') Object.assign(host, { enabled: true, held: false });
    });

  return {
    preflight: () => host.preflightErrors,
    compare: (assignment) => host.differences(assignment),
    download: async () => undefined,
    prepare: () => act('prepare', () => (host.setupTasks = [])),
    runHook: (hook) => act('hook', () => host.hooksDone.push(hookId(hook))),
    deliver: ({ version }) => act('deliver', () => (host.binary = version)),
    configure,
    revert: () => act('revert', () => (host.files = surveyedFiles)),
    start: () => act('start', () => host.start()),
    async restart() {
      await act('restart', () => {
        host.service = undefined;
        host.start();
      });
      return new Date(Date.now() + 1);
    },
    async assertRunning() {
      world.assertReaches(host);
      if (!host.service) throw new Error('k3s is inactive');
      if (host.service.state !== 'active') throw new StillStarting('k3s is activating');
    },
    journal: async () => `the journal of ${host.name}`,
    async controlPlane() {
      world.assertReaches(host);
      if (!host.etcd) throw new Error('it has no credentials yet');
      return {
        api: apiOn(world, host),
        etcd: etcdOn(world, host),
        authority: host.etcd.store.contents.authority,
        credentials: { ca: '', cert: world.adminCertificate, key: '' },
        dial: () => Promise.reject(new Error('the model has no network')),
      };
    },
    hold: () => act('hold', () => Object.assign(host, { held: true, enabled: false })),
    stop: () => act('stop', () => (host.service = undefined)),
    mark: (mark) => act(`mark-${mark.phase}`, () => (host.restore = mark)),
    copyAside: (what) => act(`copy-${what}`).then(() => '/aside'),
    async setAside() {
      await act('set-aside', () => {
        assertStopped();
        if (host.etcd?.store.members.some(({ id }) => id === host.etcd?.memberId)) {
          safety.noteEtcdLoss(host, 'had its data moved aside');
        }
        safety.noteLastCopy(host);
        host.etcd = undefined;
        host.files &&= { ...host.files, joined: false };
      });
      return '/aside';
    },
    async reset(assignment, snapshot) {
      await configure(assignment, 'reset');
      await act('reset', () => {
        host.service = undefined;
        if (snapshot) engine.seed(host, JSON.parse(snapshot.toString()));
        else if (host.etcd) engine.seed(host, host.etcd.store.contents, host.etcd.store.etcdClusterId);
        else throw new Error('there is no data to reset');
      });
    },
    async wipe() {
      await act('wipe', () => {
        safety.noteWipe(host);
        host.uninstall();
        host.password = undefined;
      });
      return [];
    },
  };
}
