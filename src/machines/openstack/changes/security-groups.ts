import { neutron } from '../api.ts';
import { owned, type Inventory } from '../inventory.ts';
import { describeRule, rulesOf } from '../network-layout.ts';
import type { Rule } from '../resources.ts';
import { BLOCKS_ACCESS, ensure, provide, prune, type Change, type SharedResource } from './change.ts';

const RULES = '/security-group-rules';

const titleOf = (part: string): string => `the group ${part}`;

export const securityGroups: SharedResource = {
  subject: 'openstack.security-groups',
  layer: 1,
  collections: ['security_groups'],

  reconcile: (inventory) =>
    Object.entries(rulesOf(inventory.options)).flatMap(([part, rules]) => [
      ...ensure(inventory, { collection: 'security_groups', part, title: titleOf(part) }, {}),
      ...ruleChanges(inventory, part, rules),
    ]),

  removal: (inventory) => prune(inventory, 'security_groups', titleOf),
};

function ruleChanges(inventory: Inventory, part: string, wanted: readonly Rule[]): Change[] {
  const group = owned(inventory, 'security_groups', part);
  const found = group?.security_group_rules ?? [];
  const notIn = (others: readonly Rule[]) => (rule: Rule) => !others.map(describeRule).includes(describeRule(rule));

  const additions = wanted.filter(notIn(found)).map((rule) => {
    const call = group && neutron('POST', RULES, { security_group_rule: { ...rule, security_group_id: group.id } });
    const reason = `${titleOf(part)} lacks the rule for ${describeRule(rule)}`;
    return provide(reason, call, { ...BLOCKS_ACCESS, quota: 'security_group_rule' });
  });
  // These count as `provide`, so that an open port is closed before the work on the nodes, which may fail.
  const deletions = found.filter(notIn(wanted)).map((rule) => {
    const reason = `${titleOf(part)} has a rule for ${describeRule(rule)}, which the settings lack`;
    return provide(reason, neutron('DELETE', `${RULES}/${rule.id}`));
  });
  return [...additions, ...deletions];
}
