import { expect, test } from '@jest/globals';
import { runtime } from '@pulumi/pulumi';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM } from '../../src/cluster/platform/survey.ts';
import { declarePlatform } from '../../src/pulumi/platform-program.ts';
import { derived } from '../add-ons/platform.ts';
import { recordedRun } from '../support/run.ts';

test.each([
  [{ labels: { token: 'hunter2' } }, true],
  [{ annotations: { token: 'hunter2' } }, true],
  [{ labels: { team: 'home' }, annotations: { team: 'home' } }, false],
])("a manifest's metadata reaches Pulumi as a secret only if it holds one: %j", async (marks, isSecret) => {
  const inputs: Record<string, unknown>[] = [];
  await runtime.setMocks({
    call: () => ({}),
    newResource: (resource) => (inputs.push(resource.inputs), { id: resource.name, state: {} }),
  });
  const manifest = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', ...marks } };
  const { platform } = derived({ manifests: ['a.yaml'] }, [], { 'a.yaml': JSON.stringify(manifest) });
  const run = recordedRun();
  run.redactor.add('hunter2');
  const { addOns } = planPlatform(platform, NO_PLATFORM);
  await runtime.runInPulumiStack(() => declarePlatform({ run, clusterId: 'id', addOns, charts: new Map() }));
  await runtime.waitForRPCs();

  const { metadata } = inputs.find(({ kind }) => kind === 'ConfigMap') ?? {};
  expect(runtime.isRpcSecret(metadata)).toBe(isSecret);
  expect(runtime.unwrapRpcSecret(metadata)).toMatchObject(marks);
});
