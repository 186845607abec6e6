// The user's native configuration of the distribution, as it applies to each node. The checks that all distributions
// share read the keys cluster-domain, cluster-cidr, service-cidr, cluster-dns, advertise-address, node-external-ip,
// disable and disable-kube-proxy, and the components' arguments. A distribution translates its own fields to these.
import type { Issue, Path } from '../system/fields.ts';
import type { ExpandedNode } from './entry.ts';

export const DEFAULT_CLUSTER_DOMAIN = 'cluster.local';
export const DEFAULT_KUBELET_DIR = '/var/lib/kubelet';

/** One value, with the path of the setting that it comes from. */
export interface ConfigValue {
  readonly key: string;
  readonly value: string;
  readonly path: Path;
  /** Set if the value is a command-line argument of a Kubernetes component. */
  readonly argument?: { readonly component: string; readonly name: string; readonly value: string } | undefined;
}

export interface ClusterConfig {
  readonly nodes: readonly NodeConfig[];
  readonly controlPlanes: readonly NodeConfig[];
  /** The first control plane, for the keys on which all control planes must agree. */
  readonly shared: NodeConfig | undefined;
}

// These two accept what Go's strconv.ParseBool does.
export const isTrue = (text: string): boolean => /^(true|t|1)$/i.test(text);
export const isFalse = (text: string): boolean => /^(false|f|0)$/i.test(text);

export const itemsIn = (list: string): string[] => list.split(',').flatMap((item) => item.trim() || []);

export class NodeConfig {
  constructor(
    readonly node: ExpandedNode,
    /** The most general first. */
    readonly values: readonly ConfigValue[],
  ) {}

  /** The effective value of a key that takes one value. */
  get(key: string): ConfigValue | undefined {
    const found = this.values.findLast((one) => one.key === key);
    return found?.value === '' ? undefined : found;
  }

  /** The value of a boolean key, if it is true. */
  enabled(key: string): ConfigValue | undefined {
    const found = this.get(key);
    return found && isTrue(found.value) ? found : undefined;
  }

  /** The value of a boolean key, if it is given as false. */
  explicitlyFalse(key: string): ConfigValue | undefined {
    return this.enabled(key) ? undefined : this.get(key);
  }

  /** Every item of a key that takes a list. */
  items(key: string): ConfigValue[] {
    return this.values
      .filter((one) => one.key === key)
      .flatMap((one) => itemsIn(one.value).map((value) => ({ ...one, value })));
  }

  /** The item of `disable` that names this built-in component. */
  disables(component: string): ConfigValue | undefined {
    return this.items('disable').find(({ value }) => value === component);
  }

  /** The arguments of a Kubernetes component, by name. */
  args(component: string): ReadonlyMap<string, ConfigValue> {
    return new Map(
      this.values.flatMap(({ argument, path }) =>
        argument?.component === component ? [[argument.name, { key: argument.name, value: argument.value, path }]] : [],
      ),
    );
  }

  get kubeletDir(): string {
    return this.args('kubelet').get('root-dir')?.value.replace(/\/+$/, '') ?? DEFAULT_KUBELET_DIR;
  }
}

/** An issue at the setting that the value comes from, if there is a value. */
export function issueAt(value: ConfigValue | undefined | false | '', message: string): Issue[] {
  return value ? [{ path: value.path, message }] : [];
}

/** The value that all the nodes have, if they agree. */
export function commonValue<T>(nodes: readonly NodeConfig[], valueOf: (node: NodeConfig) => T): T | undefined {
  const values = new Set(nodes.map(valueOf));
  return values.size === 1 ? [...values][0] : undefined;
}
