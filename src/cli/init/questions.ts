import { createInterface } from 'node:readline';
import { distributions } from '../../settings/definitions.ts';
import { check } from '../../settings/issues.ts';
import { inputKeys } from '../../settings/schema.ts';
import { refuse } from '../../system/errors.ts';
import { printable } from '../../system/progress.ts';
import { orList } from '../../system/text.ts';
import { distributionIn, type Answer } from './templates.ts';
import { stateProblems } from './answers.ts';

const QUESTIONS = {
  'cluster-name': "The cluster's name [homelab]",
  distribution: `The distribution, ${orList(distributions.map(({ name }) => name))} [${distributions[0].name}]`,
  'control-planes': 'The control planes, such as 192.0.2.11, 192.0.2.12, 192.0.2.13',
  workers: 'The workers [none]',
  'api-vip': "A free address on the control planes' subnet, for the API [none]",
  'ssh-user': 'The user on every node [ubuntu]',
  'state-backend': "Where to keep the state, as a Pulumi backend's URL or a folder that outlives the runner's disk",
  longhorn: 'Install Longhorn, for replicated storage? [no]',
  nfs: 'An NFS share, as host:/path [none]',
  'load-balancer-pool': 'Free addresses for LoadBalancer Services, such as 192.0.2.50-192.0.2.99 [none]',
  'letsencrypt-email': "An email address for Let's Encrypt [none]",
} satisfies Partial<Record<keyof typeof inputKeys, string>>;

type Question = keyof typeof QUESTIONS;

/** Asks each question that `known` does not answer, until the answer is valid. It never asks for a secret. */
export async function ask(
  known: readonly Answer[],
  checkout: string,
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
): Promise<Answer[]> {
  const terminal = createInterface({ input, output });
  const lines = terminal[Symbol.asyncIterator]();
  // Buffered lines can still be read after the input has closed, but `prompt` then throws.
  let isOpen = true;
  terminal.once('close', () => (isOpen = false));

  const askFor = async (name: Question, earlier: readonly Answer[]): Promise<string> => {
    for (;;) {
      terminal.setPrompt(`${QUESTIONS[name]}: `);
      if (isOpen) terminal.prompt();
      else output.write(terminal.getPrompt());
      const line = await lines.next();
      if (line.done) refuse(name, 'was not answered');
      const text = normalised(name, line.value.trim());
      const { issues } = check<unknown>(inputKeys[name], text || undefined, [name]);
      const problems = name === 'state-backend' ? stateProblems([...earlier, { name, text }], checkout) : [];
      if (issues.length + problems.length === 0) return text;
      for (const { message } of [...issues, ...problems]) output.write(`  ${printable(message)}\n`);
    }
  };

  try {
    const answers: Answer[] = [];
    for (const name of Object.keys(QUESTIONS) as Question[]) {
      const earlier = [...known, ...answers];
      if (shouldAsk(name, earlier)) answers.push({ name, text: await askFor(name, earlier) });
    }
    return answers.filter(({ text }) => text !== '');
  } finally {
    terminal.close();
  }
}

function shouldAsk(name: Question, earlier: readonly Answer[]): boolean {
  if (earlier.some((answer) => answer.name === name)) return false;
  const { usesSsh, needsSecretsToConnect } = distributionIn(earlier);
  return name === 'ssh-user' ? usesSsh : name !== 'state-backend' || needsSecretsToConnect;
}

/** The questions offer "none" as the default, which would otherwise be taken for a host name. */
function normalised(name: Question, text: string): string {
  if (name === 'longhorn') return text.replace(/^y$/i, 'yes').replace(/^no?$/i, '');
  return name === 'distribution' ? text : text.replace(/^none$/i, '');
}
