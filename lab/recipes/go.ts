import { readFile } from 'node:fs/promises';
import semver from 'semver';
import { provide } from '../cache/artifact.ts';
import { run } from '../programs.ts';
import { condaGo } from './conda.ts';

async function goOnPathSuits(module: string): Promise<boolean> {
  const needed = semver.coerce(/^go (\S+)$/m.exec(await readFile(`${module}/go.mod`, 'utf8'))?.[1]);
  const found = semver.coerce(await run(['go', 'version'], { cwd: '/' }).catch(() => ''));
  return needed !== null && found !== null && semver.gte(found, needed);
}

export async function go(module: string, args: string[], env: Record<string, string> = {}): Promise<string> {
  // With nice, the long Go builds do not slow the short builds that run beside them.
  const start = (program: string, more: Record<string, string>): Promise<string> =>
    run(['nice', program, ...args], { cwd: module, env: { ...env, ...more } });
  if (await goOnPathSuits(module)) return start('go', {});
  await provide(condaGo);
  // Where conda-forge lags by a patch release, Go fetches the toolchain that go.mod names.
  return start(`${condaGo.folder}/bin/go`, { GOROOT: '', GOTOOLCHAIN: 'auto' });
}

// Most of what is compiled never runs on the lab, so inlining it would cost more than it saves.
const compileQuickly = ['-gcflags=all=-l -dwarf=false', '-gcflags=std=-dwarf=false'];

export async function goBuild(module: string, args: string[]): Promise<void> {
  await go(module, ['build', '-buildvcs=false', '-trimpath', ...compileQuickly, ...args], {
    GOGC: '400',
    CGO_ENABLED: '0',
  });
}
