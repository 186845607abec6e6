// Generates the three action.yml files, and the settings among the inputs of the reusable workflows.
import { stringify } from 'yaml';
import { CALLERS_INPUTS } from '../src/action/called.ts';
import { OUTPUTS } from '../src/action/outputs.ts';
import { inputKeys, inputs, isSecretInput } from '../src/settings/schema.ts';
import { describe } from './json-schema.ts';
import { sentenceFor } from './reference.ts';

const HEADER = '# Written by `npm run generate`. No input has a `default`, since that would override cluster.yaml.';
const INPUTS = Object.entries(describe(inputs)).map(([name, node]): Described => [name, sentenceFor(node)]);

type Described = [name: string, description: string];

const described = (entries: Described[]): object =>
  Object.fromEntries(entries.map(([name, description]) => [name, { description }]));

const actionFile = (action: object): string => `${HEADER}\n${stringify(action, { lineWidth: 0 })}`;

export function rootAction(): string {
  return actionFile({
    name: 'homelab-k8s',
    description: 'Builds a highly available Kubernetes cluster from one workflow step, and keeps it that way',
    branding: { icon: 'server', color: 'blue' },
    inputs: described(INPUTS),
    outputs: described(Object.entries(OUTPUTS)),
    runs: { using: 'node24', main: 'dist/action.js', post: 'dist/post.js' },
  });
}

/** `$/PATH` is this repository at the running commit, under whatever name. It cannot name the action at the root. */
export function calledAction(): string {
  return actionFile({
    name: 'homelab-k8s, for its own workflows',
    description: 'The action as the reusable workflows and connect call it. Not for use from elsewhere',
    inputs: described([...INPUTS, ...Object.entries(CALLERS_INPUTS)]),
    outputs: described(Object.entries(OUTPUTS)),
    runs: { using: 'node24', main: '../../../dist/called.js', post: '../../../dist/post.js' },
  });
}

/** `connect` nests the action, because a composite's own steps get neither Node, the cache nor a post step. */
export function connectAction(): string {
  const unused = ['github-token', 'fail-on-drift'];
  const settings = INPUTS.filter(([name]) => name === 'config' || (name in inputKeys && !unused.includes(name)));
  const taken: Described[] = [...settings, ['variables', CALLERS_INPUTS.variables]];
  const passed = Object.fromEntries(taken.map(([name]) => [name, `\${{ inputs.${name} }}`]));
  const aboutTheRun = ['changed', 'drift', 'repairable', 'report-path'];
  const outputs = Object.entries(OUTPUTS)
    .filter(([name]) => !aboutTheRun.includes(name))
    .map(([name, description]) => [name, { description, value: `\${{ steps.cluster.outputs.${name} }}` }] as const);
  return actionFile({
    name: 'homelab-k8s connect',
    description: 'Gives a job kubectl, Helm and fresh credentials for a cluster that exists',
    inputs: described(taken),
    outputs: Object.fromEntries(outputs),
    runs: {
      using: 'composite',
      steps: [{ id: 'cluster', uses: '$/.github/actions/run', with: { command: 'kubeconfig', ...passed } }],
    },
  });
}

/** Each input is a string: GitHub makes a boolean that was left out false, and false removes an add-on. */
export function withSettings(workflow: string): string {
  const names = Object.keys(inputKeys).filter((name) => !isSecretInput(name));
  return workflow.replace(/^( +)(# generated: .*\n)[^]*?(?= +# end\n)/m, (_whole, indent: string, begin: string) =>
    [begin, ...names.map((name) => `${name}: { type: string }\n`)].map((line) => indent + line).join(''),
  );
}
