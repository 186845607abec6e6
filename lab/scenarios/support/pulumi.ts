// The real Pulumi CLI that the product has downloaded, pointed at the lab's state.
import { globSync } from 'node:fs';
import { execute } from './lab.ts';

export const BOOTSTRAP_STACK = 'organization/homelab-k8s-bootstrap/homelab';

export function pulumiFolder() {
  return globSync(`${process.env.HOME}/.cache/homelab-k8s/pulumi/*/*/bin`)[0];
}

export function pulumi(args: string) {
  const env = {
    PULUMI_BACKEND_URL: process.env.HOMELAB_K8S_STATE_BACKEND,
    PULUMI_CONFIG_PASSPHRASE: process.env.HOMELAB_K8S_STATE_PASSPHRASE,
  };
  return execute(`${pulumiFolder()}/pulumi`, args.split(' '), { env });
}
