// Writes a starter repository into the current folder.
import { devNull } from 'node:os';
import { runCommand } from '../../commands/run-command.ts';
import { EXIT, reportFrom, type Report } from '../../report/report.ts';
import { formatOutcome } from '../../report/text.ts';
import { messageOf, Refusal } from '../../system/errors.ts';
import { parseArguments, type Arguments } from '../arguments.ts';
import { readPackageFile } from '../package-files.ts';
import { lines, messagesOf } from '../terminal.ts';
import { choicesIn, INIT_OPTIONS, initProblems, stateProblems } from './answers.ts';
import { existingPaths, writeNewFiles } from './files.ts';
import { ask } from './questions.ts';
import { secretCommands, SETTINGS_FILE, settingsFile, workflowFrom, WORKFLOWS } from './templates.ts';

type InitReport = Report & { readonly secretCommands?: readonly string[] };

const exampleWorkflow = (name: string): string => readPackageFile(`examples/workflows/${name}`);
const workflowPath = (workflow: string): string => `.github/workflows/${workflow}`;

export function isInit(words: readonly string[]): boolean {
  return words.find((word) => !['--json', '--debug'].includes(word)) === 'init';
}

/** Resolves to the exit code. */
export async function init(words: readonly string[]): Promise<number> {
  const parsed = parseArguments(words, process.env, process.cwd(), INIT_OPTIONS);
  if (!parsed) return EXIT.done;
  const report = { ...(await writeRepository(parsed).catch(failure)), command: 'init' };

  const messages = [
    ...messagesOf(report),
    ...(report.files ?? []).map(({ path }) => `wrote ${path}`),
    report.changed
      ? 'Set these secrets in a private repository, and push. Keep the passphrase elsewhere too: backups need it.'
      : formatOutcome(report),
  ];
  process.stderr.write(lines(messages));
  process.stdout.write(lines(parsed.json ? [JSON.stringify(report, null, 2)] : (report.secretCommands ?? [])));
  return report.exitCode;
}

async function writeRepository(parsed: Arguments): Promise<InitReport> {
  const { folder } = parsed.invocation;
  const given = choicesIn(parsed);
  const paths = [SETTINGS_FILE, ...WORKFLOWS.map(workflowPath)];
  const problems = [...initProblems(parsed, given), ...existingPaths(folder, paths)];

  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !parsed.json && problems.length === 0;
  const mustAsk = !given.answers.some(({ name }) => name === 'control-planes');
  const asked = canAsk && mustAsk ? await ask(given.answers, folder, process.stdin, process.stderr) : [];
  const answers = [...given.answers, ...asked.map((answer) => ({ ...answer, label: answer.name }))];
  problems.push(...stateProblems(answers, folder));

  const command = { name: 'command', label: 'command', text: 'validate' };
  const emptyFile = { name: 'config', label: 'config', text: devNull };
  const invocation = { inputs: [command, emptyFile, ...answers], problems, environment: {}, folder };
  const report = await runCommand({ invocation, debug: parsed.debug });
  if (report.exitCode !== EXIT.done) return report;

  const choices = { ...given, answers };
  const files = [
    { path: SETTINGS_FILE, content: settingsFile(choices) },
    ...WORKFLOWS.map((name) => ({ path: workflowPath(name), content: workflowFrom(exampleWorkflow(name), choices) })),
  ];
  writeNewFiles(folder, files);
  const written = files.map((file) => ({ node: 'repository', ...file }));
  return { ...report, changed: true, files: written, secretCommands: secretCommands(choices) };
}

function failure(error: unknown): InitReport {
  const wasRefused = error instanceof Refusal;
  const errors = wasRefused ? error.problems : [{ subject: 'init', message: messageOf(error) }];
  return reportFrom([{ type: 'errors', errors }], { command: 'init', wasRefused, failsOnDrift: false });
}
