// Every setting. action.yml, the flags, the JSON Schema and the settings reference all come from here.
import type { z } from 'zod';
import { backupsSection, holdsBackupSecret } from '../backups/settings.ts';
import * as values from '../cluster/value-parsers.ts';
import { addOns, distributions } from '../registry.ts';
import {
  bare,
  flag,
  isOff,
  listOf,
  oneOf,
  oneOrMany,
  optionalSecret,
  orOff,
  parsed,
  section,
  shorthand,
  verbatim,
  withPlainScheme,
  type Path,
} from '../system/fields.ts';
import { parseKnownHosts } from '../system/ssh/known-hosts.ts';
import { entries, keysOfEntries } from './entry-keys.ts';
import { jumpHost, node } from './nodes.ts';

export const LIMITS = { fileBytes: 1024 * 1024, depth: 20, aliases: 100, controlPlanes: 9, nodes: 500, problems: 100 };

export const COMMANDS = {
  validate: 'check the settings, offline',
  render: "print each node's files and each add-on, offline, with secrets redacted",
  preview: 'say what up would do, and what each step disturbs',
  drift: 'report what differs from the settings, and what is unhealthy or about to expire',
  up: 'make the cluster match the settings',
  backup: 'write an encrypted snapshot of the cluster, with all that restoring it takes',
  restore: "bring the cluster back from a backup, or from a control plane's own data",
  rebuild: 'wipe some nodes and join them again one by one, or make the whole cluster afresh',
  destroy: 'remove what up made',
  kubeconfig: 'publish fresh credentials for a cluster that exists',
  shell: 'open a shell that is set up for the cluster; command line only',
  unlock: 'clear the locks of a run that was killed',
};
export type CommandName = keyof typeof COMMANDS;

export const NEED_KUBERNETES: readonly CommandName[] = ['backup', 'restore', 'kubeconfig', 'shell'];

export const isOffline = (command: CommandName): boolean => command === 'validate' || command === 'render';

