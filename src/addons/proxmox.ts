// Proxmox's cloud controller tells Kubernetes which VM each Node is, and its CSI driver makes volumes of Proxmox's disks.
import { stringify } from 'yaml';
import type { KubeObject } from '../cluster/api/objects.ts';
import type { AddOn } from '../cluster/platform/add-on.ts';
import { DEFAULT_CLASS_ANNOTATION } from '../cluster/platform/survey.ts';
import type { AddOnDefinition, ClusterInfo } from '../definitions/add-on.ts';
import type { ValuesOf } from '../definitions/entry.ts';
import { issue, matching, optionalSecret, options, orOff, parsed } from '../system/fields.ts';
import { proxmoxToken, splitToken } from '../system/proxmox-token.ts';
import { sha256 } from '../system/text.ts';
import { chartKeys, objects, privilegedNamespace, release, secretObject } from './parts.ts';

const CONTROLLER = {
  repository: 'oci://ghcr.io/sergelogvinov/charts',
  name: 'proxmox-cloud-controller-manager',
  version: '0.2.28',
};
const CSI = { repository: 'oci://ghcr.io/sergelogvinov/charts', name: 'proxmox-csi-plugin', version: '0.5.9' };
const CSI_NAMESPACE = 'csi-proxmox';
const STORAGE_CLASS = 'proxmox';
const CONTROL_PLANE_LABEL = 'node-role.kubernetes.io/control-plane';

const CLOUD_CONTROLLER = 'proxmox-cloud-controller';

const token = optionalSecret('Its own token, for each host that names none for it.', proxmoxToken);

export const proxmoxAddOnKeys = {
  'cloud-controller': orOff(
    options({ token, ...chartKeys(CONTROLLER) }),
    "Installs Proxmox's cloud controller, in place of the distribution's.",
  ),
  csi: orOff(
    options({
      token,
      storage: parsed(matching(/^[a-zA-Z][\w.-]*$/, "a storage's name"))
        .prefault('local-lvm')
        .describe('Where volumes are made.'),
      ...chartKeys(CSI),
    }),
    "Installs Proxmox's CSI driver, with the StorageClass proxmox.",
  ),
};

type Part = keyof typeof proxmoxAddOnKeys;

interface Host extends Partial<Record<'ca' | 'fingerprint' | 'region' | `${Part}-token`, string | undefined>> {
  readonly url: string;
  readonly insecure?: boolean | undefined;
}

type Section = ValuesOf<typeof proxmoxAddOnKeys> & { readonly hosts: Readonly<Record<string, Host>> };

export interface ProxmoxAddOnSettings {
  readonly proxmox?: Section | undefined;
  readonly cni?: string;
}

/**
 * The Secret and values that give a chart access to Proxmox. Each region is listed once, because both charts use only
 * the last entry of a name. Go trusts every certificate in /etc/ssl/certs.
 */
