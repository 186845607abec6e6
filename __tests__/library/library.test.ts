// The library in dist/, imported by a program of the user's.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { listen } from '../support/loopback.ts';
import { scratchFolder, type Files } from '../support/scratch.ts';

const execute = promisify(execFile);

/** A project that has this package, and no other, in node_modules. */
function projectWith(files: Files) {
  const folder = scratchFolder({ 'package.json': '{"type": "module"}', ...files });
  for (const name of ['package.json', 'dist']) {
    cpSync(name, join(folder, 'node_modules/homelab-k8s', name), { recursive: true });
  }
  return folder;
}

function start(program: string, files: Files = {}) {
  const cwd = projectWith({
    'program.js': `import * as k8s from 'homelab-k8s';\nconst print = (value) => console.log(JSON.stringify(value));\n${program}`,
    ...files,
  });
  return execute(process.execPath, ['program.js'], { cwd, env: { HOME: cwd } });
}

const printedBy = async (program: string, files?: Files) => JSON.parse((await start(program, files)).stdout);

test('settings override the variables and the file, and may hold references', async () => {
  const { report } = await printedBy(
    `print(await k8s.validate({
      settings: { 'cluster-name': 'object', workers: [{ name: 'w1', address: { env: 'WORKER' } }], longhorn: undefined },
      env: { HOMELAB_K8S_CLUSTER_NAME: 'variable', WORKER: '192.0.2.21' },
      cwd: 'attic',
    }))`,
    { 'attic/cluster.yaml': 'cluster-name: file\ncontrol-planes: cp1=192.0.2.11\nlonghorn: true' },
  );
  expect(report).toMatchObject({
    command: 'validate',
    cluster: 'object',
    nodes: [{ name: 'cp1' }, { name: 'w1', address: '192.0.2.21' }],
    addOns: expect.arrayContaining([expect.objectContaining({ name: 'longhorn' })]),
  });
});

test('a refusal rejects with the report, and leaves the exit code and the signal handlers alone', async () => {
  const { error, report, events, handlers } = await printedBy(`
    const [events, handlers] = [[], []];
    process.on('newListener', (name) => handlers.push(name));
    const settings = { 'control-planes': 'hunter2!', 'state-passphrase': 'hunter2!', wokers: [] };
    const error = await k8s.up({ settings, onEvent: (event) => events.push(event) }).catch((error) => error);
    print({ error: error instanceof k8s.CommandError && error.message, report: error.result.report, events, handlers });
  `);
  expect(error).toMatch(/settings.wokers: unknown key; did you mean workers\?\nsettings.control-planes.*"\[secret\]"/);
  expect(report).toMatchObject({ exitCode: 3, changed: false });
  expect(events).toContainEqual({ type: 'errors', errors: report.errors });
  expect(JSON.stringify([report, events])).not.toContain('hunter2');
  expect(handlers).toEqual([]);
});

test('printing a CommandError does not print the credentials', async () => {
  const { stdout } = await start(`
    console.log(new k8s.CommandError({ report: { errors: [{ subject: 'w1', message: 'no answer' }] }, kubeconfig: 'hunter2' }));
  `);
  expect(stdout).toContain('w1: no answer');
  expect(stdout).not.toContain('hunter2');
});

test('an option that cannot be sent rejects, and starts no command', async () => {
  const { name, started } = await printedBy(`
    const started = [];
    (await import('node:diagnostics_channel')).subscribe('child_process', () => started.push('a worker'));
    const { name } = await k8s.preview({ settings: Promise.resolve({}) }).catch((error) => error);
    print({ name, started });
  `);
  expect({ name, started }).toEqual({ name: 'DataCloneError', started: [] });
});

test('skipAddOns leaves the add-ons out', async () => {
  const { report } = await printedBy(
    `print(await k8s.validate({ settings: { 'control-planes': '192.0.2.11', longhorn: true }, skipAddOns: true }))`,
  );
  expect(report).toMatchObject({ exitCode: 0, addOns: [] });
});

