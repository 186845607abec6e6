import { expect, test } from '@jest/globals';
import { NO_NAMES } from '../../src/cluster/confirm.ts';
import type { InfrastructureSurvey, InfrastructureChange } from '../../src/cluster/machines/infrastructure.ts';
import { withConsent } from '../../src/cluster/plan/consent.ts';
import { withInfrastructure } from '../../src/cluster/plan/infrastructure.ts';
import { planOf, step, type Stage } from '../../src/cluster/plan/step.ts';
import { planTeardown } from '../../src/cluster/plan/teardown.ts';
import type { Survey } from '../../src/cluster/survey.ts';
import { derive } from '../../src/settings/derive.ts';
import { settingsOf } from '../support/settings.ts';
import { written } from './fixtures.ts';

const change = (verb: InfrastructureChange['verb'], subject: string, layer: number): InfrastructureChange => ({
  verb,
  subject,
  layer,
  reasons: ['due'],
});
const ADMIN = { ...change('release', 'admin-host', 4), loses: ['the admin host'] };
const RELEASES = [change('release', 'ports', 2), ADMIN, change('release', 'network', 1)];
const NETWORK: InfrastructureChange = { ...change('provide', 'network', 1), blocksAccess: true };
const CHANGES = [change('provide', 'ports', 2), ADMIN, NETWORK];
const JOIN = planOf({ stages: [[step({ name: 'cp' }, 'join', 'it is new')]] });
const REFUSED = planOf({ refusals: [{ subject: 'cp', message: 'does not answer' }] });
const describeStages = (stages: readonly Stage[]) =>
  stages.map((stage) => stage.map((one) => `${one.verb} ${one.subject}`).join());
const specOf = () => derive(settingsOf(written())).spec;

function surveyOf(changes: InfrastructureChange[], absence?: string, refusals = planOf({}).refusals): Survey {
  const machine = { key: 'cp', title: 'the server', owned: true, state: 'on', differences: [] };
  const node = { name: 'cp', spec: specOf().nodes[0], machine, absence: absence && { kind: absence, cause: '' } };
  const infrastructure: InfrastructureSurvey = { changes, refusals };
  return { nodes: [node], unlistedNodes: [], infrastructure } as unknown as Survey;
}

test('the network comes before the nodes, and the admin host goes after them, only if confirm names it', () => {
  const plan = withInfrastructure(JOIN, surveyOf(CHANGES));
  const { stages } = withConsent(plan, { confirm: ['admin-host'], names: NO_NAMES });
  expect(describeStages(stages)).toEqual(['provide network', 'provide ports', 'join cp', 'release admin-host']);
  expect(withConsent(plan, { confirm: ['lab'], names: NO_NAMES }).stages).toEqual([]);
});

test('nothing is released while the rest of the plan is unknown', () => {
  const { stages, foreseen } = withInfrastructure({ ...JOIN, provisional: true }, surveyOf([ADMIN]));
  expect([describeStages(stages), describeStages(foreseen)]).toEqual([['join cp'], ['release admin-host']]);
});

test('unreachable nodes are judged only after the network path to them is repaired', () => {
  const plan = withInfrastructure(REFUSED, surveyOf(CHANGES, 'silent'));
  expect(plan).toMatchObject({ provisional: true, refusals: [] });
  expect(describeStages(plan.stages)).toEqual(['provide network', 'provide ports']);
});

test.each([
  ['the silent node is marked away', CHANGES, 'away'],
  ['no change blocks access', [ADMIN], 'silent'],
])('a refusal stands when %s', (_, changes, absence) => {
  expect(withInfrastructure(REFUSED, surveyOf(changes, absence))).toEqual(REFUSED);
});

test("destroy deletes the servers and then the rest from the top down, under the cluster's name", () => {
  const { stages, losses } = planTeardown('destroy', specOf(), surveyOf(RELEASES, 'silent'));
  expect(describeStages(stages)).toEqual(['delete cp', 'release admin-host', 'release ports', 'release network']);
  expect(losses).toEqual([{ kind: 'cluster', subject: 'lab', message: expect.stringContaining('the admin host') }]);
});

test("destroy deletes nothing while somebody else's port is on the network", () => {
  const refusals = [{ subject: 'openstack.network', message: 'has ports' }];
  const plan = planTeardown('destroy', specOf(), surveyOf(RELEASES, 'silent', refusals));
  expect(plan).toMatchObject({ refusals, stages: [] });
});
