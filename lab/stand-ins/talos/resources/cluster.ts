import { toStruct } from '../api/protobuf.ts';
import { hexadecimal } from '../etcd/cluster.ts';
import { components } from '../kubernetes/components.ts';
import { manifestsOf } from '../kubernetes/manifests.ts';
import { byId, type ResourceType } from './resource-type.ts';

const componentResources = components.map(({ name, resource, settings }): ResourceType => ({
  type: resource,
  namespace: 'controlplane',
  message: name === 'kube-apiserver' ? 'ApiServerSpec' : 'ControllerSpec',
  specs: (machine) => (machine.isControlPlane ? { [name]: settings(machine.config) } : {}),
}));

export const clusterResources: ResourceType[] = [
  {
    type: 'Identities.cluster.talos.dev',
    namespace: 'cluster',
    columns: { ID: '.nodeId' },
    specs: ({ identity }) => ({ local: { nodeId: identity } }),
  },
  {
    type: 'Infos.cluster.talos.dev',
    namespace: 'cluster',
    needsConfig: true,
    columns: { 'Cluster ID': '.clusterId', 'Cluster Name': '.clusterName' },
    specs: ({ config: { cluster } }) => ({ current: { clusterId: cluster.id, clusterName: cluster.clusterName } }),
  },
  {
    type: 'Members.cluster.talos.dev',
    namespace: 'cluster',
    columns: { Hostname: '.hostname', 'Machine Type': '.machineType', OS: '.operatingSystem', Addresses: '.addresses' },
    specs: ({ members }) => byId(members, (member) => [member.hostname.replace(/\..*/, ''), member]),
  },
  {
    type: 'EtcdMembers.etcd.talos.dev',
    namespace: 'etcd',
    columns: { 'Member ID': '.memberID' },
    specs: ({ etcdMemberId }) => (etcdMemberId ? { local: { memberID: hexadecimal(etcdMemberId) } } : {}),
  },
  {
    type: 'Nodenames.kubernetes.talos.dev',
    namespace: 'k8s',
    needsConfig: true,
    columns: { Nodename: '.nodename' },
    specs: ({ nodeName }) => ({ nodename: { nodename: nodeName, skipNodeRegistration: false } }),
  },
  {
    type: 'KubeletSpecs.kubernetes.talos.dev',
    namespace: 'k8s',
    needsConfig: true,
    message: 'KubeletSpec',
    specs: ({ config, nodeName }) => ({ kubelet: { image: config.machine.kubelet.image, expectedNodename: nodeName } }),
  },
  // The stand-in has no such resources, but `talosctl upgrade-k8s` lists them.
  { type: 'StaticPods.kubernetes.talos.dev', namespace: 'k8s', specs: () => ({}) },
  {
    type: 'Manifests.kubernetes.talos.dev',
    namespace: 'controlplane',
    sensitive: true,
    message: 'ManifestSpec',
    toMessage: (objects: object[]) => ({ items: objects.map((object) => ({ object: toStruct(object) })) }),
    specs: (machine) => (machine.isControlPlane ? manifestsOf(machine.config) : {}),
  },
  ...componentResources,
];
