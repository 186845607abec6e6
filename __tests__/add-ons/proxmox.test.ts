import { expect, test } from '@jest/globals';
import { isRelease, partsOf } from '../../src/cluster/platform/add-on.ts';
import { derive } from '../../src/settings/derive.ts';
import { settingsOf } from '../support/settings.ts';
import { PROXMOX, TOKEN, written } from '../talos/fixtures.ts';

test("as a DaemonSet, Proxmox's cloud controller and its token stay on the control planes, whatever their taints", () => {
  const proxmox = { ...PROXMOX, 'cloud-controller': { token: TOKEN } };
  const { addOns } = derive(settingsOf(written({ cni: 'none', proxmox }))).platform;
  const nodeSelectorTerms = [
    { matchExpressions: [{ key: 'node-role.kubernetes.io/control-plane', operator: 'Exists' }] },
  ];
  expect(addOns.flatMap(partsOf).find(isRelease)?.values).toMatchObject({
    useDaemonSet: true,
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
    tolerations: [{ operator: 'Exists' }],
  });
});
