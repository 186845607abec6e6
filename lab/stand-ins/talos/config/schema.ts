// The settings that have an effect, with Talos's defaults. The real talosctl has already validated the rest.
import { z } from 'zod';

const texts = z.array(z.string()).default([]);
const pairs = z.record(z.string(), z.string()).default({});
const off = z.boolean().default(false);
const decoded = z.string().default('').transform(atob);
// Talos labels an Ed25519 key in a way that OpenSSL does not know.
const key = decoded.transform((text) => text.replaceAll('ED25519 PRIVATE KEY', 'PRIVATE KEY'));
const authority = z.object({ crt: decoded, key }).prefault({});

const image = (repository: string): z.ZodDefault<z.ZodString> => z.string().default(`${repository}:v1.35.2`);
const disabled = z.object({ disabled: off }).prefault({});

const legacyInterface = z.object({
  interface: z.string().optional(),
  deviceSelector: z.record(z.string(), z.union([z.string(), z.boolean()])).optional(),
  addresses: texts,
  routes: z.array(z.object({ network: z.string().optional(), gateway: z.string().optional() })).default([]),
  dhcp: off,
  vip: z.object({ ip: z.string() }).optional(),
});

const machine = z.object({
  type: z.string(),
  token: z.string(),
  ca: authority,
  certSANs: texts,
  controlPlane: z.object({ controllerManager: disabled, scheduler: disabled }).prefault({}),
  kubelet: z
    .object({
      image: image('ghcr.io/siderolabs/kubelet'),
      extraArgs: pairs,
      extraConfig: z.record(z.string(), z.unknown()).default({}),
      clusterDNS: z.array(z.string()).optional(),
      registerWithFQDN: off,
    })
    .prefault({}),
  network: z.object({ hostname: z.string().optional(), interfaces: z.array(legacyInterface).default([]) }).prefault({}),
  install: z
    .object({
      disk: z.string().optional(),
      diskSelector: z.record(z.string(), z.coerce.string()).optional(),
      image: z.string().optional(),
    })
    .prefault({}),
  features: z
    .object({ kubePrism: z.object({ enabled: off, port: z.number().default(7445) }).prefault({}) })
    .prefault({}),
  files: z.array(z.object({ op: z.string(), path: z.string() })).default([]),
  nodeLabels: pairs,
  nodeAnnotations: pairs,
  nodeTaints: pairs,
});

const cluster = z.object({
  id: z.string().default(''),
  secret: z.string().default(''),
  clusterName: z.string().default(''),
  controlPlane: z.object({ endpoint: z.string(), localAPIServerPort: z.number().default(6443) }),
  network: z
    .object({
      cni: z.object({ name: z.string().default('flannel') }).prefault({}),
      dnsDomain: z.string().default('cluster.local'),
      podSubnets: z.array(z.string()).default(['10.244.0.0/16']),
      serviceSubnets: z.array(z.string()).default(['10.96.0.0/12']),
    })
    .prefault({}),
  token: z.string(),
  secretboxEncryptionSecret: z.string().optional(),
  ca: authority,
  aggregatorCA: authority,
  serviceAccount: z.object({ key }).prefault({}),
  apiServer: z
    .object({
      image: image('registry.k8s.io/kube-apiserver'),
      extraArgs: pairs,
      certSANs: texts,
      admissionControl: z.array(z.unknown()).default([]),
    })
    .prefault({}),
  controllerManager: z
    .object({ image: image('registry.k8s.io/kube-controller-manager'), extraArgs: pairs })
    .prefault({}),
  scheduler: z.object({ image: image('registry.k8s.io/kube-scheduler'), extraArgs: pairs }).prefault({}),
  proxy: z.object({ image: image('registry.k8s.io/kube-proxy'), extraArgs: pairs, disabled: off }).prefault({}),
  discovery: z.object({ enabled: off, registries: z.object({ service: disabled }).prefault({}) }).prefault({}),
  etcd: z.object({ ca: authority, extraArgs: pairs }).prefault({}),
  externalCloudProvider: z.object({ enabled: off, manifests: texts }).prefault({}),
  extraManifests: texts,
  inlineManifests: z.array(z.object({ name: z.string(), contents: z.string() })).default([]),
  allowSchedulingOnControlPlanes: z.boolean().optional(),
  allowSchedulingOnMasters: off,
});

export const mainDocument = z.object({ machine, cluster });

/** The fields of all the other kinds of document together. */
export const otherDocument = z.object({
  kind: z.string(),
  name: z.string().default(''),
  hostname: z.string().optional(),
  link: z.string().optional(),
  volumeType: z.string().optional(),
  provisioning: z
    .object({
      diskSelector: z.object({ match: z.string() }).optional(),
      minSize: z.coerce.string().optional(),
      maxSize: z.coerce.string().optional(),
    })
    .optional(),
  selector: z.object({ match: z.string() }).optional(),
  addresses: z.array(z.object({ address: z.string() })).default([]),
  routes: z.array(z.object({ destination: z.string().optional(), gateway: z.string().optional() })).default([]),
});

export const implementedKinds = [
  'DHCPv4Config',
  'HostnameConfig',
  'Layer2VIPConfig',
  'LinkAliasConfig',
  'LinkConfig',
  'UserVolumeConfig',
];

/** These kinds of document are accepted, and have no effect. */
export const ignoredKinds = [
  'EventSinkConfig',
  'ExtensionServiceConfig',
  'KmsgLogConfig',
  'RegistryAuthConfig',
  'RegistryMirrorConfig',
  'RegistryTLSConfig',
  'ResolverConfig',
  'StaticHostConfig',
  'TimeSyncConfig',
  'TrustedRootsConfig',
  'VolumeConfig',
  'WatchdogTimerConfig',
];

export type Authority = z.infer<typeof authority>;
export type Document = z.infer<typeof otherDocument>;
export type LegacyInterface = z.infer<typeof legacyInterface>;
export type Settings = z.infer<typeof mainDocument>;