/** Starts a preview that waits for its first download, from a mirror that never answers. */
async function startStalled(options: string) {
  const mirror = createServer((socket) => socket.on('error', () => undefined).resume());
  const place = `127.0.0.1:${(await listen(mirror)).port}`;
  const connected = once(mirror, 'connection');
  const running = start(`
    const controller = new AbortController();
    process.once('SIGUSR2', () => controller.abort());
    const settings = { 'control-planes': '${place}', mirror: 'http://${place}', 'state-passphrase': 'open sesame' };
    print(await k8s.up({ settings, ${options} }).catch((error) => error.message));
  `);
  return { running, connected };
}

test('the signal cancels a command that is running', async () => {
  const { running, connected } = await startStalled('signal: controller.signal');
  await connected;
  running.child.kill('SIGUSR2');
  expect(JSON.parse((await running).stdout)).toBe('up: cancelled by the caller');
});

test('a listener that throws cancels the command, which rejects with that error', async () => {
  const { running } = await startStalled("onEvent() { throw new Error('from the listener'); }");
  expect(JSON.parse((await running).stdout)).toBe('from the listener');
});

test("the worker ends when the caller's process is killed", async () => {
  const { running, connected } = await startStalled('');
  await connected;
  running.child.kill('SIGKILL');
  // The worker shares the program's standard error, so this settles only once the worker has ended too.
  await expect(running).rejects.toMatchObject({ signal: 'SIGKILL', stderr: '' });
});

/** Resolves to the compiler's errors. */
async function compile(cwd: string, ...flags: string[]) {
  const words = [resolve('node_modules/typescript/bin/tsc'), '--strict', '--noEmit', ...flags, 'program.ts'];
  return execute(process.execPath, words, { cwd }).then(
    ({ stdout }) => stdout,
    (error) => `${error.message}${error.stdout}`,
  );
}

test('the declarations compile under strict with no other package, and reject wrong settings', async () => {
  const cwd = projectWith({
    'program.ts': `
      import { CommandError, rebuild, up, type Event, type Report, type Settings } from 'homelab-k8s';
      const settings: Settings = { 'control-planes': ['192.0.2.11', { address: '192.0.2.12', port: 22 }], longhorn: { replicas: 2 } };
      const onEvent = (event: Event): unknown => event.type === 'step' && event.step.verb.length;
      export const report: Report = (await up({ settings, onEvent, signal: AbortSignal.timeout(1) })).report;
      export const exitCodeOf = (error: CommandError): 0 | 1 | 2 | 3 => error.result.report.exitCode;
      // @ts-expect-error A misspelt key.
      await up({ settings: { wokers: [] } });
      // @ts-expect-error A wrong value.
      await up({ settings: { cni: 'calico' } });
      // @ts-expect-error The nodes are missing.
      await rebuild({ settings });
    `,
  });
  expect(await compile(cwd, '--module', 'nodenext', '--skipDefaultLibCheck')).toBe('');
});

test('examples/pulumi compiles and loads as CommonJS, which is the default of Pulumi', async () => {
  const vm = `
    declare const addresses: import('@pulumi/pulumi').Output<string[]>;
    new Cluster('vms', { settings: { 'control-planes': addresses, workers: [{ address: addresses[0] }] } });
    // @ts-expect-error A misspelt key.
    new Cluster('wrong', { settings: { wokers: addresses } });
  `;
  const cwd = projectWith({
    'package.json': '{}',
    'program.ts': readFileSync('examples/pulumi/index.ts', 'utf8') + vm,
  });
  symlinkSync(resolve('node_modules/@pulumi'), join(cwd, 'node_modules/@pulumi'));
  expect(await compile(cwd, '--module', 'commonjs', '--target', 'es2020', '--skipLibCheck')).toBe('');
  const { stdout } = await execute(process.execPath, ['-p', "Object.keys(require('homelab-k8s/pulumi')).join()"], {
    cwd,
  });
  expect(stdout).toBe('Cluster,Platform\n');
}, 120_000);
