import { expect, test } from '@jest/globals';
import { Provider } from '@pulumi/kubernetes/provider.js';
import { runtime } from '@pulumi/pulumi';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM } from '../../src/cluster/platform/survey.ts';
import { declareAddOns } from '../../src/pulumi/platform-program.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { derived } from '../add-ons/platform.ts';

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
  const redactor = new Redactor();
  redactor.add('hunter2');
  const holdsSecret = redactor.holdsSecret.bind(redactor);
  const { addOns } = planPlatform(platform, NO_PLATFORM);
  await runtime.runInPulumiStack(async () =>
    declareAddOns({ addOns, charts: new Map(), provider: new Provider('cluster'), holdsSecret }),
  );
  await runtime.waitForRPCs();

  const { metadata } = inputs.find(({ kind }) => kind === 'ConfigMap') ?? {};
  expect(runtime.isRpcSecret(metadata)).toBe(isSecret);
  expect(runtime.unwrapRpcSecret(metadata)).toMatchObject(marks);
});
