// The fields of OpenStack's resources that this tool reads.

export interface Collections {
  readonly externalNetworks: readonly Named[];
  readonly networks: readonly Network[];
  readonly subnets: readonly Subnet[];
  readonly routers: readonly Router[];
  readonly security_groups: readonly SecurityGroup[];
  readonly ports: readonly Port[];
  readonly floatingips: readonly FloatingIp[];
  readonly servers: readonly Server[];
  readonly flavors: readonly Flavor[];
  readonly keyPairs: readonly string[];
  readonly serverGroups: readonly Named[];
}

export const NEUTRON_COLLECTIONS = [
  'networks',
  'subnets',
  'routers',
  'security_groups',
  'ports',
  'floatingips',
] as const;

export type Collection = keyof Collections;
export type NeutronCollection = (typeof NEUTRON_COLLECTIONS)[number];

export interface Named {
  readonly id: string;
  readonly name: string;
}

/** The fields that every Neutron resource has. */
export interface Described {
  readonly id: string;
  readonly description: string;
  readonly tags?: readonly string[];
}

export interface Network extends Described {
  readonly admin_state_up: boolean;
}

export interface Subnet extends Described {
  readonly cidr: string;
  readonly enable_dhcp: boolean;
  readonly dns_nameservers: readonly string[];
  readonly allocation_pools: readonly { readonly start: string; readonly end: string }[];
}

export interface Router extends Described {
  readonly admin_state_up: boolean;
  readonly external_gateway_info: { readonly network_id: string } | null;
}

export interface Rule {
  readonly direction: 'ingress' | 'egress';
  readonly ethertype: string;
  readonly protocol?: string | null;
  readonly port_range_min?: number | null;
  readonly port_range_max?: number | null;
  readonly remote_ip_prefix?: string | null;
  readonly remote_group_id?: string | null;
  readonly remote_address_group_id?: string | null;
}

export interface SecurityGroup extends Described {
  readonly security_group_rules: readonly (Rule & { readonly id: string })[];
}

export interface Port extends Described {
  readonly network_id: string;
  readonly device_id: string;
  readonly device_owner: string;
  readonly admin_state_up: boolean;
  readonly port_security_enabled?: boolean;
  readonly fixed_ips: readonly { readonly subnet_id: string; readonly ip_address: string }[];
  readonly security_groups: readonly string[];
  readonly allowed_address_pairs?: readonly { readonly ip_address: string }[];
}

export interface FloatingIp extends Described {
  readonly floating_ip_address: string;
  readonly port_id: string | null;
}

export interface Capacity {
  readonly vcpus: number;
  /** In MiB. */
  readonly ram: number;
  /** In GiB. */
  readonly disk: number;
}

export type Flavor = Named & Capacity;

export interface Server extends Named {
  readonly status: string;
  readonly updated: string;
  readonly hostId?: string;
  readonly metadata: Readonly<Record<string, string | undefined>>;
  readonly tags?: readonly string[];
  readonly flavor: Capacity & { readonly original_name: string };
  /** An empty string if the server boots from a volume. */
  readonly image: object | '';
  readonly fault?: { readonly message: string };
  readonly 'OS-EXT-STS:task_state'?: string | null;
  readonly 'OS-SRV-USG:launched_at'?: string | null;
  readonly 'os-extended-volumes:volumes_attached'?: readonly {
    readonly id: string;
    readonly delete_on_termination: boolean;
  }[];
}

export interface Volume {
  readonly id: string;
  readonly status: string;
  readonly size: number;
  readonly bootable: 'true' | 'false';
}

export interface Image extends Named {
  readonly status: string;
  readonly created_at: string;
  readonly min_ram: number;
  readonly min_disk: number;
}
