// The answers that init gets from flags and variables, and their checks.
import { Option } from 'commander';
import { resolvePath } from '../../settings/file.ts';
import { inputsInVariables, type Input } from '../../settings/collect.ts';
import { backendProblems } from '../../settings/paths.ts';
import { inputKeys } from '../../settings/schema.ts';
import { uniqueBy } from '../../system/collections.ts';
import type { Problem } from '../../system/errors.ts';
import type { Arguments } from '../arguments.ts';
import { answerTo, DEFAULTS, distributionIn, type Answer, type Choices } from './templates.ts';

const ACTION_NAME = /^\w[\w.-]*\/[\w.-]+@\w[\w./-]*$/;

export const INIT_OPTIONS = [
  new Option('--action <owner/name@ref>', `For init: the action that the workflows use. Default: ${DEFAULTS.action}.`),
  new Option('--runner <label>', `For init: the label of the runner. Default: ${DEFAULTS.runner}.`),
];

/** github-token is left out, since the workflows pass GitHub's own token. */
const isForInit = (name: string): boolean => name in inputKeys && name !== 'github-token';

export function choicesIn({ invocation, options }: Arguments): Choices & { answers: readonly (Answer & Input)[] } {
  const { environment, inputs, folder } = invocation;
  const variables = inputsInVariables(environment);
  const flags = inputs.map((input) => {
    const file = input.label.endsWith('-file') ? options[new Option(input.label).attributeName()] : undefined;
    return { ...input, file: file && resolvePath(folder, file) };
  });
  const given = [...variables, ...flags].filter(({ name, text }) => isForInit(name) && text.trim() !== '');
  const answers = uniqueBy(given, ({ name }) => name);
  return { answers, action: options.action ?? DEFAULTS.action, runner: options.runner ?? DEFAULTS.runner };
}

const problem = (subject: string, wrong: unknown, message: string): Problem[] => (wrong ? [{ subject, message }] : []);

/** The problems that only init has. `validate` checks the settings themselves. */
export function initProblems({ invocation, kubeconfigPath }: Arguments, { action, runner }: Choices): Problem[] {
  return [
    ...invocation.problems,
    ...invocation.inputs.flatMap(({ name, label }) =>
      problem(label, name !== 'command' && !isForInit(name), 'is not for init'),
    ),
    ...problem('--kubeconfig-path', kubeconfigPath, 'is not for init'),
    ...problem('--action', !ACTION_NAME.test(action), `expected a name such as ${DEFAULTS.action}`),
    ...problem('--runner', !/^\w[\w.-]*$/.test(runner), 'expected one label of letters, digits, ".", "-" and "_"'),
  ];
}

/** `validate` reads no state, so it would accept a backend that no workflow can use. */
export function stateProblems(answers: readonly Answer[], checkout: string): Problem[] {
  const backend = answerTo('state-backend', answers);
  const { title, needsSecretsToConnect } = distributionIn(answers);
  const missing = needsSecretsToConnect ? [`is required on ${title}: the state holds the nodes' only credentials`] : [];
  const messages = backend === undefined ? missing : backendProblems(backend, checkout, [checkout]);
  return messages.map((message) => ({ subject: 'state-backend', message }));
}
