// The installed package, after what it was installed from has been deleted.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { inFolder, install } from './support/installation.ts';
import { addressOf, execute, on, useEmptyHosts } from './support/lab.ts';

// It ends by itself only if the library leaves nothing running.
const PROGRAM = `
import { writeFileSync } from 'node:fs';
import { up } from 'homelab-k8s';

const phases = [];
const { report, kubeconfig } = await up({
  settings: { 'cluster-name': 'library', 'control-planes': ['${addressOf('h2')}'] },
  onEvent: (event) => event.type === 'phase-started' && phases.push(event.name),
});
writeFileSync('kubeconfig', kubeconfig);
console.log(JSON.stringify({ report, phases }));
`;

test.each(['npm pack', 'a git URL'] as const)(
  'installed from %s, the command and the library each build a cluster',
  async (source) => {
    const [{ project, command }] = await Promise.all([install(source, { global: true }), useEmptyHosts(['h1', 'h2'])]);
    expect(readdirSync(`${project}/node_modules/homelab-k8s`)).not.toContain('node_modules');
    writeFileSync(`${project}/program.js`, PROGRAM);

    const repository = `${project}/../my-cluster`;
    mkdirSync(repository);
    await inFolder(repository, command, 'init', '--control-planes', addressOf('h1'));
    const workflows = readdirSync(`${repository}/.github/workflows`);
    expect(workflows).toEqual(['backup.yml', 'deploy.yml', 'drift.yml', 'rebuild.yml']);

    const [printed] = await Promise.all([inFolder(project, 'node', 'program.js'), inFolder(repository, command, 'up')]);
    expect(await on('h1', 'k3s kubectl get nodes')).toMatch(/h1 +Ready/);
    expect(JSON.parse(printed)).toMatchObject({
      report: { exitCode: 0, changed: true, nodes: [{ name: 'h2', ready: true }] },
      phases: expect.arrayContaining(['Survey', 'Apply']),
    });
    expect(await execute('kubectl', ['--kubeconfig', `${project}/kubeconfig`, 'get', 'nodes'])).toMatch(/h2 +Ready/);
  },
);