function proxmoxAccess(
  section: Section,
  part: Part,
  place: { name: string; namespace: string },
): { secret: KubeObject; values: object; digest: string } {
  const hosts = Object.entries(section.hosts);
  const clusters = hosts.map(([name, host]) => {
    const { id, secret } = splitToken(host[`${part}-token`] ?? section[part]?.token);
    return {
      url: `${host.url}/api2/json`,
      insecure: host.insecure ?? false,
      token_id: id,
      token_secret: secret,
      region: host.region ?? name,
    };
  });
  const regions = clusters.filter((one) => one === clusters.find(({ region }) => region === one.region));
  const files = {
    'config.yaml': stringify({ clusters: regions }),
    'ca.crt': hosts.map(([, { ca = '' }]) => ca).join(''),
  };
  const values = {
    existingConfigSecret: place.name,
    extraVolumes: [
      { name: 'proxmox-ca', secret: { secretName: place.name, items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    ],
    extraVolumeMounts: [
      { name: 'proxmox-ca', mountPath: '/etc/ssl/certs/proxmox.pem', subPath: 'ca.crt', readOnly: true },
    ],
  };
  return { secret: secretObject(place.namespace, place.name, files), values, digest: sha256(JSON.stringify(files)) };
}

function cloudController(section: Section, given: NonNullable<Section['cloud-controller']>, cni?: string): AddOn {
  const place = { name: CONTROLLER.name, namespace: 'kube-system' };
  const { secret, values, digest } = proxmoxAccess(section, 'cloud-controller', place);
  const own = {
    // The chart's other controller deletes the Node of a VM that it cannot find, which would remove an etcd member.
    enabledControllers: ['cloud-node'],
    // The DaemonSet uses the host's network, so it need not wait for a pod network that is itself an add-on.
    useDaemonSet: cni !== 'flannel',
    // Any node that runs the pod can read its token, so it runs only on control planes, whatever their taints.
    ...(cni !== 'flannel' && { affinity: onNodesWith(CONTROL_PLANE_LABEL), tolerations: [{ operator: 'Exists' }] }),
    // CoreDNS may be waiting for the controller to initialise a Node, so the controller uses the node's resolver.
    dnsPolicy: 'Default',
    // The controller reads its Secret only at start, so a changed Secret must replace the pod.
    podAnnotations: { 'homelab-k8s/config': digest },
  };
  return {
    name: CLOUD_CONTROLLER,
    keys: ['proxmox.cloud-controller'],
    replaces: ['cloud-controller'],
    stages: [objects(secret), [release(place, CONTROLLER, given, { ...values, ...own })]],
  };
}

function csi(section: Section, given: NonNullable<Section['csi']>, cluster: ClusterInfo): AddOn {
  const { defaultStorageClass, kubeletDir } = cluster;
  const isDefault = defaultStorageClass === STORAGE_CLASS;
  const place = { name: CSI.name, namespace: CSI_NAMESPACE };
  const { secret, values, digest } = proxmoxAccess(section, 'csi', place);
  const annotations = { [DEFAULT_CLASS_ANNOTATION]: String(isDefault) };
  const own = {
    storageClass: [{ name: STORAGE_CLASS, storage: given.storage, fstype: 'ext4', ssd: true, annotations }],
    controller: { podAnnotations: { 'homelab-k8s/config': digest } },
    // A node that is not a Proxmox VM has no region label, and the plugin would never start on it.
    node: {
      tolerations: [{ operator: 'Exists' }],
      affinity: onNodesWith('topology.kubernetes.io/region'),
      ...(kubeletDir && { kubeletDir }),
    },
  };
  return {
    name: 'proxmox-csi',
    keys: ['proxmox.csi'],
    provisioner: 'csi.proxmox.sinextra.dev',
    stages: [
      privilegedNamespace(cluster, CSI_NAMESPACE),
      objects(secret),
      [release(place, CSI, given, { ...values, ...own })],
    ],
  };
}

/** Matches any value of the label, since the control planes' label has a different value in each distribution. */
function onNodesWith(label: string): object {
  const nodeSelectorTerms = [{ matchExpressions: [{ key: label, operator: 'Exists' }] }];
  return { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
}

export const proxmoxAddOns: AddOnDefinition<Record<string, never>, ProxmoxAddOnSettings> = {
  // The keys are in the machine source's section, which includes `proxmoxAddOnKeys`.
  keys: {},
  switches: ['proxmox.cloud-controller', 'proxmox.csi'],
  reservedNames: [CLOUD_CONTROLLER, 'proxmox-csi'],
  installsFirst: CLOUD_CONTROLLER,
  storageClasses: (settings) => (settings.proxmox?.csi ? [STORAGE_CLASS] : []),

  *issues({ proxmox: section }) {
    for (const part of ['cloud-controller', 'csi'] as const) {
      if (!section?.[part]) continue;
      for (const [name, host] of Object.entries(section.hosts)) {
        const hasToken = host[`${part}-token`] ?? section[part].token;
        if (!hasToken) yield issue(['proxmox', part], `needs a token of its own for ${name}`);
        if (host.fingerprint) {
          yield issue(['proxmox', 'hosts', name, 'fingerprint'], `${part} cannot check one; give ca in its place`);
        }
      }
    }
    if (section?.csi && !section['cloud-controller']) {
      yield issue(['proxmox', 'csi'], 'needs cloud-controller, which labels the Nodes for it');
    }
  },

  define({ proxmox: section, cni }, cluster) {
    if (!section?.['cloud-controller']) return [];
    return [
      cloudController(section, section['cloud-controller'], cni),
      ...(section.csi ? [csi(section, section.csi, cluster)] : []),
    ];
  },
};
