import { formatKubeconfig } from '../cluster/kubeconfig.ts';
import { jumpBefore } from '../commands/clients.ts';
import { runCommand } from '../commands/run-command.ts';
import { logTo } from '../report/log.ts';
import { EXIT, type Report } from '../report/report.ts';
import { formatFiles, formatFinding, formatProblem, formatTables } from '../report/text.ts';
import { verdictOf } from '../report/verdict.ts';
import { notice } from '../system/errors.ts';
import { writePrivateFile } from '../system/files.ts';
import { cancellableBySignals } from '../system/signals.ts';
import { parseArguments } from './arguments.ts';
import { terminalDisplay } from './display.ts';
import { init, isInit } from './init/init.ts';
import { ownVersion } from './package.ts';
import { prepareShell, type ShellSetup } from './shell-setup.ts';
import { openShell } from './shell.ts';

/** Resolves to the exit code. */
export async function main(words: readonly string[]): Promise<number> {
  if (isInit(words)) return init(words);
  // Only on its own: beside a command it is a slip for --k3s-version, which must not pass for a run.
  if (words.join(' ') === '--version') {
    process.stdout.write(`${ownVersion()}\n`);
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
        const jump = jumpBefore(result.live, configuration);
        if (kubeconfigPath) await writePrivateFile(kubeconfigPath, `${formatKubeconfig(access)}\n`);
        else kubeconfig = `${formatKubeconfig(access)}\n`;
        if (jump && !shell) {
          emit({
            type: 'findings',
            findings: [notice(jump, `the kubeconfig names ${access.endpoint}; kubectl needs its own way there.`)],
          });
        }
      },
    }),
  );

  if (json) process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
  else if (report.command === 'kubeconfig') process.stdout.write(kubeconfig);
  else if (report.files) process.stdout.write(formatFiles(report.files));
  else if (!shell) process.stdout.write(lines(formatTables(report)));
  process.stderr.write(lines(closingLines(report)));
  return shell ? openShell(shell) : report.exitCode;
}

function closingLines(report: Report): string[] {
  return [
    '',
    ...report.findings.map((finding) => `${finding.repair ? 'drift' : finding.severity}: ${formatFinding(finding)}`),
    ...report.errors.map((error) => `error: ${formatProblem(error)}`),
    verdictOf(report),
  ];
}

function lines(texts: readonly string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}