const location = parsed((written) => {
  // A trailing comment or comma is stripped from a URL, but not from a folder, whose name may hold anything.
  const text = /^["']?(?!file:)\w+:\/\/([^/]*,$|\S*["'],$|\S*\s+#)/i.test(written) ? bare(written) : written;
  if (text === '' || /[\n\0]/.test(text)) throw new Error('expected a URL or a folder');
  return withPlainScheme(text);
});

/** Inputs that belong to one run, and have no place in the file. */
export const runInputs = {
  command: oneOf(Object.keys(COMMANDS) as CommandName[])
    .prefault('up')
    .describe(`What to do: ${Object.keys(COMMANDS).join(', ').replace('shell', 'shell (command line only)')}.`),
  config: location.optional().describe('The settings file. Default: cluster.yaml, when there is one.'),
  confirm: listOf(parsed(values.parseConfirmValue), LIMITS.nodes)
    .prefault([])
    .describe(
      'The names of what may be lost: nodes, add-ons or the cluster. A name that two of these share is given as node/NAME, add-on/NAME or cluster/NAME. A run that needs it says what to give.',
    ),
  nodes: listOf(parsed(values.parseAddress), LIMITS.nodes)
    .prefault([])
    .describe('For rebuild: the nodes, by name or address, or all.'),
  snapshot: location
    .optional()
    .describe("For restore: a backup's name or path, latest, or the name of a control plane whose data survives."),
};

const vip = shorthand(
  section({
    address: parsed(values.parseIp).describe('The address.'),
    managed: flag.prefault(true).describe('False when something else serves it, such as a load balancer.'),
  }),
  (address) => ({ address }),
);

const distributionNames = distributions.map(({ name }) => name);

/** Keys that are also inputs of the action, flags and variables. */
export const inputKeys = {
  'cluster-name': parsed(values.parseName)
    .prefault('homelab')
    .describe('Names the cluster, its state and its kubeconfig context.'),
  'control-planes': listOf(node('control-plane'), LIMITS.controlPlanes)
    .refine((nodes) => nodes.length > 0, 'expected at least one control plane')
    .meta({
      shortForms: ['string'],
      description: 'The control planes, each as [name=][user@]address[:port]. Three survive the loss of one.',
    }),
  workers: listOf(node('worker'), LIMITS.nodes).optional().describe('The workers, written like control-planes.'),
  'api-vip': orOff(
    vip,
    "A free address on the control planes' subnet, which always leads to a live API server. false removes it.",
  ),
  distribution: oneOf([...distributionNames, 'none'])
    .prefault(distributions[0].name)
    .describe(`The Kubernetes distribution: ${distributionNames.join(', ')}, or none to make only the machines.`),
  ...keysOfEntries('inputs'),
  'ssh-user': parsed(values.parseUser)
    .prefault('ubuntu')
    .describe('The user on every node: root, or one who may use sudo.'),
  'ssh-jump': jumpHost
    .optional()
    .meta({ opaque: true, description: 'A host to reach the nodes and the API through, as [user@]address[:port].' }),
  'ssh-private-key': optionalSecret('The text of the SSH key. Default: the SSH agent.'),
  'ssh-key-passphrase': optionalSecret('Opens ssh-private-key, if that is encrypted.'),
  'ssh-known-hosts': parsed(parseKnownHosts)
    .optional()
    .describe('Host keys to trust, as lines of a known_hosts file. Other hosts are pinned at first contact.'),
  'sudo-password': optionalSecret('For nodes on which sudo asks for one.'),
  ...keysOfEntries('credentials'),
  'state-backend': location
    .optional()
    .describe(
      "A Pulumi backend's URL, or a folder. Default: .homelab-k8s/state in the runner's home; Talos needs it given.",
    ),
  'state-passphrase': optionalSecret(
    'Encrypts the secrets in state, and backups. Every command but validate and render needs it.',
  ),
  mirror: location.optional().describe('A base URL or a folder that replaces the source of every download.'),
  timeout: parsed(values.parseDuration)
    .prefault('10m')
    .describe('The longest that any one wait, download or hook may take.'),
  'github-token': optionalSecret(
    "Lets preview keep a comment on the pull request, and drift an issue, in the workflow's repository.",
  ),
  'fail-on-drift': flag.prefault(true).describe('false lets drift succeed when it finds some.'),
};

const cidrs = listOf(parsed(values.parseCidr), 2).optional();

const script = verbatim.refine((text) => text.trim() !== '', 'expected a command');

const beforeJoinHook = shorthand(
  section({
    run: script.describe('A bash script, run as root.'),
    on: oneOf(['all', 'control-planes', 'workers']).prefault('all').describe('Where: all, control-planes or workers.'),
  }),
  (run) => ({ run }),
);

const afterUpHook = shorthand(
  section({ run: script.describe('A bash script, run beside the settings file.') }),
  (run) => ({ run }),
);

const schedulingDefaults = distributions.map((one) => `${String(one.schedulesOnControlPlanes)} on ${one.title}`);

/** Keys that only the file has. */
export const fileKeys = {
  'api-names': listOf(parsed(values.parseAddress), 100)
    .prefault([])
    .describe("More names for the API's certificate. The kubeconfig uses the first."),
  'pod-cidr': cidrs.describe(
    "The pods' range, or one of each family. Default: 10.42.0.0/16; fd00:42::/56 when the VIP, or else every control plane, has an IPv6 address.",
  ),
  'service-cidr': cidrs.describe("The Services' range, in the same families. Default: 10.43.0.0/16 and fd00:43::/112."),
  'schedule-on-control-planes': flag
    .optional()
    .describe(
      `Whether ordinary pods may run on control planes. Always true without workers. Default: ${schedulingDefaults.join(', ')}.`,
    ),
  ...keysOfEntries('file'),
  backups: backupsSection.optional().describe('Where backups go, and how many are kept.'),
  'default-storage-class': parsed(values.parseName)
    .optional()
    .describe(
      'The one default StorageClass. Default: the first there is of longhorn, proxmox, local-path and the NFS shares.',
    ),
  hooks: section({
    'before-join': oneOrMany(beforeJoinHook, 100)
      .prefault([])
      .describe('Each runs on a node once before it joins, and again when its text changes or the node is new.'),
    'after-up': oneOrMany(afterUpHook, 100)
      .prefault([])
      .describe(
        'Each runs on the runner, with KUBECONFIG, once the add-ons are in place; again when its text changes.',
      ),
  })
    .prefault({})
    .describe('Your own commands.'),
};

export const settingKeys = { ...inputKeys, ...fileKeys };
export const inputs = { ...runInputs, ...inputKeys };

export type Settings = z.infer<z.ZodObject<typeof settingKeys>>;
/** The settings without the keys that are invalid. */
export type PartialSettings = Partial<Settings>;

export function isSecretInput(name: string): boolean {
  return Object.entries(inputs).some(([key, schema]) => key === name && schema.meta()?.secret === true);
}

/** Whether an add-on's setting is turned off by false. At the path of a token, that false is no secret. */
export function isSwitchedOff(path: Path, value: unknown): boolean {
  return isOff(value) && addOns.some(({ switches }) => switches?.includes(path.join('.')));
}

export function isSecretPath(path: Path): boolean {
  if (path.length === 1 && isSecretInput(String(path[0]))) return true;
  return holdsBackupSecret(path) || entries.some((entry) => entry.isSecret?.(path));
}

export function variableOf(input: string): string {
  return `HOMELAB_K8S_${input.toUpperCase().replaceAll('-', '_')}`;
}

/** A setting's description for the help, the action and the manual. The default of a list or a section is left out. */
export function withDefault(description: string, fallback: unknown): string {
  const isPlain = ['string', 'number', 'boolean'].includes(typeof fallback);
  return isPlain ? `${description} Default: ${String(fallback)}.`.trimStart() : description;
}
