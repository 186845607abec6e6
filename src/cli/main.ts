import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { jumpHostSetting } from '../commands/clients.ts';
import { runCommand } from '../commands/run-command.ts';
import { logTo } from '../report/log.ts';
import { EXIT } from '../report/report.ts';
import { formatFiles, formatOutcome, formatTables } from '../report/text.ts';
import { notice } from '../system/errors.ts';
import { writePrivateFile } from '../system/files.ts';
import { cancellableBySignals } from '../system/signals.ts';
import { parseArguments } from './arguments.ts';
import { init, isInit } from './init/init.ts';
import { readPackageFile } from './package-files.ts';
import { openShell, prepareShell, type ShellSetup } from './shell.ts';
import { lines, messagesOf, terminalDisplay } from './terminal.ts';

/** Resolves to the exit code. */
export async function main(words: readonly string[]): Promise<number> {
  if (isInit(words)) return init(words);
  // Beside a command, --version is probably a mistake for --k3s-version, and is refused.
  if (words.join(' ') === '--version') {
    const { version } = JSON.parse(readPackageFile('package.json')) as { version: string };
    process.stdout.write(`${version}\n`);
    return EXIT.done;
  }
  const parsed = parseArguments(words, process.env, process.cwd());
  if (!parsed) return EXIT.done;
  const { invocation, json, debug, kubeconfigPath } = parsed;

  let kubeconfig = '';
  let shell: ShellSetup | undefined;
  const report = await cancellableBySignals((signal) =>
    runCommand({
      signal,
      invocation,
      debug,
      onEvent: logTo(terminalDisplay(process.stderr, process.env)),
      wantsKubeconfig: kubeconfigPath !== undefined,
      async publish(result, configuration) {
        const { request, emit } = configuration;
        if (request.command === 'shell') shell = await prepareShell(result, configuration);
        if (!result.live) return;
        const { access } = result.live;
        const jump = jumpHostSetting(result.live, configuration);
        if (kubeconfigPath) await writePrivateFile(kubeconfigPath, `${formatKubeconfig(access)}\n`);
        else kubeconfig = `${formatKubeconfig(access)}\n`;
        const advice = `the kubeconfig names ${access.endpoint}; kubectl needs its own way there.`;
        if (jump && !shell) emit({ type: 'findings', findings: [notice(jump, advice)] });
      },
    }),
  );

  if (json) process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
  else if (report.command === 'kubeconfig') process.stdout.write(kubeconfig);
  else if (report.files) process.stdout.write(formatFiles(report.files));
  else if (!shell) process.stdout.write(lines(formatTables(report)));
  process.stderr.write(lines(['', ...messagesOf(report), formatOutcome(report)]));
  return shell ? openShell(shell) : report.exitCode;
}
