import { expect } from '@jest/globals';
import { eventually } from '../support/lab.ts';
import { begin, expectExit, kubectl, kubeObject, up } from '../support/product.ts';
import { chapter, chartNamed, env, hello, httpGet, revisions, settings } from './cluster.ts';

const second = chartNamed('second');
const withMissingImage = () => ({
  ...settings,
  charts: [hello, { ...second, values: { image: 'localhost/missing:lab' } }],
});
const traefikUid = async () => (await kubeObject('--namespace kube-system deployment/traefik')).metadata.uid;

chapter('a run that is killed during an install leaves the release pending', async () => {
  const killed = begin('up', withMissingImage(), env);
  await eventually(() => kubectl('get deployment/second'));
  killed.killGroup();
  await killed.ended;
  expect((await revisions()).second).toBe('1 pending-install');
});

chapter('the next run names the cause for each add-on that fails, also where its pods run', async () => {
  const before = await traefikUid();
  const broken = {
    ...withMissingImage(),
    longhorn: { backups: { to: 'nfs://nas.invalid:/backups' } },
    'letsencrypt-email': 'me@example.invalid',
    traefik: { values: { nodeSelector: { disk: 'not a label' } } },
    timeout: '12s',
  };
  const { errors, report } = await expectExit(1, 'up', broken, { ...env, GIT: 'expired-4711' });

  expect(errors).toMatch(
    /^second: update failed: [^]*the pod default\/second-\S+ is not ready[^]*localhost\/missing:lab/m,
  );
  expect(errors).toMatch(/^longhorn: update failed: its backup target is not available\n.*no such host/m);
  expect(errors).toMatch(
    /^cert-manager: update failed: ClusterIssuer letsencrypt-prod is not ready.*\n.*invalidContact/m,
  );
  expect(errors).toMatch(/^flux: update failed: GitRepository \S+ is not ready.*\n.*authentication required/m);
  expect(errors).toMatch(/^ingress: update failed: .*helm-install-traefik.*\n.*not a label/m);
  expect(await traefikUid()).toBe(before);
  expect(report.endpoint).toBe('https://10.77.0.10:6443');
});

chapter(
  "with the settings corrected, up recovers each, and also applies new values and replaces a release's StorageClass",
  async () => {
    hello.values.message = 'two';
    settings.charts.push(second);
    Object.assign(settings, { traefik: true, 'local-path': { values: { storageClass: { reclaimPolicy: 'Retain' } } } });

    const { steps } = await up(settings, env);
    const updates = 'longhorn local-path cert-manager ingress flux hello second'.split(' ');
    expect(steps).toEqual(updates.map((name) => `update ${name}`));
    expect((await revisions()).second).toBe('3 deployed');
    expect((await kubeObject('storageclass/local-path')).reclaimPolicy).toBe('Retain');
    await eventually(async () => expect(await httpGet('10.77.0.50')).toBe('two'));
  },
);
