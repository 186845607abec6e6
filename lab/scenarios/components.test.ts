// examples/pulumi under the real Pulumi, with the installed package and the user's own Pulumi packages.
import { cpSync, globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect } from '@jest/globals';
import { install } from './support/installation.ts';
import { addressOf, contentsOf, execute, on, useEmptyHosts } from './support/lab.ts';
import { story } from './support/story.ts';

const { HOMELAB_K8S_SSH_PRIVATE_KEY: sshKey = '', HOMELAB_K8S_STATE_PASSPHRASE: statePassphrase = '' } = process.env;
const SECRETS = { sshKey, statePassphrase, databasePassword: 'hunter2-database' };
const CONFIG = {
  controlPlanes: { value: JSON.stringify([addressOf('h1')]) },
  ...Object.fromEntries(Object.entries(SECRETS).map(([key, value]) => [key, { value, secret: true }])),
};

let project: string;

/** Unpacks the one archive of the lab's mirror that `pattern` matches. */
async function unpack(pattern: string, folder: string) {
  const [archive] = globSync(`${process.env.LAB_MIRROR_FOLDER}/${pattern}`);
  mkdirSync(folder, { recursive: true });
  await execute('tar', ['-xzf', archive, '-C', folder]);
}

async function setUpProject() {
  ({ project } = await install('npm pack'));
  symlinkSync(resolve('node_modules/@pulumi'), `${project}/node_modules/@pulumi`);
  for (const name of ['index.ts', 'Pulumi.yaml']) cpSync(`examples/pulumi/${name}`, `${project}/${name}`);
  mkdirSync(`${project}/state`);
  await Promise.all([
    unpack('github.com/pulumi/pulumi/releases/download/*/*.tar.gz', project),
    unpack(
      'github.com/pulumi/pulumi-kubernetes/releases/download/*/*.tar.gz',
      `${project}/home/plugins/resource-kubernetes-v4.25.0`,
    ),
  ]);
}

async function pulumi(operation: 'preview' | 'up', file: string, config?: object) {
  const env = {
    PATH: `${project}/pulumi:${process.env.PATH}`,
    PULUMI_HOME: `${project}/home`,
    PULUMI_BACKEND_URL: `file://${project}/state`,
    PULUMI_CONFIG_PASSPHRASE: 'of the user',
    PULUMI_SKIP_UPDATE_CHECK: 'true',
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: 'true',
    // These two must arrive through the component's arguments.
    HOMELAB_K8S_SSH_PRIVATE_KEY: '',
    HOMELAB_K8S_STATE_PASSPHRASE: '',
  };
  const command = ['node', resolve('lab/scenarios/support/run-pulumi-program.ts'), operation, file];
  const words = ['--chdir', project, ...command, config ? JSON.stringify(config) : ''];
  return JSON.parse(await execute('env', words, { env }));
}

/** Writes a variant of the example. */
function edited(name: string, from: string, to: string) {
  const example = readFileSync(`${project}/index.ts`, 'utf8');
  expect(example).toContain(from);
  writeFileSync(`${project}/${name}`, example.replace(from, to));
  return name;
}

const chapter = story();

chapter('the example builds the cluster, and its add-ons are resources of the stack', async () => {
  await Promise.all([useEmptyHosts(['h1']), setUpProject()]);
  const { outputs } = await pulumi('up', 'index.ts', CONFIG);
  expect(outputs).toMatchObject({
    kubeconfig: { secret: true },
    endpoint: { secret: false, value: `https://${addressOf('h1')}:6443` },
    addOns: { value: ['cert-manager', 'secrets'] },
  });
  const password = "k3s kubectl get secret database --namespace apps --output 'jsonpath={.data.password}'";
  expect(atob(await on('h1', password))).toBe(SECRETS.databasePassword);
  expect(await on('h1', 'k3s kubectl get deployments --namespace cert-manager')).toContain('cert-manager-webhook');

  const state = contentsOf(`${project}/state`);
  expect(state).toContain('homelab-k8s:index:Platform$kubernetes:helm.sh/v3:Release');
  const clientKey = JSON.parse(outputs.kubeconfig.value).users[0].user['client-key-data'];
  const { databasePassword } = SECRETS;
  for (const secret of [sshKey.split('\n')[2], statePassphrase, databasePassword, btoa(databasePassword), clientKey]) {
    expect(state).not.toContain(secret);
  }
});

chapter('a preview of the same program finds nothing to change', async () => {
  const { changeSummary } = await pulumi('preview', 'index.ts');
  expect(Object.keys(changeSummary)).toEqual(['same']);
});

chapter('a preview that does not know an address yet plans to delete or replace no add-on', async () => {
  const workers = "workers: [await import('@pulumi/pulumi').then(({ output, unknown }) => output(unknown))],";
  const program = edited('unknown.ts', "'cert-manager': true,", `'cert-manager': true, ${workers}`);
  const { changeSummary } = await pulumi('preview', program);
  expect(Object.keys(changeSummary).filter((change) => change !== 'update')).toEqual(['same']);
});

chapter('an object whose apiVersion changes stays the same object', async () => {
  const uids = [];
  for (const version of ['v1', 'v2']) {
    const spec = { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } };
    const object = {
      apiVersion: `autoscaling/${version}`,
      kind: 'HorizontalPodAutoscaler',
      metadata: { name: 'web' },
      spec,
    };
    const manifests = `manifests: [${JSON.stringify(object)}],`;
    await pulumi('up', edited(`${version}.ts`, "'cert-manager': true,", `'cert-manager': true, ${manifests}`));
    uids.push(await on('h1', "k3s kubectl get hpa web --output 'jsonpath={.metadata.uid}'"));
  }
  expect(uids[1]).toBe(uids[0]);
});

chapter('settings that are refused fail the update, which deletes nothing', async () => {
  const program = edited('refused.ts', "'cert-manager': true,", "cni: 'calico',");
  await expect(pulumi('up', program)).rejects.toThrow('settings.cni: expected flannel');
  expect(await on('h1', 'k3s kubectl get deployments --namespace cert-manager')).toContain('cert-manager-webhook');
});
