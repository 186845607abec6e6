// From an empty Proxmox to a Talos cluster with add-ons. The tests build on one another.
import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { eventually, execute, loseState } from './support/lab.ts';
import { confirming, expectExit, expectNoDrift, kubectl, kubeObject, readyNodes, up } from './support/product.ts';
import { GATEWAY, privilegesTo, startProxmox, SUBNET, type Proxmox } from './support/proxmox.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { story } from './support/story.ts';
import { KUBERNETES_VERSION, onTalos, readOnTalos, talosctl, TALOSCONFIG, WITHOUT_SSH } from './support/talos.ts';

// A cluster on the lab's hosts may hold the usual VIP meanwhile.
const VIP = '10.77.0.60';
const CONTROL_PLANE = '10.77.0.61';
const chapter = story();
let proxmox: Proxmox<'pve'>;
let env: Record<string, string>;

const names = () => [...proxmox.hosts.pve.cluster.vms.values()].map(({ config }) => config.name).sort();
const settings = () => ({
  distribution: 'talos',
  'control-planes': [{ name: 'cp', count: 1, address: CONTROL_PLANE }],
  workers: [{ name: 'worker', count: 1, address: 'dhcp' }],
  'api-vip': VIP,
  talos: { 'kubernetes-version': KUBERNETES_VERSION },
  proxmox: {
    hosts: { pve: { url: proxmox.hosts.pve.url, ca: proxmox.hosts.pve.ca, token: { env: 'VMS' } } },
    defaults: { subnet: SUBNET, gateway: GATEWAY },
    'cloud-controller': { token: { env: 'CCM' } },
    csi: { token: { env: 'CSI' } },
  },
  cni: 'cilium',
  cilium: { hubble: true, 'replace-kube-proxy': true },
  longhorn: true,
  'local-path': true,
  nfs: 'nas.home.example:/mnt/tank',
  'cert-manager': true,
  'tun-device': true,
  'load-balancer-pool': '10.77.0.50-10.77.0.59',
  'ingress-vip': '10.77.0.49',
  flux: { url: 'https://example.org/me/apps.git', path: 'clusters/home' },
  timeout: '4m',
});

beforeAll(async () => {
  loseState();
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

chapter('up creates the VMs from one image, and a cluster with healthy add-ons on them', async () => {
  const { report, steps } = await up(settings(), env);
  expect([names(), await readyNodes()]).toEqual([
    ['cp-1', 'worker-1'],
    ['cp-1', 'worker-1'],
  ]);
  expect(steps.filter((step: string) => step.startsWith('reboot'))).toEqual([]);
  expect(report.addOns.map(({ health }: { health: string }) => health)).toEqual(Array(11).fill('healthy'));
  expect(proxmox.calls.filter(({ path }) => path.endsWith('download-url'))).toHaveLength(1);

  writeFileSync(TALOSCONFIG, await pulumi(`stack output talosconfig --show-secrets --stack ${BOOTSTRAP_STACK}`));
  expect(await onTalos(CONTROL_PLANE, 'get', 'extensions')).toMatch(
    /iscsi-tools[^]*qemu-guest-agent[^]*util-linux-tools/,
  );
  expect(await onTalos(CONTROL_PLANE, 'list', '/var/mnt')).toMatch(/local-path-provisioner[^]*longhorn/);
  expect((await kubeObject('node/cp-1')).spec.taints).toContainEqual({
    key: 'node-role.kubernetes.io/control-plane',
    effect: 'NoSchedule',
  });
  expect((await kubeObject('node/worker-1')).spec.providerID).toMatch(/^proxmox:\/\//);
  expect(await kubectl('get daemonsets --all-namespaces')).not.toContain('kube-proxy');
  expect(
    await eventually(() => execute('curl', ['--silent', '--fail', '--max-time', '2', 'http://10.77.0.49'])),
  ).toContain('Traefik');
});

chapter('there is no drift', async () => {
  await eventually(() => expectNoDrift(settings(), env));
});

chapter("the stand-in reports its VM's UUID, and forwards calls to a worker, which refuses a bootstrap", async () => {
  const [{ config }] = [...proxmox.hosts.pve.cluster.vms.values()].filter((vm) => vm.config.name === 'cp-1');
  const { systeminformation } = await readOnTalos(CONTROL_PLANE, 'systeminformation');
  expect(systeminformation).toMatchObject({ uuid: /uuid=([^,]+)/.exec(String(config.smbios1))?.[1] });

  const address = await kubectl('get node/worker-1 -o jsonpath={.status.addresses[?(@.type=="InternalIP")].address}');
  const bootstrap = talosctl(['--endpoints', CONTROL_PLANE, '--nodes', address, 'bootstrap'], TALOSCONFIG);
  await expect(bootstrap).rejects.toThrow('only be performed on a control plane');
});

chapter('destroy deletes the VMs', async () => {
  await expectExit(0, 'destroy', settings(), confirming('homelab', env));
  expect(names()).toEqual([]);
});
