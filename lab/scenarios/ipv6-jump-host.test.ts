// One IPv6 cluster. A workflow builds it through a jump host, and the command then reaches it directly.
import { existsSync } from 'node:fs';
import { expect } from '@jest/globals';
import { eventually, execute, onEach, useEmptyHosts } from './support/lab.ts';
import { kubeObject, readyNodes, runWorkflow, up } from './support/product.ts';
import { story } from './support/story.ts';

const chapter = story();

chapter("behind a jump host, the workflow's next step has kubectl and Helm until the post step", async () => {
  await useEmptyHosts(['h1', 'h2', 'h5']);
  // The runner has no route to the nodes, and their sshd forwards nothing.
  await onEach(['h1', 'h2'], 'echo AllowTcpForwarding no >/etc/ssh/sshd_config.d/closed.conf && systemctl restart ssh');
  const routes = (verb: string) =>
    Promise.all(
      ['fd77::10', 'fd77::11', 'fd77::12'].map((address) => execute('ip', ['route', verb, 'prohibit', address])),
    );
  await routes('add');
  const log = await runWorkflow('jump').finally(() => routes('delete'));

  expect(log.match(/\| h\d +Ready/g)).toHaveLength(2);
  expect(log).toMatch(/kubectl: \S+\/homelab-k8s\/kubectl\/1\.34\.3\//);
  expect(log).toMatch(/helm: \S+\/homelab-k8s\/helm\/\S+ lists \[/);
  expect(log).toContain(
    'outputs: https://[fd77::10]:6443 true [{"name":"h1","role":"control-plane","address":"fd77::11"',
  );

  const [, path, mode] = /kubeconfig: (\S+), mode (\d+)/.exec(log) ?? [];
  expect(mode).toBe('600');
  expect(existsSync(path)).toBe(false);
  const [, port] = /server: https:\/\/127\.0\.0\.1:(\d+)/.exec(log) ?? [];
  await eventually(async () => expect(await execute('ss', ['-Hltn', `sport = :${port}`])).toBe(''));
});

chapter('SSH, the nodes and the VIP work over IPv6, and another spelling of an address changes nothing', async () => {
  const settings = { 'control-planes': ['[fd77::11]:22'], workers: ['FD77:0::12'], 'api-vip': 'fd77::10' };
  const { report, steps } = await up(settings);
  expect([report.endpoint, steps]).toEqual(['https://[fd77::10]:6443', []]);
  expect(await readyNodes()).toEqual(['h1', 'h2']);
  expect((await kubeObject('node/h2')).status.addresses).toContainEqual({ type: 'InternalIP', address: 'fd77::12' });
});
