// Writes a starter repository into the current folder.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand } from '../../commands/run-command.ts';
import { EXIT, type Report } from '../../report/report.ts';
import { formatProblem } from '../../report/text.ts';
import { verdictOf } from '../../report/verdict.ts';
import type { Input } from '../../settings/gather.ts';
import { messageOf, Refusal, type Problem } from '../../system/errors.ts';
import { parseArguments, type Arguments } from '../arguments.ts';
import { terminalDisplay } from '../display.ts';
import { exampleWorkflow } from '../package.ts';
import { inTheWay, writeNewFiles } from './files.ts';
import { ask } from './questions.ts';
import { secretCommands, SETTINGS_FILE, settingsFile, workflowFrom, WORKFLOWS } from './starter.ts';
import { INIT_OPTIONS, objectionsTo, objectionsToState, wishesIn } from './wishes.ts';

type InitReport = Report & { readonly secretCommands?: readonly string[] };

const placeOf = (workflow: string): string => `.github/workflows/${workflow}`;

export function isInit(words: readonly string[]): boolean {
  return words.find((word) => !['--json', '--debug'].includes(word)) === 'init';
}

/** Resolves to the exit code. */
export async function init(words: readonly string[]): Promise<number> {
  const parsed = parseArguments(words, process.env, process.cwd(), INIT_OPTIONS);
  if (!parsed) return EXIT.done;
  const report = { ...(await start(parsed).catch(failure)), command: 'init' };

  const remarks = [
    ...report.findings.map((finding) => `${finding.severity}: ${formatProblem(finding)}`),
    ...report.errors.map((error) => `error: ${formatProblem(error)}`),
    ...(report.files ?? []).map(({ path }) => `wrote ${path}`),
    report.changed
      ? 'Set these secrets in a private repository, and push. Keep the passphrase elsewhere too: backups need it.'
      : verdictOf(report),
  ];
  process.stderr.write(`${remarks.join('\n')}\n`);
  const printed = parsed.json ? [JSON.stringify(report, null, 2)] : (report.secretCommands ?? []);
  process.stdout.write(printed.map((line) => `${line}\n`).join(''));
  return report.exitCode;
}

async function start(parsed: Arguments): Promise<InitReport> {
  const { folder } = parsed.invocation;
  const given = wishesIn(parsed);
  const problems = [...objectionsTo(parsed, given), ...inTheWay(folder, [SETTINGS_FILE, ...WORKFLOWS.map(placeOf)])];

  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !parsed.json && problems.length === 0;
  const mustAsk = !given.answers.some(({ name }) => name === 'control-planes');
  const asked = canAsk && mustAsk ? await ask(given.answers, folder, process.stdin, process.stderr) : [];
  const answers = [...given.answers, ...asked.map((answer) => ({ ...answer, label: answer.name }))];

  const report = await validate(parsed, devNull, answers, [...problems, ...objectionsToState(answers, folder)]);
  if (report.exitCode !== EXIT.done) return report;

  const wishes = { ...given, answers };
  const settings = settingsFile(wishes);
  await refuseSecretsIn(settings, parsed, answers);
  const files = [
    { path: SETTINGS_FILE, content: settings },
    ...WORKFLOWS.map((name) => ({ path: placeOf(name), content: workflowFrom(exampleWorkflow(name), wishes) })),
  ];
  writeNewFiles(folder, files);
  const written = files.map((file) => ({ node: 'repository', ...file }));
  return { ...report, changed: true, files: written, secretCommands: secretCommands(wishes) };
}

function validate(
  { invocation, debug }: Arguments,
  config: string,
  inputs: readonly Input[],
  problems: readonly Problem[] = [],
): Promise<Report> {
  const run = Object.entries({ command: 'validate', config }).map(([name, text]) => ({ name, text, label: name }));
  return runCommand({
    invocation: { inputs: [...run, ...inputs], problems, environment: {}, folder: invocation.folder },
    debug,
    signal: new AbortController().signal,
    onEvent: () => undefined,
    wantsKubeconfig: false,
    publish: () => Promise.resolve(),
  });
}

/** An input may hold a secret deep inside, such as in a node's k3s keys, which the file may not. */
async function refuseSecretsIn(settings: string, parsed: Arguments, answers: readonly Input[]): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), 'homelab-k8s-'));
  try {
    const draft = join(scratch, SETTINGS_FILE);
    writeFileSync(draft, settings);
    const { errors } = await validate(parsed, draft, answers);
    const problems = errors.map(({ subject, message }) => ({ subject: subject.replace(`${scratch}/`, ''), message }));
    if (problems.length > 0) throw new Refusal(problems);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function failure(error: unknown): InitReport {
  const refused = error instanceof Refusal;
  return {
    format: 1,
    command: 'init',
    exitCode: refused ? EXIT.refused : EXIT.failed,
    changed: false,
    ...{ nodes: [], addOns: [], backups: [], steps: [], findings: [], phases: [] },
    errors: refused ? error.problems : [{ subject: 'init', message: messageOf(error) }],
  };
}
