// The JSON files hold what commit 847a5b4 made of the settings beside them: the SHA-256 of each file that it rendered
// for a node, and the add-on inventory that it left in the cluster. Never edit them.
import { readFileSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { main } from '../../src/cli/main.ts';
import { idOf } from '../../src/cluster/api/objects.ts';
import { planPlatform } from '../../src/cluster/platform/plan.ts';
import { NO_PLATFORM, type PlatformSurvey } from '../../src/cluster/platform/survey.ts';
import { derive } from '../../src/settings/derive.ts';
import { sha256 } from '../../src/system/text.ts';
import { printedBy } from '../support/printed.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';
import { settingsOf } from '../support/settings.ts';

const variables = { TOKEN: 'the-token' };
const read = (name: string) => readFileSync(new URL(name, import.meta.url), 'utf8');

test.each(['k3s', 'talos'])("on %s, every node keeps the first release's files, so none restarts", async (name) => {
  setVariables(variables);
  const cwd = jest.spyOn(process, 'cwd').mockReturnValue(scratchFolder({ 'cluster.yaml': read(`${name}.yaml`) }));
  const { stdout } = await printedBy(() => main(['render', '--json'])).finally(() => cwd.mockRestore());
  const { nodes, files } = JSON.parse(stdout) as Record<string, Record<string, string>[]>;
  const digests = files
    .filter(({ node }) => nodes.some((other) => other.name === node))
    .map(({ node, path, content }) => [`${node} ${path}`, sha256(content)]);
  expect(Object.fromEntries(digests)).toEqual(JSON.parse(read(`${name}.json`)).files);
});

function planFor(name: string, file = read(`${name}.yaml`)) {
  const { inventory } = JSON.parse(read(`${name}.json`)) as PlatformSurvey;
  const releases = new Map(
    inventory
      .flatMap(({ entries }) => entries)
      .flatMap(({ reference, revision }) =>
        revision ? [[idOf(reference), { ...reference, revision, status: 'deployed' }] as const] : [],
      ),
  );
  const { platform } = derive(settingsOf({ file, variables }));
  const { refusals, removals, addOns } = planPlatform(platform, { ...NO_PLATFORM, inventory, releases });
  return {
    refusals: refusals.map(({ message }) => message),
    steps: [
      ...removals.map((removal) => `remove ${removal.name}`),
      ...addOns.flatMap(({ step }) => (step ? `${step.verb} ${step.subject}` : [])),
    ],
  };
}

test('on Talos, up updates only the add-on whose values have been corrected since', () => {
  expect(planFor('talos')).toEqual({ refusals: [], steps: ['update cilium'] });
});

test('the local-path chart, which was installed despite disable: [local-storage], goes only with consent', () => {
  expect(planFor('k3s').refusals.at(-1)).toBe('to go ahead, give confirm: local-path');
});

test('on k3s, without that entry, up keeps the chart and updates only the add-ons that have been corrected since', () => {
  const file = read('k3s.yaml').replace(', local-storage]', ']');
  expect(planFor('k3s', file)).toEqual({ refusals: [], steps: ['update ingress', 'update flux'] });
});
