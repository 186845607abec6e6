// Installs this package as a user does: outside the checkout, and with no registry to turn to.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { execute } from './lab.ts';

export const inFolder = (folder: string, ...command: string[]) => execute('env', ['--chdir', folder, ...command]);

/** Each makes something in `folder` for npm to install, and resolves to its name. */
export const SOURCES = {
  async 'npm pack'(folder: string) {
    return `${folder}/${await execute('npm', ['pack', '--silent', '--pack-destination', folder])}`;
  },

  // The files as they are now, committed or not.
  async 'a git URL'(folder: string) {
    for (const name of readdirSync('.').filter((name) => !['.git', 'node_modules'].includes(name))) {
      cpSync(name, `${folder}/${name}`, { recursive: true });
    }
    const git = (...args: string[]) => inFolder(folder, 'git', '-c', 'user.name=lab', '-c', 'user.email=lab@', ...args);
    await git('init');
    await git('add', '.');
    await git('commit', '--message', 'Everything');
    return `git+file://${folder}`;
  },
};

/** Resolves to a project that has the package as a dependency, and to the command of a global installation. */
export async function install(source: keyof typeof SOURCES, { global = false } = {}) {
  const scratch = mkdtempSync(`${process.env.HOME}/installation-`);
  const [origin, project] = [`${scratch}/origin`, `${scratch}/project`];
  for (const folder of [origin, project]) mkdirSync(folder);
  writeFileSync(`${project}/package.json`, '{"type": "module"}');

  const npmInstall = ['npm', 'install', '--offline', '--cache', `${scratch}/cache`, await SOURCES[source](origin)];
  await inFolder(project, ...npmInstall);
  if (global) await inFolder(scratch, ...npmInstall, '--global', '--prefix', scratch);
  for (const folder of [origin, `${scratch}/cache`]) rmSync(folder, { recursive: true });
  return { project, command: `${scratch}/bin/homelab-k8s` };
}
