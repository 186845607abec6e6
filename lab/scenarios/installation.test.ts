// The command line as a user installs it: outside the checkout, and with no registry to turn to.
import { cpSync, mkdirSync, mkdtempSync, readdirSync } from 'node:fs';
import { expect } from '@jest/globals';
import { addressOf, execute, on } from './support/lab.ts';
import { onEmptyHosts } from './support/product.ts';

const inFolder = (folder: string, ...command: string[]) => execute('env', ['--chdir', folder, ...command]);

const SOURCES = {
  async 'npm pack'(scratch: string) {
    return `${scratch}/${await execute('npm', ['pack', '--silent', '--pack-destination', scratch])}`;
  },

  // The files as they are now, committed or not.
  async 'a git URL'(scratch: string) {
    const repository = `${scratch}/repository`;
    for (const name of readdirSync('.').filter((name) => !['.git', 'node_modules'].includes(name))) {
      cpSync(name, `${repository}/${name}`, { recursive: true });
    }
    const git = (...args: string[]) =>
      inFolder(repository, 'git', '-c', 'user.name=lab', '-c', 'user.email=lab@', ...args);
    await git('init');
    await git('add', '.');
    await git('commit', '--message', 'Everything');
    return `git+file://${repository}`;
  },
};

for (const [source, provide] of Object.entries(SOURCES)) {
  onEmptyHosts(`installed from ${source}, init writes a repository and up builds its cluster`, async () => {
    const scratch = mkdtempSync(`${process.env.HOME}/installation-`);
    await inFolder(scratch, 'npm', 'install', '--global', '--offline', '--prefix', scratch, await provide(scratch));

    const [program, home] = [`${scratch}/bin/homelab-k8s`, `${scratch}/my-cluster`];
    mkdirSync(home);
    await inFolder(home, program, 'init', '--control-planes', addressOf('h1'));
    expect(readdirSync(`${home}/.github/workflows`)).toEqual(['backup.yml', 'deploy.yml', 'drift.yml', 'rebuild.yml']);

    await inFolder(home, program, 'up');
    expect(await on('h1', 'k3s kubectl get nodes')).toMatch(/h1 +Ready/);
  });
}
