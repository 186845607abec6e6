/** No event holds credentials. A later `nodes` event replaces an earlier one. */
export type Event = ProgressEvent | {
    readonly type: 'step';
    readonly step: StepResult;
} | {
    readonly type: 'findings';
    readonly findings: readonly Finding[];
} | {
    readonly type: 'errors';
    readonly errors: readonly Problem[];
} | {
    readonly type: 'nodes';
    readonly nodes: readonly NodeReport[];
    readonly adminHost?: string | undefined;
} | {
    readonly type: 'cluster';
    readonly endpoint: string;
    readonly clusterId: string;
} | {
    readonly type: 'add-on';
    readonly addOn: AddOnReport;
} | {
    readonly type: 'backup';
    readonly backup: BackupReport;
} | {
    readonly type: 'drift';
    readonly found: boolean;
} | {
    readonly type: 'files';
    readonly files: readonly RenderedFile[];
};
/** Each text is redacted, and one line long. An activity is something that takes a while, such as a wait. */
export type ProgressEvent = {
    readonly type: 'phase-started';
    readonly name: string;
} | {
    readonly type: 'phase-finished';
    readonly name: string;
    readonly seconds: number;
} | {
    readonly type: 'log';
    readonly subject: string;
    readonly text: string;
} | {
    readonly type: 'activity-started';
    readonly id: number;
    readonly subject: string;
    readonly text: string;
} | {
    readonly type: 'activity-finished';
    readonly id: number;
};
export interface StepResult extends ReportedStep {
    readonly status: 'planned' | 'done' | 'failed' | 'skipped';
    readonly seconds?: number;
}
/** A step as the user sees it, for a node or an add-on. It is part of the library's types. */
export interface ReportedStep {
    /** The name of a node, of the cluster, of an add-on, or of a piece of infrastructure. */
    readonly subject: string;
    readonly verb: string;
    readonly reason: string;
    readonly disturbs: 'nothing' | 'worker' | 'control-plane' | 'cluster' | 'add-on';
    /** The losses that need consent. */
    readonly loses?: readonly string[];
}
export interface Finding extends Problem {
    readonly severity: 'warning' | 'notice';
    /** `layer` and `repair` are set only on drift. */
    readonly layer?: 'hosts' | 'cluster' | 'add-ons' | 'time';
    /** `consent`: `up` repairs it once `confirm` allows. `manual`: `up` does not. */
    readonly repair?: 'up' | 'consent' | 'manual';
}
/** Something that the user should know, about one thing: a node, a setting, the state. */
export interface Problem {
    readonly subject: string;
    readonly message: string;
    /** For a mistake in the settings file: the file's name as it was given, and the line if it is known. */
    readonly file?: string;
    readonly line?: number;
}
export interface NodeReport {
    readonly name: string;
    readonly role: Role;
    readonly address: string;
    readonly version?: string;
    readonly machineId?: string;
    readonly ready?: boolean;
    /** Where a virtual machine is, and its ID there. */
    readonly vm?: Readonly<Record<string, string>> | undefined;
}
export type Role = (typeof ROLES)[number];
declare const ROLES: readonly ["control-plane", "worker"];
export interface AddOnReport {
    readonly name: string;
    readonly version?: string;
    readonly health?: 'healthy' | 'unhealthy' | 'skipped';
}
export interface BackupReport {
    readonly name: string;
    readonly location: string;
}
export interface RenderedFile {
    /** The name of the node, or of the add-on. */
    readonly node: string;
    readonly path: string;
    readonly content: string;
}
/** A command failed (`result.report.exitCode` is 1), or was refused before its first change (3). */
export declare class CommandError extends Error {
    #private;
    readonly name = "CommandError";
    constructor(result: CommandResult);
    /** The report, and the credentials if the command got far enough to have them. */
    get result(): CommandResult;
}
export interface CommandResult {
    /** The report that the command line prints with --json. It holds no secret. */
    readonly report: Report;
    /** The text of an administrator's kubeconfig, from `up`, `restore`, `rebuild` and `kubeconfig`. */
    readonly kubeconfig?: string | undefined;
    /** On Talos: the text of talosctl's configuration, from the same commands. */
    readonly talosconfig?: string | undefined;
}
/** The result of a command. It holds no secret. */
export interface Report {
    readonly format: 1;
    readonly command: string;
    readonly cluster?: string;
    readonly exitCode: (typeof EXIT)[keyof typeof EXIT];
    readonly changed: boolean;
    /** Whether the command `drift` found drift. Absent if the check could not be made. */
    readonly drift?: boolean;
    readonly endpoint?: string;
    readonly clusterId?: string;
    /** On OpenStack: the admin host's floating IP. */
    readonly adminHost?: string;
    readonly nodes: readonly NodeReport[];
    readonly addOns: readonly AddOnReport[];
    /** The backups that this run wrote. */
    readonly backups: readonly BackupReport[];
    readonly steps: readonly StepResult[];
    readonly findings: readonly Finding[];
    readonly errors: readonly Problem[];
    readonly phases: readonly Phase[];
    readonly files?: readonly RenderedFile[];
}
declare const EXIT: {
    readonly done: 0;
    readonly failed: 1;
    readonly drift: 2;
    readonly refused: 3;
};
export interface Phase {
    readonly name: string;
    readonly seconds: number;
}
export interface Options {
    /** The keys of cluster.yaml. They override the file and the HOMELAB_K8S_ variables, and may hold secrets. */
    readonly settings?: Settings | undefined;
    /** The settings file. Default: cluster.yaml, when there is one. */
    readonly config?: string | undefined;
    /** The names of what may be lost: nodes, add-ons or the cluster. */
    readonly confirm?: readonly string[] | undefined;
    /** Prepares the nodes for the add-ons, but neither installs nor checks them: a `Platform` component does that. */
    readonly skipAddOns?: boolean | undefined;
    /** The folder that paths are relative to. Default: the current one. */
    readonly cwd?: string | undefined;
    /** Default: `process.env`. */
    readonly env?: Readonly<Record<string, string | undefined>> | undefined;
    /** Cancels the command, which saves its state and releases its locks before it rejects. */
    readonly signal?: AbortSignal | undefined;
    /** Receives the progress. No event holds a secret. */
    readonly onEvent?: ((event: Event) => void) | undefined;
}
export interface Settings {
  /** Names the cluster, its state and its kubeconfig context. */
  readonly 'cluster-name'?: string | number | Reference | undefined;
  /** The control planes, each as [name=][user@]address[:port]. Three survive the loss of one. */
  readonly 'control-planes'?:
    | readonly (
        | {
            /** Default: the name that it has in the cluster or in state, else its short host name. */
            readonly name?: string | number | Reference | undefined;
            /** Makes it a group of NAME-1, NAME-2 and so on. Shrinking removes the highest. */
            readonly count?: string | number | Reference | undefined;
            /** An IP address or a DNS name, for SSH; for a VM also dhcp; on OpenStack the one in the subnet. In a group it counts up, or is a list. */
            readonly address?: readonly (string | number | Reference)[] | string | Reference | undefined;
            /** Default: ssh-user. */
            readonly user?: string | number | Reference | undefined;
            /** The SSH port. */
            readonly port?: string | number | Reference | undefined;
            /** Its address in the cluster. Default: the one on the VIP's subnet, else the one that SSH reaches. */
            readonly 'node-ip'?: string | number | Reference | undefined;
            /** A name, or `{mac: …}`. Default: the one that holds node-ip. */
            readonly interface?:
              | {
                  /** Its name. */
                  readonly name?: string | number | Reference | undefined;
                  /** Its MAC address. */
                  readonly mac?: string | number | Reference | undefined;
                }
              | string
              | Reference
              | undefined;
            /** True while it is off for repair: it is then not asked, and not missed. */
            readonly away?: boolean | Reference | undefined;
            /** Kept in step through the API. Labels that others set stay. */
            readonly labels?: { readonly [key: string]: string | number | Reference } | Reference | undefined;
            /** Each as `key[=value]:effect`; kept like labels. */
            readonly taints?: readonly (string | number | Reference)[] | string | Reference | undefined;
            /** This node's own keys of k3s's config.yaml. */
            readonly k3s?:
              | {
                  readonly [key: string]:
                    string | number | boolean | readonly (string | number | boolean | Reference)[] | Reference;
                }
              | Reference
              | undefined;
            /** Its own `install-disk`, `extensions`, `schematic`, `secure-boot`, `network` and `patches`; and `first-address`, where it waits in maintenance mode, if not at its address. */
            readonly talos?:
              | {
                  /** A path, or any of `{serial, model, size}`: a model may hold `*`, and a size `<` or `>`. Default: the only disk. */
                  readonly 'install-disk'?:
                    | {
                        readonly path?: string | number | Reference | undefined;
                        readonly serial?: string | number | Reference | undefined;
                        readonly model?: string | number | Reference | undefined;
                        readonly size?: string | number | Reference | undefined;
                      }
                    | string
                    | Reference
                    | undefined;
                  /** System extensions. Those that add-ons and Proxmox need are added. Default: those that the node has. */
                  readonly extensions?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** In their place, an Image Factory schematic, or its ID. */
                  readonly schematic?: unknown;
                  /** Whether to install the Secure Boot image. Default: as the node has booted. */
                  readonly 'secure-boot'?: boolean | Reference | undefined;
                  /** Makes the listed addresses static. Default: DHCP. */
                  readonly network?:
                    | {
                        /** The nodes' network. */
                        readonly subnet?: string | number | Reference | undefined;
                        /** Its router. */
                        readonly gateway?: string | number | Reference | undefined;
                        /** Default: Talos's own. */
                        readonly nameservers?:
                          readonly (string | number | Reference)[] | string | Reference | undefined;
                      }
                    | Reference
                    | undefined;
                  /** Strategic merge patches of the machine configuration. */
                  readonly patches?: readonly unknown[] | string | object | Reference | undefined;
                  /** Where it waits in maintenance mode, if not at its address. */
                  readonly 'first-address'?: string | number | Reference | undefined;
                }
              | Reference
              | undefined;
            /** Makes it a VM; it may have any key of proxmox.defaults. Default: true for a group, once there are hosts. */
            readonly proxmox?:
              | {
                  /** The hosts to make it on, taken in turn. Default: all. */
                  readonly host?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** The ID of a VM that something else made. It is only ever powered on. */
                  readonly existing?: string | number | Reference | undefined;
                  /** Counts up in a group. Default: a free one, which is then kept. */
                  readonly 'vm-id'?: string | number | Reference | undefined;
                  /** Counts up in a group. Default: Proxmox's choice, which is then kept. */
                  readonly mac?: string | number | Reference | undefined;
                  /** A cloud image, which Proxmox downloads once for each storage. */
                  readonly image?:
                    | {
                        /** Where Proxmox downloads it. */
                        readonly url?: string | number | Reference | undefined;
                        /** Its digest. */
                        readonly sha256?: string | number | Reference | undefined;
                        /** Or this one. */
                        readonly sha512?: string | number | Reference | undefined;
                      }
                    | Reference
                    | undefined;
                  /** In its place, the ID of a template to clone. */
                  readonly template?: string | number | Reference | undefined;
                  /** Default: 2. */
                  readonly cores?: string | number | Reference | undefined;
                  /** Default: 4 GiB. */
                  readonly memory?: string | number | Reference | undefined;
                  /** It grows, and never shrinks. Default: at least 32 GiB. */
                  readonly disk?: string | number | Reference | undefined;
                  /** For the disks. Default: local-lvm. */
                  readonly storage?: string | number | Reference | undefined;
                  /** For the image. Default: local. */
                  readonly 'image-storage'?: string | number | Reference | undefined;
                  /** true lets the disks add up to more than the storage has free. */
                  readonly overcommit?: boolean | Reference | undefined;
                  /** Default: vmbr0. */
                  readonly bridge?: string | number | Reference | undefined;
                  /** The network card's VLAN tag. */
                  readonly vlan?: string | number | Reference | undefined;
                  /** The network of static addresses. */
                  readonly subnet?: string | number | Reference | undefined;
                  /** Its router. */
                  readonly gateway?: string | number | Reference | undefined;
                  /** Default: Proxmox's own. */
                  readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** SSH keys to let in, beside the runner's. */
                  readonly 'public-keys'?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it. */
                  readonly agent?: boolean | Reference | undefined;
                  /** Whether Proxmox starts it as the host boots. Default: true. */
                  readonly 'start-on-boot'?: boolean | Reference | undefined;
                  /** Proxmox's own keys of a VM: more disks, network cards, PCI devices. */
                  readonly config?:
                    { readonly [key: string]: string | number | boolean | Reference } | Reference | undefined;
                }
              | null
              | boolean
              | Reference
              | undefined;
            /** Makes it a server on OpenStack. It then needs no address. */
            readonly openstack?:
              | {
                  /** By its name or ID. */
                  readonly flavor?: string | number | Reference | undefined;
                  /** By its name or ID: one with cloud-init, or for Talos its OpenStack image. */
                  readonly image?: string | number | Reference | undefined;
                  /** Boots it from a volume of this size, which grows and never shrinks. Default: the flavor's disk. */
                  readonly volume?: string | number | Reference | undefined;
                }
              | Reference
              | undefined;
          }
        | string
        | Reference
      )[]
    | string
    | Reference
    | undefined;
  /** The workers, written like control-planes. */
  readonly workers?:
    | readonly (
        | {
            /** Default: the name that it has in the cluster or in state, else its short host name. */
            readonly name?: string | number | Reference | undefined;
            /** Makes it a group of NAME-1, NAME-2 and so on. Shrinking removes the highest. */
            readonly count?: string | number | Reference | undefined;
            /** An IP address or a DNS name, for SSH; for a VM also dhcp; on OpenStack the one in the subnet. In a group it counts up, or is a list. */
            readonly address?: readonly (string | number | Reference)[] | string | Reference | undefined;
            /** Default: ssh-user. */
            readonly user?: string | number | Reference | undefined;
            /** The SSH port. */
            readonly port?: string | number | Reference | undefined;
            /** Its address in the cluster. Default: the one on the VIP's subnet, else the one that SSH reaches. */
            readonly 'node-ip'?: string | number | Reference | undefined;
            /** A name, or `{mac: …}`. Default: the one that holds node-ip. */
            readonly interface?:
              | {
                  /** Its name. */
                  readonly name?: string | number | Reference | undefined;
                  /** Its MAC address. */
                  readonly mac?: string | number | Reference | undefined;
                }
              | string
              | Reference
              | undefined;
            /** True while it is off for repair: it is then not asked, and not missed. */
            readonly away?: boolean | Reference | undefined;
            /** Kept in step through the API. Labels that others set stay. */
            readonly labels?: { readonly [key: string]: string | number | Reference } | Reference | undefined;
            /** Each as `key[=value]:effect`; kept like labels. */
            readonly taints?: readonly (string | number | Reference)[] | string | Reference | undefined;
            /** This node's own keys of k3s's config.yaml. */
            readonly k3s?:
              | {
                  readonly [key: string]:
                    string | number | boolean | readonly (string | number | boolean | Reference)[] | Reference;
                }
              | Reference
              | undefined;
            /** Its own `install-disk`, `extensions`, `schematic`, `secure-boot`, `network` and `patches`; and `first-address`, where it waits in maintenance mode, if not at its address. */
            readonly talos?:
              | {
                  /** A path, or any of `{serial, model, size}`: a model may hold `*`, and a size `<` or `>`. Default: the only disk. */
                  readonly 'install-disk'?:
                    | {
                        readonly path?: string | number | Reference | undefined;
                        readonly serial?: string | number | Reference | undefined;
                        readonly model?: string | number | Reference | undefined;
                        readonly size?: string | number | Reference | undefined;
                      }
                    | string
                    | Reference
                    | undefined;
                  /** System extensions. Those that add-ons and Proxmox need are added. Default: those that the node has. */
                  readonly extensions?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** In their place, an Image Factory schematic, or its ID. */
                  readonly schematic?: unknown;
                  /** Whether to install the Secure Boot image. Default: as the node has booted. */
                  readonly 'secure-boot'?: boolean | Reference | undefined;
                  /** Makes the listed addresses static. Default: DHCP. */
                  readonly network?:
                    | {
                        /** The nodes' network. */
                        readonly subnet?: string | number | Reference | undefined;
                        /** Its router. */
                        readonly gateway?: string | number | Reference | undefined;
                        /** Default: Talos's own. */
                        readonly nameservers?:
                          readonly (string | number | Reference)[] | string | Reference | undefined;
                      }
                    | Reference
                    | undefined;
                  /** Strategic merge patches of the machine configuration. */
                  readonly patches?: readonly unknown[] | string | object | Reference | undefined;
                  /** Where it waits in maintenance mode, if not at its address. */
                  readonly 'first-address'?: string | number | Reference | undefined;
                }
              | Reference
              | undefined;
            /** Makes it a VM; it may have any key of proxmox.defaults. Default: true for a group, once there are hosts. */
            readonly proxmox?:
              | {
                  /** The hosts to make it on, taken in turn. Default: all. */
                  readonly host?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** The ID of a VM that something else made. It is only ever powered on. */
                  readonly existing?: string | number | Reference | undefined;
                  /** Counts up in a group. Default: a free one, which is then kept. */
                  readonly 'vm-id'?: string | number | Reference | undefined;
                  /** Counts up in a group. Default: Proxmox's choice, which is then kept. */
                  readonly mac?: string | number | Reference | undefined;
                  /** A cloud image, which Proxmox downloads once for each storage. */
                  readonly image?:
                    | {
                        /** Where Proxmox downloads it. */
                        readonly url?: string | number | Reference | undefined;
                        /** Its digest. */
                        readonly sha256?: string | number | Reference | undefined;
                        /** Or this one. */
                        readonly sha512?: string | number | Reference | undefined;
                      }
                    | Reference
                    | undefined;
                  /** In its place, the ID of a template to clone. */
                  readonly template?: string | number | Reference | undefined;
                  /** Default: 2. */
                  readonly cores?: string | number | Reference | undefined;
                  /** Default: 4 GiB. */
                  readonly memory?: string | number | Reference | undefined;
                  /** It grows, and never shrinks. Default: at least 32 GiB. */
                  readonly disk?: string | number | Reference | undefined;
                  /** For the disks. Default: local-lvm. */
                  readonly storage?: string | number | Reference | undefined;
                  /** For the image. Default: local. */
                  readonly 'image-storage'?: string | number | Reference | undefined;
                  /** true lets the disks add up to more than the storage has free. */
                  readonly overcommit?: boolean | Reference | undefined;
                  /** Default: vmbr0. */
                  readonly bridge?: string | number | Reference | undefined;
                  /** The network card's VLAN tag. */
                  readonly vlan?: string | number | Reference | undefined;
                  /** The network of static addresses. */
                  readonly subnet?: string | number | Reference | undefined;
                  /** Its router. */
                  readonly gateway?: string | number | Reference | undefined;
                  /** Default: Proxmox's own. */
                  readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** SSH keys to let in, beside the runner's. */
                  readonly 'public-keys'?: readonly (string | number | Reference)[] | string | Reference | undefined;
                  /** Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it. */
                  readonly agent?: boolean | Reference | undefined;
                  /** Whether Proxmox starts it as the host boots. Default: true. */
                  readonly 'start-on-boot'?: boolean | Reference | undefined;
                  /** Proxmox's own keys of a VM: more disks, network cards, PCI devices. */
                  readonly config?:
                    { readonly [key: string]: string | number | boolean | Reference } | Reference | undefined;
                }
              | null
              | boolean
              | Reference
              | undefined;
            /** Makes it a server on OpenStack. It then needs no address. */
            readonly openstack?:
              | {
                  /** By its name or ID. */
                  readonly flavor?: string | number | Reference | undefined;
                  /** By its name or ID: one with cloud-init, or for Talos its OpenStack image. */
                  readonly image?: string | number | Reference | undefined;
                  /** Boots it from a volume of this size, which grows and never shrinks. Default: the flavor's disk. */
                  readonly volume?: string | number | Reference | undefined;
                }
              | Reference
              | undefined;
          }
        | string
        | Reference
      )[]
    | string
    | Reference
    | undefined;
  /** A free address on the control planes' subnet, which always leads to a live API server. false removes it. */
  readonly 'api-vip'?:
    | {
        /** The address. */
        readonly address?: string | number | Reference | undefined;
        /** False when something else serves it, such as a load balancer. */
        readonly managed?: boolean | Reference | undefined;
      }
    | string
    | null
    | boolean
    | Reference
    | undefined;
  /** The Kubernetes distribution: k3s, talos, or none to make only the machines. */
  readonly distribution?: 'k3s' | 'talos' | 'none' | Reference | undefined;
  /** The k3s release. Default: the one that the cluster runs; for a new cluster, v1.36.5+k3s1. */
  readonly 'k3s-version'?: string | number | Reference | undefined;
  /** The Talos release. Default: the one that the cluster runs; for a new cluster, v1.12.11. */
  readonly 'talos-version'?: string | number | Reference | undefined;
  /** The pod network: flannel, cilium, or none to bring your own. */
  readonly cni?: 'flannel' | 'cilium' | 'none' | Reference | undefined;
  /** true installs Longhorn, for replicated block storage. */
  readonly longhorn?:
    | {
        /** Copies of each volume. Default: 3, or as many as there are nodes to hold them. */
        readonly replicas?: string | number | Reference | undefined;
        /** Where each node keeps its replicas. Default: /var/lib/longhorn; on Talos, /var/mnt/longhorn. */
        readonly 'data-path'?: string | number | Reference | undefined;
        /** Scheduled backups of every volume. false ends them. */
        readonly backups?:
          | {
              /** Where to: nfs://host:/path, or s3://bucket[@region]/path with backups.s3. */
              readonly to?: string | number | Reference | undefined;
              /** When, as a cron schedule. */
              readonly schedule?: string | number | Reference | undefined;
              /** How many to keep of each volume. */
              readonly keep?: string | number | Reference | undefined;
            }
          | null
          | boolean
          | Reference
          | undefined;
        /** The chart's version. Default: the one that is installed, else 1.12.1. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | null
    | boolean
    | Reference
    | undefined;
  /** An NFS share as host:/path, which becomes the StorageClass nfs. The file takes a list. */
  readonly nfs?:
    | readonly (
        | {
            /** The StorageClass's name. */
            readonly name?: string | number | Reference | undefined;
            /** The NFS server. */
            readonly server?: string | number | Reference | undefined;
            /** The exported folder. */
            readonly path?: string | number | Reference | undefined;
            /** What becomes of a volume's folder when its claim is deleted: Retain or Delete. */
            readonly reclaim?: string | number | Reference | undefined;
            /** Default: nfsvers=4.1. */
            readonly 'mount-options'?: readonly (string | number | Reference)[] | string | Reference | undefined;
          }
        | string
        | Reference
      )[]
    | string
    | boolean
    | Reference
    | undefined;
  /** true installs cert-manager. letsencrypt-email does so too. */
  readonly 'cert-manager'?:
    | {
        /** The only servers to ask about DNS-01 records, for split DNS. */
        readonly 'recursive-nameservers'?: readonly (string | number | Reference)[] | string | Reference | undefined;
        /** The chart's version. Default: the one that is installed, else v1.21.1. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | null
    | boolean
    | Reference
    | undefined;
  /** Gives the ClusterIssuers letsencrypt-prod and letsencrypt-staging. */
  readonly 'letsencrypt-email'?: string | null | boolean | Reference | undefined;
  /** Has Let's Encrypt's challenges answered through Cloudflare's DNS, and not over HTTP. */
  readonly 'cloudflare-api-token'?: string | boolean | Reference | undefined;
  /** Traefik's own address, which no other Service can take. Turns k3s's ServiceLB off. */
  readonly 'ingress-vip'?: string | null | boolean | Reference | undefined;
  /** Free addresses for LoadBalancer Services: ranges, CIDRs or single ones. Turns k3s's ServiceLB off. */
  readonly 'load-balancer-pool'?: readonly (string | number | Reference)[] | string | boolean | Reference | undefined;
  /** The user on every node: root, or one who may use sudo. */
  readonly 'ssh-user'?: string | number | Reference | undefined;
  /** A host to reach the nodes and the API through, as [user@]address[:port]. */
  readonly 'ssh-jump'?:
    | {
        /** An IP address or a DNS name, for SSH. */
        readonly address?: string | number | Reference | undefined;
        /** Default: ssh-user. */
        readonly user?: string | number | Reference | undefined;
        /** The SSH port. */
        readonly port?: string | number | Reference | undefined;
      }
    | string
    | Reference
    | undefined;
  /** The text of the SSH key. Default: the SSH agent. */
  readonly 'ssh-private-key'?: string | Reference | undefined;
  /** Opens ssh-private-key, if that is encrypted. */
  readonly 'ssh-key-passphrase'?: string | Reference | undefined;
  /** Host keys to trust, as lines of a known_hosts file. Other hosts are pinned at first contact. */
  readonly 'ssh-known-hosts'?: string | number | Reference | undefined;
  /** For nodes on which sudo asks for one. */
  readonly 'sudo-password'?: string | Reference | undefined;
  /** The cluster's server token. Default: generated, and kept in state. */
  readonly 'k3s-token'?: string | Reference | undefined;
  /** As USER@REALM!NAME=SECRET, for each Proxmox host that has no token of its own. */
  readonly 'proxmox-api-token'?: string | Reference | undefined;
  /** A Pulumi backend's URL, or a folder. Default: .homelab-k8s/state in the runner's home; Talos needs it given. */
  readonly 'state-backend'?: string | number | Reference | undefined;
  /** Encrypts the secrets in state, and backups. Every command but validate and render needs it. */
  readonly 'state-passphrase'?: string | Reference | undefined;
  /** A base URL or a folder that replaces the source of every download. */
  readonly mirror?: string | number | Reference | undefined;
  /** The longest that any one wait, download or hook may take. */
  readonly timeout?: string | number | Reference | undefined;
  /** Lets preview keep a comment on the pull request, and drift an issue, in the workflow's repository. */
  readonly 'github-token'?: string | Reference | undefined;
  /** false lets drift succeed when it finds some. */
  readonly 'fail-on-drift'?: boolean | Reference | undefined;
  /** More names for the API's certificate. The kubeconfig uses the first. */
  readonly 'api-names'?: readonly (string | number | Reference)[] | string | Reference | undefined;
  /** The pods' range, or one of each family. Default: 10.42.0.0/16; fd00:42::/56 when the VIP, or else every control plane, has an IPv6 address. */
  readonly 'pod-cidr'?: readonly (string | number | Reference)[] | string | Reference | undefined;
  /** The Services' range, in the same families. Default: 10.43.0.0/16 and fd00:43::/112. */
  readonly 'service-cidr'?: readonly (string | number | Reference)[] | string | Reference | undefined;
  /** Whether ordinary pods may run on control planes. Always true without workers. Default: true on k3s, false on Talos. */
  readonly 'schedule-on-control-planes'?: boolean | Reference | undefined;
  /** k3s's own configuration. */
  readonly k3s?:
    | {
        /** Keys of k3s's config.yaml for every node. Workers are not given the keys that only servers have. */
        readonly config?:
          | {
              readonly [key: string]:
                string | number | boolean | readonly (string | number | boolean | Reference)[] | Reference;
            }
          | Reference
          | undefined;
        /** The same, for control planes. */
        readonly 'control-planes'?:
          | {
              readonly [key: string]:
                string | number | boolean | readonly (string | number | boolean | Reference)[] | Reference;
            }
          | Reference
          | undefined;
        /** The same, for workers. */
        readonly workers?:
          | {
              readonly [key: string]:
                string | number | boolean | readonly (string | number | boolean | Reference)[] | Reference;
            }
          | Reference
          | undefined;
        /** The content of k3s's registries.yaml. */
        readonly registries?:
          | {
              readonly mirrors?:
                | {
                    readonly [key: string]:
                      | {
                          readonly endpoint?: readonly (string | number | Reference)[] | null | Reference | undefined;
                          readonly rewrite?:
                            | { readonly [key: string]: string | number | boolean | null | Reference }
                            | null
                            | Reference
                            | undefined;
                        }
                      | null
                      | Reference;
                  }
                | null
                | Reference
                | undefined;
              readonly configs?:
                | {
                    readonly [key: string]:
                      | {
                          readonly auth?:
                            | {
                                readonly username?: string | number | boolean | null | Reference | undefined;
                                readonly password?: string | number | boolean | null | Reference | undefined;
                                readonly auth?: string | number | boolean | null | Reference | undefined;
                                readonly identity_token?: string | number | boolean | null | Reference | undefined;
                              }
                            | null
                            | Reference
                            | undefined;
                          readonly tls?:
                            | {
                                readonly ca_file?: string | number | boolean | null | Reference | undefined;
                                readonly cert_file?: string | number | boolean | null | Reference | undefined;
                                readonly key_file?: string | number | boolean | null | Reference | undefined;
                                readonly insecure_skip_verify?: boolean | null | Reference | undefined;
                              }
                            | null
                            | Reference
                            | undefined;
                        }
                      | null
                      | Reference;
                  }
                | null
                | Reference
                | undefined;
              readonly auths?:
                | {
                    readonly [key: string]:
                      | {
                          readonly username?: string | number | boolean | null | Reference | undefined;
                          readonly password?: string | number | boolean | null | Reference | undefined;
                          readonly auth?: string | number | boolean | null | Reference | undefined;
                          readonly identity_token?: string | number | boolean | null | Reference | undefined;
                        }
                      | null
                      | Reference;
                  }
                | null
                | Reference
                | undefined;
            }
          | Reference
          | undefined;
        /** Also send k3s's image archive from the runner to each node. */
        readonly 'air-gap'?: boolean | Reference | undefined;
      }
    | Reference
    | undefined;
  /** Talos's own configuration. */
  readonly talos?:
    | {
        /** Default: the one that the cluster runs; for a new cluster, v1.35.4. */
        readonly 'kubernetes-version'?: string | number | Reference | undefined;
        /** A path, or any of `{serial, model, size}`: a model may hold `*`, and a size `<` or `>`. Default: the only disk. */
        readonly 'install-disk'?:
          | {
              readonly path?: string | number | Reference | undefined;
              readonly serial?: string | number | Reference | undefined;
              readonly model?: string | number | Reference | undefined;
              readonly size?: string | number | Reference | undefined;
            }
          | string
          | Reference
          | undefined;
        /** System extensions. Those that add-ons and Proxmox need are added. Default: those that the node has. */
        readonly extensions?: readonly (string | number | Reference)[] | string | Reference | undefined;
        /** In their place, an Image Factory schematic, or its ID. */
        readonly schematic?: unknown;
        /** Whether to install the Secure Boot image. Default: as the node has booted. */
        readonly 'secure-boot'?: boolean | Reference | undefined;
        /** Makes the listed addresses static. Default: DHCP. */
        readonly network?:
          | {
              /** The nodes' network. */
              readonly subnet?: string | number | Reference | undefined;
              /** Its router. */
              readonly gateway?: string | number | Reference | undefined;
              /** Default: Talos's own. */
              readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
            }
          | Reference
          | undefined;
        /** Strategic merge patches of the machine configuration. */
        readonly patches?: readonly unknown[] | string | object | Reference | undefined;
        /** For control planes, after the patches for all. */
        readonly 'control-planes'?:
          | {
              /** Strategic merge patches of the machine configuration. */
              readonly patches?: readonly unknown[] | string | object | Reference | undefined;
            }
          | Reference
          | undefined;
        /** The same, for workers. */
        readonly workers?:
          | {
              /** Strategic merge patches of the machine configuration. */
              readonly patches?: readonly unknown[] | string | object | Reference | undefined;
            }
          | Reference
          | undefined;
        /** The cluster's secrets.yaml, to adopt it. Default: generated, and kept in state. */
        readonly secrets?: string | Reference | undefined;
      }
    | Reference
    | undefined;
  /** The Proxmox VE hosts that nodes are VMs on. */
  readonly proxmox?:
    | {
        /** Each Proxmox node under its name, clustered or separate. It may have any key of defaults. */
        readonly hosts:
          | {
              readonly [key: string]:
                | {
                    /** Its API, such as https://192.0.2.2:8006. */
                    readonly url?: string | number | Reference | undefined;
                    /** Default: proxmox-api-token. */
                    readonly token?: string | Reference | undefined;
                    /** The authority of its certificate: /etc/pve/pve-root-ca.pem. Default: the public ones. */
                    readonly ca?: string | number | Reference | undefined;
                    /** In its place, its certificate's SHA-256. */
                    readonly fingerprint?: string | number | Reference | undefined;
                    /** true sends the token without checking the certificate. */
                    readonly insecure?: boolean | Reference | undefined;
                    /** For the cloud controller; the same on a cluster's hosts. Default: its name. */
                    readonly region?: string | number | Reference | undefined;
                    /** Default: proxmox.cloud-controller.token. */
                    readonly 'cloud-controller-token'?: string | Reference | undefined;
                    /** Default: proxmox.csi.token. */
                    readonly 'csi-token'?: string | Reference | undefined;
                    /** A cloud image, which Proxmox downloads once for each storage. */
                    readonly image?:
                      | {
                          /** Where Proxmox downloads it. */
                          readonly url?: string | number | Reference | undefined;
                          /** Its digest. */
                          readonly sha256?: string | number | Reference | undefined;
                          /** Or this one. */
                          readonly sha512?: string | number | Reference | undefined;
                        }
                      | Reference
                      | undefined;
                    /** In its place, the ID of a template to clone. */
                    readonly template?: string | number | Reference | undefined;
                    /** Default: 2. */
                    readonly cores?: string | number | Reference | undefined;
                    /** Default: 4 GiB. */
                    readonly memory?: string | number | Reference | undefined;
                    /** It grows, and never shrinks. Default: at least 32 GiB. */
                    readonly disk?: string | number | Reference | undefined;
                    /** For the disks. Default: local-lvm. */
                    readonly storage?: string | number | Reference | undefined;
                    /** For the image. Default: local. */
                    readonly 'image-storage'?: string | number | Reference | undefined;
                    /** true lets the disks add up to more than the storage has free. */
                    readonly overcommit?: boolean | Reference | undefined;
                    /** Default: vmbr0. */
                    readonly bridge?: string | number | Reference | undefined;
                    /** The network card's VLAN tag. */
                    readonly vlan?: string | number | Reference | undefined;
                    /** The network of static addresses. */
                    readonly subnet?: string | number | Reference | undefined;
                    /** Its router. */
                    readonly gateway?: string | number | Reference | undefined;
                    /** Default: Proxmox's own. */
                    readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
                    /** SSH keys to let in, beside the runner's. */
                    readonly 'public-keys'?: readonly (string | number | Reference)[] | string | Reference | undefined;
                    /** Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it. */
                    readonly agent?: boolean | Reference | undefined;
                    /** Whether Proxmox starts it as the host boots. Default: true. */
                    readonly 'start-on-boot'?: boolean | Reference | undefined;
                    /** Proxmox's own keys of a VM: more disks, network cards, PCI devices. */
                    readonly config?:
                      { readonly [key: string]: string | number | boolean | Reference } | Reference | undefined;
                  }
                | Reference;
            }
          | Reference;
        /** For every VM that this tool makes. */
        readonly defaults?:
          | {
              /** A cloud image, which Proxmox downloads once for each storage. */
              readonly image?:
                | {
                    /** Where Proxmox downloads it. */
                    readonly url?: string | number | Reference | undefined;
                    /** Its digest. */
                    readonly sha256?: string | number | Reference | undefined;
                    /** Or this one. */
                    readonly sha512?: string | number | Reference | undefined;
                  }
                | Reference
                | undefined;
              /** In its place, the ID of a template to clone. */
              readonly template?: string | number | Reference | undefined;
              /** Default: 2. */
              readonly cores?: string | number | Reference | undefined;
              /** Default: 4 GiB. */
              readonly memory?: string | number | Reference | undefined;
              /** It grows, and never shrinks. Default: at least 32 GiB. */
              readonly disk?: string | number | Reference | undefined;
              /** For the disks. Default: local-lvm. */
              readonly storage?: string | number | Reference | undefined;
              /** For the image. Default: local. */
              readonly 'image-storage'?: string | number | Reference | undefined;
              /** true lets the disks add up to more than the storage has free. */
              readonly overcommit?: boolean | Reference | undefined;
              /** Default: vmbr0. */
              readonly bridge?: string | number | Reference | undefined;
              /** The network card's VLAN tag. */
              readonly vlan?: string | number | Reference | undefined;
              /** The network of static addresses. */
              readonly subnet?: string | number | Reference | undefined;
              /** Its router. */
              readonly gateway?: string | number | Reference | undefined;
              /** Default: Proxmox's own. */
              readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
              /** SSH keys to let in, beside the runner's. */
              readonly 'public-keys'?: readonly (string | number | Reference)[] | string | Reference | undefined;
              /** Whether the image has the QEMU guest agent. Default: true on Talos, and for dhcp, which needs it. */
              readonly agent?: boolean | Reference | undefined;
              /** Whether Proxmox starts it as the host boots. Default: true. */
              readonly 'start-on-boot'?: boolean | Reference | undefined;
              /** Proxmox's own keys of a VM: more disks, network cards, PCI devices. */
              readonly config?:
                { readonly [key: string]: string | number | boolean | Reference } | Reference | undefined;
            }
          | Reference
          | undefined;
        /** Installs Proxmox's cloud controller, in place of the distribution's. */
        readonly 'cloud-controller'?:
          | {
              /** Its own token, for each host that names none for it. */
              readonly token?: string | Reference | undefined;
              /** The chart's version. Default: the one that is installed, else 0.2.28. */
              readonly version?: string | number | Reference | undefined;
              /** Helm values, merged over those that this tool sets. */
              readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
              /** Another repository that has the chart. */
              readonly repository?: string | number | Reference | undefined;
            }
          | null
          | boolean
          | Reference
          | undefined;
        /** Installs Proxmox's CSI driver, with the StorageClass proxmox. */
        readonly csi?:
          | {
              /** Its own token, for each host that names none for it. */
              readonly token?: string | Reference | undefined;
              /** Where volumes are made. */
              readonly storage?: string | number | Reference | undefined;
              /** The chart's version. Default: the one that is installed, else 0.5.9. */
              readonly version?: string | number | Reference | undefined;
              /** Helm values, merged over those that this tool sets. */
              readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
              /** Another repository that has the chart. */
              readonly repository?: string | number | Reference | undefined;
            }
          | null
          | boolean
          | Reference
          | undefined;
      }
    | Reference
    | undefined;
  /** The OpenStack project that nodes are servers in. */
  readonly openstack?:
    | {
        /** Its entry in clouds.yaml. Default: OS_CLOUD, else the other OS_* variables. */
        readonly cloud?: string | number | Reference | undefined;
        /** The network that has the floating IPs, by its name or ID. */
        readonly 'external-network'?: string | number | Reference | undefined;
        /** The cluster's own network. It cannot change. */
        readonly subnet?: string | number | Reference | undefined;
        /** Default: the cloud's own. */
        readonly nameservers?: readonly (string | number | Reference)[] | string | Reference | undefined;
        /** Who may reach SSH, or Talos's API, and the Kubernetes API from outside. The runner must. */
        readonly 'allow-from': readonly (string | number | Reference)[] | string | Reference;
        /** SSH keys to let in, beside the runner's. */
        readonly 'public-keys'?: readonly (string | number | Reference)[] | string | Reference | undefined;
        /** A jump host with kubectl, Helm and k9s. Without one, each node gets a floating IP. false removes it. */
        readonly 'admin-host'?:
          | {
              /** By its name or ID. */
              readonly flavor?: string | number | Reference | undefined;
              /** By its name or ID: one with cloud-init, or for Talos its OpenStack image. */
              readonly image?: string | number | Reference | undefined;
              /** Boots it from a volume of this size, which grows and never shrinks. Default: the flavor's disk. */
              readonly volume?: string | number | Reference | undefined;
            }
          | null
          | boolean
          | Reference
          | undefined;
      }
    | Reference
    | undefined;
  /** Settings for cni: cilium. */
  readonly cilium?:
    | {
        /** Also install Hubble's relay and UI. */
        readonly hubble?: boolean | Reference | undefined;
        /** Let Cilium serve Services, and turn kube-proxy off. Default: false, unless k3s's disable-kube-proxy is set. */
        readonly 'replace-kube-proxy'?: boolean | Reference | undefined;
        /** The chart's version. Default: the one that is installed, else 1.20.0. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | Reference
    | undefined;
  /** Volumes in a folder of their pod's node. Default: true on k3s, false on Talos. */
  readonly 'local-path'?:
    | {
        /** The chart's version. Default: the one that is installed, else 0.0.37. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | null
    | boolean
    | Reference
    | undefined;
  /** The chart of NFS's CSI driver. */
  readonly 'nfs-driver'?:
    | {
        /** The chart's version. Default: the one that is installed, else 4.13.4. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | Reference
    | undefined;
  /** The ingress controller: k3s's own, unless false. On Talos a chart, installed if true or with ingress-vip. */
  readonly traefik?:
    | {
        /** The chart's version. Default: the one that is installed, else 40.1.0. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | null
    | boolean
    | Reference
    | undefined;
  /** true lets a pod have /dev/net/tun by asking for the resource squat.ai/tun. */
  readonly 'tun-device'?: boolean | Reference | undefined;
  /** Secrets to have in place before Flux, charts and manifests. */
  readonly secrets?:
    | readonly (
        | {
            /** The Secret's name. */
            readonly name?: string | number | Reference | undefined;
            /** Made if it is missing, and never removed. */
            readonly namespace?: string | number | Reference | undefined;
            /** The Secret's type. */
            readonly type?: string | number | Reference | undefined;
            /** Its keys, each with a reference to its value. */
            readonly data: { readonly [key: string]: string | Reference } | Reference;
          }
        | Reference
      )[]
    | string
    | Reference
    | undefined;
  /** Installs Flux, and points it at your repository. */
  readonly flux?:
    | {
        /** The Git repository. */
        readonly url?: string | number | Reference | undefined;
        /** The branch to follow. */
        readonly branch?: string | number | Reference | undefined;
        /** The folder in it to apply. */
        readonly path?: string | number | Reference | undefined;
        /** An access token, for a private repository. */
        readonly token?: string | boolean | Reference | undefined;
        /** The chart's version. Default: the one that is installed, else 2.18.3. */
        readonly version?: string | number | Reference | undefined;
        /** Helm values, merged over those that this tool sets. */
        readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
        /** Another repository that has the chart. */
        readonly repository?: string | number | Reference | undefined;
      }
    | null
    | boolean
    | Reference
    | undefined;
  /** Your own Helm releases. One that leaves the list is uninstalled. */
  readonly charts?:
    | readonly (
        | {
            /** The release's name. */
            readonly name?: string | number | Reference | undefined;
            /** An oci:// URL, or a name in repository. */
            readonly chart?: string | number | Reference | undefined;
            /** The repository that has the chart. */
            readonly repository?: string | number | Reference | undefined;
            /** The chart's version. */
            readonly version?: string | number | Reference | undefined;
            /** Made if it is missing, and never removed. */
            readonly namespace?: string | number | Reference | undefined;
            /** Helm values. */
            readonly values?: { readonly [key: string]: unknown } | Reference | undefined;
          }
        | Reference
      )[]
    | string
    | Reference
    | undefined;
  /** Your own objects: YAML files, or folders of them. One that is no longer there is deleted. */
  readonly manifests?:
    readonly ({ readonly [key: string]: unknown } | Reference)[] | string | readonly unknown[] | Reference | undefined;
  /** Where backups go, and how many are kept. */
  readonly backups?:
    | {
        /** Where backups are written: a folder, or s3://bucket/path. Default: beside the state. */
        readonly to?: string | number | Reference | undefined;
        /** How many to keep of each kind, and of k3s's own snapshots. Default: 5. */
        readonly keep?: string | number | Reference | undefined;
        /** From what age the newest backup counts as drift; false for never. Default: 8d. */
        readonly 'max-age'?: string | null | boolean | Reference | undefined;
        /** When k3s takes its own snapshots, as a cron schedule. Default: k3s's, every 12 hours. */
        readonly schedule?: string | number | Reference | undefined;
        /** The S3 server, for backups.to and for Longhorn's backups. */
        readonly s3?:
          | {
              /** The server, unless it is Amazon's. HTTPS, unless it starts with http://. */
              readonly endpoint?: string | number | Reference | undefined;
              /** The region. */
              readonly region?: string | number | Reference | undefined;
              /** The authority of its certificate, in PEM form. Default: the public ones. */
              readonly ca?: string | number | Reference | undefined;
              /** The access key. */
              readonly 'access-key'?: string | Reference | undefined;
              /** The secret key. */
              readonly 'secret-key'?: string | Reference | undefined;
            }
          | Reference
          | undefined;
      }
    | Reference
    | undefined;
  /** The one default StorageClass. Default: the first there is of longhorn, proxmox, local-path and the NFS shares. */
  readonly 'default-storage-class'?: string | number | Reference | undefined;
  /** Your own commands. */
  readonly hooks?:
    | {
        /** Each runs on a node once before it joins, and again when its text changes or the node is new. */
        readonly 'before-join'?:
          | readonly (
              | {
                  /** A bash script, run as root. */
                  readonly run: string | number | Reference;
                  /** Where: all, control-planes or workers. */
                  readonly on?: 'all' | 'control-planes' | 'workers' | Reference | undefined;
                }
              | string
              | Reference
            )[]
          | Reference
          | undefined;
        /** Each runs on the runner, with KUBECONFIG, once the add-ons are in place; again when its text changes. */
        readonly 'after-up'?:
          | readonly (
              | {
                  /** A bash script, run beside the settings file. */
                  readonly run: string | number | Reference;
                }
              | string
              | Reference
            )[]
          | Reference
          | undefined;
      }
    | Reference
    | undefined;
}
// Generated by `npm run generate`. Do not edit.

/** Reads a value from a variable, a file, or an output of a Pulumi stack. */
export type Reference =
  | { readonly env: string }
  | { readonly file: string }
  | {
      readonly stack: string;
      readonly output: string;
      readonly backend?: string | Reference;
      readonly passphrase?: string | Reference;
    };
export interface RebuildOptions extends Options {
    /** The nodes to wipe, by name or address, or `['all']`. */
    readonly nodes: readonly string[];
}
export interface RestoreOptions extends Options {
    /** A backup's name or path, `latest`, or the name of a control plane whose data survives. */
    readonly snapshot?: string | undefined;
}
/** Checks the settings, offline. */
export declare const validate: Command;
/** The options may be left out unless one of them is required. */
export type Command<T = Options> = (...options: object extends T ? [options?: T] : [options: T]) => Promise<CommandResult>;
/** Reports the steps that `up` would take. */
export declare const preview: Command;
/** Reports what differs from the settings. Finding drift is no failure: see `report.drift`. */
export declare const drift: Command;
/** Makes the cluster match the settings. */
export declare const up: Command;
/** Writes an encrypted snapshot of the cluster. */
export declare const backup: Command;
/** Brings the cluster back from a backup, or from a control plane's own data. */
export declare const restore: Command<RestoreOptions>;
/** Wipes nodes and joins them again, or builds the whole cluster anew. */
export declare const rebuild: Command<RebuildOptions>;
/** Removes what `up` made. */
export declare const destroy: Command;
/** Fetches the credentials of a cluster that exists. */
export declare const kubeconfig: Command;
export {};
