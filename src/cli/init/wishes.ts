// What init was told by flags and variables.
import { Option } from 'commander';
import { resolvePath } from '../../settings/file.ts';
import type { Input } from '../../settings/gather.ts';
import { objectionsToBackend } from '../../settings/lasting-places.ts';
import { inputKeys, runInputs, variableOf } from '../../settings/schema.ts';
import type { Problem } from '../../system/errors.ts';
import type { Arguments } from '../arguments.ts';
import { answerTo, isTalos, USUAL, type Answer, type Wishes } from './starter.ts';

export const INIT_OPTIONS = [
  new Option('--action <owner/name@ref>', `For init: the action that the workflows use. Default: ${USUAL.action}.`),
  new Option('--runner <label>', `For init: the label of the runner. Default: ${USUAL.runner}.`),
];

/** The workflows bring GitHub's own token. */
const isTaken = (name: string): boolean => name in inputKeys && name !== 'github-token';

export function wishesIn({ invocation, options }: Arguments): Wishes & { answers: readonly (Answer & Input)[] } {
  const { environment, inputs, folder } = invocation;
  const variables = Object.keys(inputKeys).map((name) => {
    const label = variableOf(name);
    return { name, label, text: environment[label] ?? '' };
  });
  const flags = inputs.map((input) => {
    const file = input.label.endsWith('-file') ? options[new Option(input.label).attributeName()] : undefined;
    return { ...input, file: file && resolvePath(folder, file) };
  });
  const given = [...variables, ...flags].filter(({ name, text }) => isTaken(name) && text.trim() !== '');
  const answers = [...new Map(given.map((answer) => [answer.name, answer])).values()];
  return { answers, action: options.action ?? USUAL.action, runner: options.runner ?? USUAL.runner };
}

const problem = (subject: string, wrong: unknown, message: string): Problem[] => (wrong ? [{ subject, message }] : []);

/** What is wrong for init alone. The settings themselves are left to `validate`. */
export function objectionsTo({ invocation, kubeconfigPath }: Arguments, { action, runner }: Wishes): Problem[] {
  return [
    ...invocation.problems,
    ...invocation.inputs.flatMap(({ name, label }) =>
      problem(label, name !== 'command' && (name in runInputs || !isTaken(name)), 'is not for init'),
    ),
    ...problem('--kubeconfig-path', kubeconfigPath, 'is not for init'),
    ...problem('--action', !/^\w[\w.-]*\/[\w.-]+@\w[\w./-]*$/.test(action), `expected a name such as ${USUAL.action}`),
    ...problem('--runner', !/^\w[\w.-]*$/.test(runner), 'expected one label of letters, digits, ".", "-" and "_"'),
  ];
}

/** `validate` reads no state, so it would pass a place that no workflow can use. */
export function objectionsToState(answers: readonly Answer[], checkout: string): Problem[] {
  const backend = answerTo('state-backend', answers);
  return backend === undefined
    ? problem('state-backend', isTalos(answers), 'is required on Talos: the state holds the only way into the nodes')
    : objectionsToBackend(backend, checkout, [checkout]).map((message) => ({ subject: 'state-backend', message }));
}
