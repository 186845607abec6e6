import { clusterKinds } from './cluster.ts';
import { byId, type Kind } from './kind.ts';
import { machineKinds } from './machine.ts';
import { networkKinds } from './network.ts';
import { volumeKinds } from './volumes.ts';

/** COSI's rule: LinkStatuses.net.talos.dev is also linkstatus, linkstatuses, linkstatuses.net and ls. */
function definitionOf({ type, namespace, aliases: given = [], columns = {} }: Kind): object {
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

export const kinds: Kind[] = [
  {
    type: 'ResourceDefinitions.meta.cosi.dev',
    namespace: 'meta',
    columns: { Aliases: '.aliases[:]' },
    message: 'DefinitionSpec',
    specs: () => byId(kinds, (kind) => [kind.type.toLowerCase(), definitionOf(kind)]),
  },
  ...machineKinds,
  ...volumeKinds,
  ...networkKinds,
  ...clusterKinds,
];
