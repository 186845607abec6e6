import { expect, test } from '@jest/globals';
import { afterApplying } from '../../src/cluster/platform/next-inventory.ts';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM, type PlatformSurvey } from '../../src/cluster/platform/survey.ts';
import { derived, installed, TOKEN } from './platform.ts';

const LONGHORN = 'helm.sh/Release/longhorn-system/longhorn';
const app = { name: 'app', chart: 'oci://example.org/app', version: '1.0.0' };
const home = {
  longhorn: true,
  nfs: 'nas:/k8s',
  'letsencrypt-email': 'me@example.org',
  'cloudflare-api-token': TOKEN,
  charts: [app],
};

function plan(settings: object, survey: Partial<PlatformSurvey>, confirm: string[] = []) {
  const { refusals, removals, addOns, findings } = planPlatform(derived(settings, confirm).platform, {
    ...NO_PLATFORM,
    ...survey,
  });
  return {
    refusals: refusals.map(({ subject, message }) => `${subject}: ${message}`).join('\n'),
    steps: [
      ...removals.map(({ name }) => `remove ${name}`),
      ...addOns.flatMap(({ step }) => (step ? `${step.verb} ${step.subject}: ${step.reason}` : [])),
    ],
    parts: addOns.flatMap(({ parts }) => parts),
    findings,
  };
}

const claim = (name: string, more: object) => ({
  kind: 'PersistentVolumeClaim' as const,
  namespace: 'web',
  name,
  ...more,
});

test('add-ons that match their settings need no step', () => {
  expect(plan(home, installed(home))).toMatchObject({ refusals: '', steps: [] });
});

test('a changed value updates only that release, and its reason holds no value', () => {
  const { steps } = plan({ ...home, charts: [{ ...app, values: { password: 'hunter2' } }] }, installed(home));
  expect(steps).toEqual(['update app: Release app differs']);
});

test('a chart keeps its version until the settings name another', () => {
  const older = installed({ longhorn: { version: '1.11.3' } });
  expect(plan({ longhorn: true }, older)).toMatchObject({
    steps: [],
    findings: [{ message: expect.stringMatching(/keeps 1\.11\.3.*1\.12\.1/) }],
  });
  expect(plan({ longhorn: { version: '1.12.1' } }, older).steps).toEqual([
    expect.stringContaining('goes from 1.11.3 to 1.12.1'),
  ]);
});

test.each([
  [{ revision: 1, status: 'pending-install' }, 'is pending-install'],
  [{ revision: 2, status: 'failed' }, 'is failed'],
  [{ revision: 2, status: 'deployed' }, 'was changed by hand'],
])('a release at %j is repaired', (state, reason) => {
  const survey = installed({ longhorn: true });
  const releases = new Map([
    ...survey.releases,
    [LONGHORN, { namespace: 'longhorn-system', name: 'longhorn', ...state }],
  ]);
  const { steps, parts } = plan({ longhorn: true }, { ...survey, releases });
  expect(steps).toEqual([expect.stringContaining(reason)]);
  expect(parts.find(({ id }) => id === LONGHORN)?.entry.repairs).toBe(1);
});

test.each(['longhorn', 'nfs', 'letsencrypt-email', 'cloudflare-api-token', 'charts'])(
  'leaving out %s removes nothing, even with consent',
  (key) => {
    const without = {
      ...home,
      [key]: undefined,
      ...(key === 'letsencrypt-email' && { 'cloudflare-api-token': false }),
    };
    expect(plan(without, installed(home), ['longhorn', 'nfs', 'cert-manager', 'app']).refusals).toMatch(
      new RegExp(`^${key}: is absent or empty`),
    );
  },
);

test('false removes what holds no data without asking', () => {
  const off = {
    ...home,
    'cert-manager': false,
    'letsencrypt-email': undefined,
    'cloudflare-api-token': undefined,
    charts: [],
  };
  expect(plan(off, installed(home))).toMatchObject({ refusals: '', steps: ['remove app', 'remove cert-manager'] });
});

test('storage is removed only with consent that names it, after a list of its claims', () => {
  const survey = {
    ...installed(home),
    storageClasses: [{ name: 'fast', provisioner: 'driver.longhorn.io', isDefault: false }],
    dataObjects: [claim('photos', { storageClass: 'fast' }), claim('other', { storageClass: 'nfs' })],
  };
  const off = { ...home, longhorn: false };
  expect(plan(off, survey, ['homelab', 'nfs']).refusals).toMatch(
    /^longhorn: this would be lost:\n.*\nPersistentVolumeClaim web\/photos\nconfirm: .*confirm: longhorn$/,
  );
  expect(plan(off, survey, ['longhorn']).refusals).toBe('');
});

test("turning k3s's own local-path off needs consent too, as long as its class exists", () => {
  const storageClasses = [
    { name: 'local-path', provisioner: 'rancher.io/local-path', isDefault: true, isPackaged: true },
  ];
  expect(plan({ 'local-path': false }, { storageClasses }).refusals).toMatch(/confirm: local-path$/);
  expect(plan({ 'local-path': false }, {})).toMatchObject({ refusals: '', steps: [] });
});

