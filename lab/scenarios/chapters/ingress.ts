// Tests for a running k3s cluster that has its own Traefik and ServiceLB. They leave it without Traefik.
import { expect, test } from '@jest/globals';
import { eventually } from '../support/lab.ts';
import { confirming, expectExit, kubectl, kubeObject, up } from '../support/product.ts';

export const MIDDLEWARE = JSON.stringify({
  apiVersion: 'traefik.io/v1alpha1',
  kind: 'Middleware',
  metadata: { name: 'compress' },
  spec: { compress: {} },
});

export function ingressChapters(settings: object) {
  test('a Service that ServiceLB has served can still be deleted after ingress-vip has turned ServiceLB off', async () => {
    await kubectl('create service loadbalancer older --tcp 8080');
    await eventually(async () => expect((await kubeObject('service/older')).metadata.finalizers).toHaveLength(1));
    await up({ ...settings, 'ingress-vip': '10.77.0.47' });
    await kubectl('delete service/older --timeout 5s');
  });

  test("turning Traefik off lists the user's objects that go with its CRDs, and takes a backup first", async () => {
    await kubectl('apply --filename -', MIDDLEWARE);
    const off = { ...settings, traefik: false, 'ingress-vip': false };
    expect((await expectExit(3, 'up', off)).errors).toMatch(
      /^ingress: this would be lost:\nMiddleware compress\nconfirm: .*confirm: ingress$/,
    );

    const { steps } = await up(off, confirming('ingress'));
    expect(steps[0]).toBe('backup homelab');
    await eventually(async () => expect(await kubectl('get crds')).not.toContain('traefik.io'));
    expect((await expectExit(0, 'preview', off)).steps).toEqual([]);
  });
}
