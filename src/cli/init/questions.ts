import { createInterface } from 'node:readline';
import { check } from '../../settings/issues.ts';
import { inputKeys } from '../../settings/schema.ts';
import { refuse } from '../../system/errors.ts';
import { printable } from '../../system/progress.ts';
import type { Answer } from './starter.ts';

const QUESTIONS = {
  'cluster-name': "The cluster's name [homelab]",
  'control-planes': 'The control planes, such as 192.0.2.11, 192.0.2.12, 192.0.2.13',
  workers: 'The workers [none]',
  'api-vip': "A free address on the control planes' subnet, for the API [none]",
  'ssh-user': 'The user on every node [ubuntu]',
  longhorn: 'Install Longhorn, for replicated storage? [no]',
  nfs: 'An NFS share, as host:/path [none]',
  'load-balancer-pool': 'Free addresses for LoadBalancer Services, such as 192.0.2.50-192.0.2.99 [none]',
  'letsencrypt-email': "An email address for Let's Encrypt [none]",
} satisfies Partial<Record<keyof typeof inputKeys, string>>;

/** Asks for what is not `known`, each until its answer is valid. It never asks for a secret. */
export async function ask(
  known: readonly Answer[],
  input: NodeJS.ReadableStream,
  output: NodeJS.WritableStream,
): Promise<Answer[]> {
  const terminal = createInterface({ input, output });
  const lines = terminal[Symbol.asyncIterator]();
  // Lines that were read ahead outlast the input, but a prompt then throws.
  let isOpen = true;
  terminal.once('close', () => (isOpen = false));

  const answerTo = async (name: keyof typeof QUESTIONS): Promise<string> => {
    for (;;) {
      terminal.setPrompt(`${QUESTIONS[name]}: `);
      if (isOpen) terminal.prompt();
      else output.write(terminal.getPrompt());
      const line = await lines.next();
      if (line.done) refuse(name, 'was not answered');
      const text = spelledOut(name, line.value.trim());
      const { issues } = check<unknown>(inputKeys[name], text || undefined, [name]);
      if (issues.length === 0) return text;
      for (const { message } of issues) output.write(`  ${printable(message)}\n`);
    }
  };

  try {
    const answers: Answer[] = [];
    for (const name of Object.keys(QUESTIONS) as (keyof typeof QUESTIONS)[]) {
      if (!known.some((answer) => answer.name === name)) answers.push({ name, text: await answerTo(name) });
    }
    return answers.filter(({ text }) => text !== '');
  } finally {
    terminal.close();
  }
}

/** "none" is what the question offers, and would otherwise pass for a host's name. */
function spelledOut(name: keyof typeof QUESTIONS, text: string): string {
  if (name === 'longhorn') return text.replace(/^y$/i, 'yes').replace(/^no?$/i, '');
  return text.replace(/^none$/i, '');
}