test("the user's own local-path provisioner is no loss when that of k3s is off", () => {
  const storageClasses = [{ name: 'local-path', provisioner: 'rancher.io/local-path', isDefault: true }];
  expect(plan({ 'local-path': false }, { storageClasses })).toMatchObject({ refusals: '', steps: [] });
});

test('a chart whose removal would delete a claim needs consent', () => {
  const survey = {
    ...installed({ charts: [app] }),
    dataObjects: [claim('data', { releaseId: 'helm.sh/Release/default/app' })],
  };
  expect(plan({ charts: [] }, survey).refusals).toMatch(/^app: this would be lost:\nPersistentVolumeClaim web\/data/);
});

test("somebody else's release is taken over only with consent, and at the version that it runs", () => {
  const unmanaged = new Map([[LONGHORN, '1.10.0']]);
  expect(plan({ longhorn: true }, { unmanaged }).refusals).toMatch(/^longhorn: would take over/);
  const { refusals, parts } = plan({ longhorn: true }, { unmanaged }, ['longhorn']);
  expect([refusals, parts.find(({ id }) => id === LONGHORN)?.entry.version]).toEqual(['', '1.10.0']);
});

test('a chart whose object owns a claim needs consent, since Kubernetes would delete both', () => {
  const survey = {
    ...installed({ charts: [{ ...app, namespace: 'web' }] }),
    dataObjects: [claim('data', { owners: ['Cluster/db'] })],
  };
  expect(plan({ charts: [] }, survey).refusals).toMatch(/^app: this would be lost:\nPersistentVolumeClaim web\/data/);
});

test('local-path needs consent also where its chart has taken the place of k3s', () => {
  expect(plan({ longhorn: true, 'local-path': false }, installed({ longhorn: true })).refusals).toMatch(
    /confirm: local-path$/,
  );
});

test("Longhorn's backups do not end because their setting went missing", () => {
  const survey = installed({ longhorn: { backups: { to: 'nfs://nas:/backups' } } });
  expect(plan({ longhorn: true }, survey).refusals).toMatch(/^longhorn\.backups: is absent/);
  expect(plan({ longhorn: { backups: false } }, survey).refusals).toBe('');
});

test('after a failed upgrade, the version that last worked is kept', () => {
  const before = installed({ longhorn: { version: '1.11.3' } });
  const { platform } = derived({ longhorn: { version: '1.13.0' } });
  const inventory = afterApplying(
    platform,
    before.inventory,
    planPlatform(platform, before).addOns,
    [],
    before.releases,
  );
  expect(
    plan({ longhorn: true }, { ...before, inventory }).parts.find(({ id }) => id === LONGHORN)?.entry.version,
  ).toBe('1.11.3');
});

test('another timeout reaches only the releases that change anyway', () => {
  const { parts } = plan({ ...home, timeout: '90s', charts: [{ ...app, version: '2.0.0' }] }, installed(home));
  const timeoutOf = (name: string) =>
    parts.find(({ id }) => id.startsWith('helm.sh') && id.endsWith(name))?.entry.timeout;
  expect([timeoutOf('/longhorn'), timeoutOf('/app')]).toEqual([600, 90]);
});

const at = (name: string, version: string) =>
  name === 'cilium' ? { cni: 'cilium', cilium: { version } } : { [name]: { version } };

test.each([
  ['longhorn', '1.10.2', '1.12.1', '1.12.1 would skip a minor version. Go to the newest 1.11 first.'],
  ['longhorn', '1.11.3', '1.10.2', 'cannot go back to 1.10.2. Ask for 1.11.3 or later.'],
  ['longhorn', '1.11.3', '1.11.2', 'cannot go back to 1.11.2. Ask for 1.11.3 or later.'],
  ['cilium', '1.16.5', '1.19.0', '1.19.0 would skip a minor version. Go to the newest 1.17 first.'],
  ['cilium', '1.19.0', '1.17.4', '1.17.4 would skip a minor version. Go to the newest 1.18 first.'],
])('%s does not go from %s to %s, even with consent', (name, from, to, message) => {
  expect(plan(at(name, to), installed(at(name, from)), [name]).refusals).toBe(`${name}: runs ${from}, and ${message}`);
});

test.each([
  ['longhorn', '1.9.2', '1.10.0'],
  ['cilium', '1.18.3', '1.19.0'],
  ['cilium', '1.19.0', '1.18.3'],
  ['cert-manager', 'v1.18.0', 'v1.21.1'],
])('%s goes from %s to %s', (name, from, to) => {
  expect(plan(at(name, to), installed(at(name, from))).refusals).toBe('');
});

test("somebody else's Longhorn does not skip a minor version as it is taken over", () => {
  const unmanaged = new Map([[LONGHORN, '1.10.0']]);
  expect(plan(at('longhorn', '1.12.1'), { unmanaged }, ['longhorn']).refusals).toMatch(/newest 1\.11 first/);
});
