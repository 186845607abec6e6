// Checks the arguments that k3s passes to Kubernetes' components. They run in k3s's process, so a bad one stops k3s.
import { isFalse, itemsIn } from '../../definitions/node-config.ts';
import { words } from './keys.ts';

const KLOG_FLAGS = 'logtostderr alsologtostderr log-dir log-file log-file-max-size';

/** Removed flags that guides still show. Valid flags are not listed, since a newer Kubernetes may have more. */
const UNKNOWN_FLAGS: Readonly<Record<string, readonly string[]>> = {
  kubelet: words(`${KLOG_FLAGS} allow-privileged cni-bin-dir cni-cache-dir cni-conf-dir container-runtime
    docker-endpoint dynamic-config-dir image-pull-progress-deadline max-parallel-image-pulls network-plugin
    network-plugin-mtu shutdown-grace-period shutdown-grace-period-critical-pods`),
  'kube-apiserver': words(`${KLOG_FLAGS} address basic-auth-file insecure-bind-address insecure-port kubelet-https port
    service-account-api-audiences`),
  'kube-controller-manager': words(
    `${KLOG_FLAGS} address experimental-cluster-signing-duration pod-eviction-timeout port`,
  ),
  'kube-scheduler': words(`${KLOG_FLAGS} address policy-config-file port`),
  'kube-proxy': words(KLOG_FLAGS),
};

const REMOVED_FEATURE_GATES = words(`
  DynamicKubeletConfig EphemeralContainers IPv6DualStack MixedProtocolLBService RemoveSelfLink TTLAfterFinished`);

