import { clusterResources } from './cluster.ts';
import { byId, type ResourceType } from './resource-type.ts';
import { machineResources } from './machine.ts';
import { networkResources } from './network.ts';
import { volumeResources } from './volumes.ts';

/** COSI's rule: LinkStatuses.net.talos.dev is also linkstatus, linkstatuses, linkstatuses.net and ls. */
function definitionOf({ type, namespace, aliases: given = [], columns = {} }: ResourceType): object {
  const [plural = '', ...domain] = type.split('.');
  const displayType = plural.replace(/(?<=s)es$|s$/, '').replace(/ie$/, 'y');
  const initials = plural.replace(/[^A-Z]/g, '').toLowerCase();
  const short = initials.length > 1 ? [initials, ...(initials.endsWith('s') ? [] : [`${initials}s`])] : [];
  const aliases = [...given, displayType.toLowerCase(), ...short];
  const qualified = domain.map((_, count) => [plural.toLowerCase(), ...domain.slice(0, count)].join('.'));
  const printColumns = Object.entries(columns).map(([name, path]) => ({ name, jsonPath: `{${path}}` }));
  return {
    type,
    displayType,
    defaultNamespace: namespace,
    aliases,
    allAliases: [...qualified, ...aliases],
    printColumns,
  };
}

export const resourceTypes: ResourceType[] = [
  {
    type: 'ResourceDefinitions.meta.cosi.dev',
    namespace: 'meta',
    columns: { Aliases: '.aliases[:]' },
    message: 'DefinitionSpec',
    specs: () => byId(resourceTypes, (kind) => [kind.type.toLowerCase(), definitionOf(kind)]),
  },
  ...machineResources,
  ...volumeResources,
  ...networkResources,
  ...clusterResources,
];
