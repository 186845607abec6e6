// The platform stack's program, run on Pulumi's mocks.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { Provider } from '@pulumi/kubernetes/provider.js';
import { runtime } from '@pulumi/pulumi';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM } from '../../src/cluster/platform/survey.ts';
import { resourcesToAdopt } from '../../src/pulumi/adopt-releases.ts';
import { declareHook } from '../../src/pulumi/hook.ts';
import { declareAddOns, partIdIn } from '../../src/pulumi/platform-program.ts';
import { pluginsFor } from '../../src/pulumi/platform-runner.ts';
import { COMMAND_PLUGIN, KUBERNETES_PLUGIN } from '../../src/system/downloads/tools.ts';
import { stackWith } from '../support/pulumi-stack.ts';
import { derived, installed, TOKEN } from './platform.ts';

const stack = { ...stackWith(async () => ''), hookFolder: '', loginVariables: [] };
const withHook = (run: string) => ({ 'tun-device': true, hooks: { 'after-up': [{ run }] } });
const planFor = (settings: object, survey = NO_PLATFORM) => planPlatform(derived(settings).platform, survey);

/** Resolves to each resource's registration, and the order in which they began and ended. */
async function declared(settings: object, survey = NO_PLATFORM) {
  const [resources, order]: [runtime.MockResourceArgs[], string[]] = [[], []];
  await runtime.setMocks({
    call: () => ({}),
    async newResource(resource) {
      resources.push(resource);
      order.push(`begin ${resource.name.split('/').at(-1)}`);
      await new Promise((resolve) => setTimeout(resolve, 50));
      order.push(`end ${resource.name.split('/').at(-1)}`);
      return { id: resource.name, state: resource.inputs };
    },
  });
  const awaitPrerequisite = async ({ name }: { name: string }) => {
    order.push(`begin waiting for ${name}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
    order.push(`end waiting for ${name}`);
  };
  const { addOns } = planFor(settings, survey);
  await runtime.runInPulumiStack(async () =>
    declareAddOns({
      addOns,
      charts: new Map(),
      provider: new Provider('cluster'),
      holdsSecret: () => false,
      declareHook: (...hook) => declareHook(stack, ...hook),
      awaitPrerequisite,
    }),
  );
  await runtime.waitForRPCs();
  return { resources, order };
}

test("the values of k3s's Traefik are secret in state", async () => {
  const { resources } = await declared({ traefik: { values: { word: 'hunter2' } } });
  const config = resources.find(({ type }) => type.endsWith(':HelmChartConfig'));
  expect(runtime.isRpcSecret(config?.inputs.spec)).toBe(true);
});

test('add-ons install together, except where one needs another', async () => {
  const { order } = await declared({ cni: 'cilium', nfs: 'nas:/k8s', 'letsencrypt-email': 'me@example.org' });
  const isBefore = (one: string, other: string) => order.includes(one) && order.indexOf(one) < order.indexOf(other);
  expect(isBefore('end cilium', 'begin cert-manager')).toBe(true);
  expect(isBefore('end cert-manager', 'begin letsencrypt-prod')).toBe(true);
  expect(
    isBefore('begin cert-manager', 'end csi-driver-nfs') && isBefore('begin csi-driver-nfs', 'end cert-manager'),
  ).toBe(true);
});

test("a chart that changes waits for Traefik's CRDs, once the pod network that their Job needs is there", async () => {
  const settings = { cni: 'cilium', charts: [{ name: 'app', chart: 'oci://example.org/app', version: '1.0.0' }] };
  expect((await declared(settings)).order.filter((event) => /cilium|app/.test(event))).toEqual(
    ['cilium', 'waiting for app', 'app'].flatMap((what) => [`begin ${what}`, `end ${what}`]),
  );
  expect((await declared(settings, installed(settings))).order).not.toContain('begin waiting for app');
});

test('Helm values and the data of Secrets reach Pulumi as secrets', async () => {
  const { resources } = await declared({ 'letsencrypt-email': 'me@example.org', 'cloudflare-api-token': TOKEN });
  const inputsOf = (type: string) => resources.find((resource) => resource.type.endsWith(type))?.inputs;
  expect([inputsOf(':Release').values, inputsOf(':Secret').data].map(runtime.isRpcSecret)).toEqual([true, true]);
});

test('an after-up hook runs last, once, and again when its text changes', async () => {
  const commands = async (run: string, survey = NO_PLATFORM) =>
    (await declared(withHook(run), survey)).resources.filter(({ type }) => type === 'command:local:Command');
  const { resources } = await declared(withHook('./smoke.sh'));
  expect(resources.at(-1)?.type).toBe('command:local:Command');
  expect(await commands('./smoke.sh', installed(withHook('./smoke.sh')))).toEqual([]);
  expect(await commands('./other.sh', installed(withHook('./smoke.sh')))).toHaveLength(1);
});

test('a hook that has to run again is never the same resource as in the last run', async () => {
  const triggers = async () => (await declared(withHook('./smoke.sh'))).resources.at(-1)?.inputs.triggers;
  expect(await triggers()).not.toEqual(await triggers());
});

test('the command plugin is needed only while a hook has to run, or is still in the state', () => {
  const done = planFor(withHook('true'), installed(withHook('true'))).addOns;
  expect(pluginsFor(planFor(withHook('true')).addOns)).toEqual([KUBERNETES_PLUGIN, COMMAND_PLUGIN]);
  expect(pluginsFor(done, true)).toEqual([KUBERNETES_PLUGIN, COMMAND_PLUGIN]);
  expect(pluginsFor(done)).toEqual([KUBERNETES_PLUGIN]);
});

test("each plugin's pin is the version of its package", () => {
  const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  for (const { name, version } of [KUBERNETES_PLUGIN, COMMAND_PLUGIN]) {
    expect(devDependencies[`@pulumi/${name}`]).toBe(version);
  }
});

test('only the releases that the state lacks are adopted, with a provider if there is none', () => {
  const [a, b] = ['helm.sh/Release/default/a', 'helm.sh/Release/default/b'];
  const live = (...ids: string[]) => ({
    clusterId: 'one',
    releases: new Map(
      ids.map((id) => [id, { namespace: 'default', name: id.slice(-1), revision: 1, status: 'deployed' }]),
    ),
  });
  const names = (resources: { urn: string }[]) => resources.map(({ urn }) => partIdIn(urn));

  const state = resourcesToAdopt(stack, [], live(a));
  expect(names(state)).toEqual(['cluster', a]);
  expect(resourcesToAdopt(stack, state, live(a))).toEqual([]);
  expect(resourcesToAdopt(stack, state, live(a, b))).toMatchObject([{ id: 'default/b', provider: state[1]?.provider }]);
  expect(resourcesToAdopt(stack, [], live())).toEqual([]);
});
