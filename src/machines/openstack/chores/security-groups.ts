import { our, type Estate } from '../estate.ts';
import { describeRule, rulesOf } from '../layout.ts';
import type { Rule } from '../resources.ts';
import { presence, surplus, type Chore, type SharedResource } from './chore.ts';

const RULES = '/security-group-rules';

export const securityGroups: SharedResource = {
  subject: 'openstack.security-groups',
  tier: 1,
  collections: ['security_groups'],

  upkeep: (estate) =>
    Object.entries(rulesOf(estate.options)).flatMap(([part, rules]) => [
      ...presence(estate, { collection: 'security_groups', part, title: titleOf(part) }, {}),
      ...ruleChores(estate, part, rules),
    ]),

  removal: (estate) => surplus(estate, 'security_groups', titleOf),
};

function titleOf(part: string): string {
  return `the group ${part}`;
}

function ruleChores(estate: Estate, part: string, wanted: readonly Rule[]): Chore[] {
  const group = our(estate, 'security_groups', part);
  const found = group?.security_group_rules ?? [];
  const notIn = (others: readonly Rule[]) => (rule: Rule) => !others.map(describeRule).includes(describeRule(rule));

  const addition = (rule: Rule): Chore => ({
    ...{ verb: 'provide', takes: 'security_group_rule', barsTheWay: true },
    what: `${titleOf(part)} lacks the rule for ${describeRule(rule)}`,
    call: group && {
      ...{ service: 'Neutron', method: 'POST', path: RULES },
      body: { security_group_rule: { ...rule, security_group_id: group.id } },
    },
  });
  // A door that stands open is shut before the nodes' turn, which may never come.
  const deletion = (rule: (typeof found)[number]): Chore => ({
    verb: 'provide',
    what: `${titleOf(part)} has a rule for ${describeRule(rule)}, which the settings lack`,
    call: { service: 'Neutron', method: 'DELETE', path: `${RULES}/${rule.id}` },
  });
  return [...wanted.filter(notIn(found)).map(addition), ...found.filter(notIn(wanted)).map(deletion)];
}
