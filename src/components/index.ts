// homelab-k8s/pulumi. Its bundle leaves out the Pulumi packages, so that it uses those of the caller's program.
export { Cluster, type ClusterArgs } from './cluster.ts';
export { Platform, type PlatformArgs } from './platform.ts';
