// pulumi config set controlPlanes '["192.0.2.11", "192.0.2.12", "192.0.2.13"]'
// pulumi config set --secret sshKey < ~/.ssh/id_ed25519
// pulumi config set --secret statePassphrase
// pulumi config set --secret databasePassword
// pulumi up
import { Config } from '@pulumi/pulumi';
import { Cluster, Platform } from 'homelab-k8s/pulumi';

const config = new Config();

const cluster = new Cluster('homelab', {
  settings: {
    // Any value may also be an output of another resource, such as the address of a VM.
    'control-planes': config.requireObject<string[]>('controlPlanes'),
    'cert-manager': true,
    secrets: [{ name: 'database', namespace: 'apps', data: { password: config.requireSecret('databasePassword') } }],
  },
  sshPrivateKey: config.requireSecret('sshKey'),
  statePassphrase: config.requireSecret('statePassphrase'),
});

// Declares cert-manager's release and the Secret in this stack.
const platform = new Platform('homelab', { cluster });

export const kubeconfig = cluster.kubeconfig;
export const endpoint = cluster.endpoint;
export const addOns = platform.addOns;
