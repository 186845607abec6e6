// From an empty Proxmox to a Talos cluster with add-ons. The tests build on one another.
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { eventually, execute, VIP, wipeEverything } from './support/lab.ts';
import { confirming, expectExit, expectNoDrift, kubectl, kubeObject, readyNodes, up } from './support/product.ts';
import { GATEWAY, privilegesTo, startProxmox, SUBNET, type Proxmox } from './support/proxmox.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import { KUBERNETES_VERSION, onTalos, TALOSCONFIG, WITHOUT_SSH } from './support/talos.ts';

const chapter = story();
let proxmox: Proxmox<'pve'>;
let env: Record<string, string>;

const names = () => [...proxmox.hosts.pve.cluster.vms.values()].map(({ config }) => config.name).sort();
const settings = () => ({
  distribution: 'talos',
  'control-planes': [{ name: 'cp', count: 1, address: '10.77.0.61' }],
  workers: [{ name: 'worker', count: 1, address: 'dhcp' }],
  'api-vip': VIP,
  talos: { 'kubernetes-version': KUBERNETES_VERSION },
  proxmox: {
    hosts: { pve: { url: proxmox.hosts.pve.url, ca: proxmox.hosts.pve.ca, token: { env: 'VMS' } } },
    defaults: { subnet: SUBNET, gateway: GATEWAY },
    'cloud-controller': { token: { env: 'CCM' } },
    csi: { token: { env: 'CSI' } },
  },
  ...{ cni: 'cilium', cilium: { hubble: true, 'replace-kube-proxy': true } },
  ...{
    longhorn: true,
    'local-path': true,
    nfs: 'nas.home.example:/mnt/tank',
    'cert-manager': true,
    'tun-device': true,
  },
  ...{ 'load-balancer-pool': '10.77.0.50-10.77.0.59', 'ingress-vip': '10.77.0.49' },
  flux: { url: 'https://example.org/me/apps.git', path: 'clusters/home' },
  timeout: '4m',
});

beforeAll(async () => {
  await wipeEverything();
  proxmox = await startProxmox(['pve']);
  const { pve } = proxmox.hosts;
  env = {
    ...WITHOUT_SSH,
    VMS: pve.token,
    CCM: pve.addToken('ccm', privilegesTo.runCloudController),
    CSI: pve.addToken('csi', privilegesTo.runCsi),
  };
});

afterAll(() => proxmox.stop());

chapter('counts and sizes go in, and a cluster with healthy add-ons comes out', async () => {
  const { report, steps } = await up(settings(), env);
  expect([names(), await readyNodes()]).toEqual([
    ['cp-1', 'worker-1'],
    ['cp-1', 'worker-1'],
  ]);
  expect(steps.filter((step: string) => step.startsWith('reboot'))).toEqual([]);
  expect(report.addOns.map(({ health }: { health: string }) => health)).toEqual(Array(11).fill('healthy'));
  expect(proxmox.calls.filter(({ path }) => path.endsWith('download-url'))).toHaveLength(1);

  writeFileSync(TALOSCONFIG, await pulumi(`stack output talosconfig --show-secrets --stack ${BOOTSTRAP_STACK}`));
  expect(await onTalos('10.77.0.61', 'get', 'extensions')).toMatch(
    /iscsi-tools[^]*qemu-guest-agent[^]*util-linux-tools/,
  );
  expect(await onTalos('10.77.0.61', 'list', '/var/mnt')).toMatch(/local-path-provisioner[^]*longhorn/);
  expect((await kubeObject('node/worker-1')).spec.providerID).toMatch(/^proxmox:\/\//);
  expect(await kubectl('get daemonsets --all-namespaces')).not.toContain('kube-proxy');
  expect(
    await eventually(() => execute('curl', ['--silent', '--fail', '--max-time', '2', 'http://10.77.0.49'])),
  ).toContain('Traefik');
});

chapter('a second up changes nothing, and there is no drift', async () => {
  expect((await up(settings(), env)).report).toMatchObject({ changed: false, steps: [] });
  await eventually(() => expectNoDrift(settings(), env));
});

chapter('a VM that was deleted by hand is made anew, and another is resized', async () => {
  const { pve } = proxmox.hosts;
  const { id } = [...pve.cluster.vms.values()].filter(({ config }) => config.name === 'worker-1')[0];
  await pve.api('POST', `qemu/${id}/status/stop`);
  await pve.api('DELETE', `qemu/${id}`);
  const controlPlanes = [{ ...settings()['control-planes'][0], proxmox: { cores: 4 } }];
  const { steps } = await up({ ...settings(), 'control-planes': controlPlanes }, env);
  expect(steps).toEqual(expect.arrayContaining(['create worker-1', 'join worker-1', 'resize cp-1']));
  expect(await readyNodes()).toEqual(['cp-1', 'worker-1']);
});

chapter('destroy deletes the VMs', async () => {
  await expectExit(0, 'destroy', settings(), confirming('homelab', env));
  expect(names()).toEqual([]);
});