/** The kubelet may not give its own Node other labels under kubernetes.io and k8s.io. */
const KUBELET_LABEL =
  /^((.+\.)?(kubelet|node)\.kubernetes\.io\/|(beta\.)?kubernetes\.io\/(os|arch)$|kubernetes\.io\/hostname$|beta\.kubernetes\.io\/instance-type$|(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$)/;
const KUBERNETES_LABEL = /^([^/]+\.)?(kubernetes|k8s)\.io\//;

interface Argument {
  readonly name: string;
  readonly value: string;
}

/** The component whose arguments a key of config.yaml holds. */
export function componentOf(key: string): string | undefined {
  const component = key === 'kube-controller-arg' ? 'kube-controller-manager' : /^(.+)-arg$/.exec(key)?.[1];
  return component !== undefined && Object.hasOwn(UNKNOWN_FLAGS, component) ? component : undefined;
}

/** Parses as k3s does: the dashes are optional, a final + or - adds to k3s's own value, and a bare name means true. */
export function parseArgument(text: string): Argument | undefined {
  const [, name, value = 'true'] = /^(?:--)?([a-z](?:[a-z0-9_-]*[a-z0-9])?)[+-]?(?:=(.*))?$/s.exec(text) ?? [];
  return name === undefined ? undefined : { name: name.replaceAll('_', '-'), value };
}

/** The names in a list such as a=1,b=2. */
function namesIn(list: string): string[] {
  return list.split(',').flatMap((item) => /[^\s=<]+/.exec(item)?.[0] ?? []);
}

/** Why the component would not start. Values are not quoted, since they may be secret. */
export function argumentProblems(component: string, texts: readonly string[]): string[] {
  return texts.flatMap((text, index) => {
    const isConfigPath = component === 'kubelet' && /^(--)?config(-dir)?$/.test(texts[index - 1] ?? '');
    if (isConfigPath) return [];
    const argument = parseArgument(text);
    if (!argument) {
      return `entry ${index + 1} is no flag of ${component}; expected name=value in lower case, such as v=2`;
    }
    return commonProblem(component, argument) ?? (component === 'kubelet' ? kubeletProblem(argument) : undefined) ?? [];
  });
}

function commonProblem(component: string, { name, value }: Argument): string | undefined {
  if (UNKNOWN_FLAGS[component]?.includes(name)) return `${component} has no flag ${name}, and would not start`;
  const gate = name === 'feature-gates' && namesIn(value).find((one) => REMOVED_FEATURE_GATES.includes(one));
  if (gate) return `Kubernetes no longer has the feature gate ${gate}, so ${component} would not start`;
  if (name === 'enable-admission-plugins' && namesIn(value).includes('PodSecurityPolicy')) {
    return `Kubernetes no longer has PodSecurityPolicy, so ${component} would not start`;
  }
  if (name === 'cloud-provider' && !['', 'external'].includes(value)) {
    return 'Kubernetes has no built-in cloud providers any more; expected cloud-provider=external';
  }
  return undefined;
}

function kubeletProblem({ name, value }: Argument): string | undefined {
  const expectItems = (pattern: RegExp, example: string): string | undefined =>
    itemsIn(value).every((item) => pattern.test(item)) ? undefined : `expected ${name}=${example} or the like`;
  switch (name) {
    case 'max-pods':
      return /^\d+$/.test(value) ? undefined : 'expected a number for max-pods';
    case 'image-gc-high-threshold':
    case 'image-gc-low-threshold':
      return /^\d+$/.test(value) && Number(value) <= 100 ? undefined : `expected a number from 0 to 100 for ${name}`;
    case 'eviction-hard':
    case 'eviction-soft':
      return expectItems(/</, 'memory.available<500Mi');
    case 'kube-reserved':
    case 'system-reserved':
      return expectItems(/^\s*[a-z-]+\s*=\s*\+?[\d.]+([numkMGTPE]|[KMGTPE]i|[eE][+-]?\d+)?\s*$/, 'cpu=500m,memory=1Gi');
    case 'root-dir':
      return value.startsWith('/') ? undefined : 'expected an absolute path for root-dir';
    case 'register-node':
      return isFalse(value) ? 'with register-node=false the node would never join' : undefined;
    case 'node-labels': {
      const label = namesIn(value).find((key) => KUBERNETES_LABEL.test(key) && !KUBELET_LABEL.test(key));
      return label && `the kubelet refuses to set the label ${label}; use the node's labels`;
    }
    default:
      return undefined;
  }
}

/** The combinations of arguments that the kubelet refuses, each as the argument to report and a message. */
export function kubeletConflicts(args: ReadonlyMap<string, { readonly value: string }>): [string, string][] {
  // The kubelet's configuration file may set the argument that seems to be missing.
  if (args.has('config') || args.has('config-dir')) return [];
  const valueOf = (name: string): string | undefined => args.get(name)?.value;
  const conflicts: [string, string][] = [];

  const [high, low] = [valueOf('image-gc-high-threshold') ?? '85', valueOf('image-gc-low-threshold') ?? '80'];
  if (Number(low) >= Number(high)) {
    conflicts.push([
      args.has('image-gc-low-threshold') ? 'image-gc-low-threshold' : 'image-gc-high-threshold',
      `image-gc-low-threshold, which is ${low}, must be less than image-gc-high-threshold, which is ${high}`,
    ]);
  }
  const withGrace = namesIn(valueOf('eviction-soft-grace-period') ?? '');
  const signal = namesIn(valueOf('eviction-soft') ?? '').find((name) => !withGrace.includes(name));
  if (signal) conflicts.push(['eviction-soft', `eviction-soft needs an eviction-soft-grace-period for ${signal}`]);

  const reservesCpu =
    args.has('reserved-cpus') ||
    ['kube-reserved', 'system-reserved'].some((name) => namesIn(valueOf(name) ?? '').includes('cpu'));
  if (valueOf('cpu-manager-policy') === 'static' && !reservesCpu) {
    conflicts.push(['cpu-manager-policy', 'cpu-manager-policy=static needs reserved-cpus, or cpu in kube-reserved']);
  }
  return conflicts;
}
