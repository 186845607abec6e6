// The real Pulumi CLI that the product has downloaded, pointed at the lab's state.
import { globSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { execute } from './lab.ts';

export const BOOTSTRAP_STACK = 'organization/homelab-k8s-bootstrap/homelab';

export function pulumiFolder() {
  return globSync(`${process.env.HOME}/.cache/homelab-k8s/pulumi/*/*/bin`)[0];
}

export function pulumi(args: string, backend = process.env.HOMELAB_K8S_STATE_BACKEND) {
  const env = {
    PULUMI_BACKEND_URL: backend,
    PULUMI_CONFIG_PASSPHRASE: process.env.HOMELAB_K8S_STATE_PASSPHRASE,
  };
  return execute(`${pulumiFolder()}/pulumi`, args.split(' '), { env });
}

export const secretOutput = (value: unknown) => ({
  '4dabf18193072939515e22adb298388d': '1b47061264138c4ac30d75fd1eb44270',
  plaintext: JSON.stringify(value),
});

/** Makes the stack organization/infra/dev with these outputs. The lab's CLI has no language host to run a program with. */
export async function makeInfraStack(outputs: object) {
  const folder = mkdtempSync(`${process.env.HOME}/infra-`);
  writeFileSync(`${folder}/Pulumi.yaml`, '{name: infra, runtime: nodejs}');
  await pulumi(`stack init dev --cwd ${folder}`);
  const state = JSON.parse(await pulumi(`stack export --cwd ${folder}`));
  const [, salt] = /encryptionsalt: (.*)/.exec(readFileSync(`${folder}/Pulumi.dev.yaml`, 'utf8')) ?? [];
  const type = 'pulumi:pulumi:Stack';
  state.deployment.secrets_providers = { type: 'passphrase', state: { salt } };
  state.deployment.resources = [{ urn: `urn:pulumi:dev::infra::${type}::infra-dev`, type, custom: false, outputs }];
  writeFileSync(`${folder}/state.json`, JSON.stringify(state));
  await pulumi(`stack import --file ${folder}/state.json --cwd ${folder}`);
}
