// COSI's Get, List and Watch, on resources that are computed whenever they are asked for.
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { Machine } from '../machine/machine.ts';
import { resourceTypes } from '../resources/definitions.ts';
import type { ResourceType } from '../resources/resource-type.ts';
import type { Call, Handlers } from './server.ts';
import { encode, GrpcError } from './protobuf.ts';

interface Query {
  namespace: string;
  type: string;
  id?: string;
}

interface Resource {
  metadata: { id: string; version: string };
}

function resourceTypeOf({ type }: Query, { roles }: Call): ResourceType {
  const kind = resourceTypes.find((candidate) => candidate.type === type);
  if (!kind) throw new GrpcError('PERMISSION_DENIED', `resource type "${type}" is not supported`);
  if (kind.sensitive && !roles.includes('os:admin')) throw new GrpcError('PERMISSION_DENIED', 'not authorized');
  return kind;
}

function find(machine: Machine, kind: ResourceType, { namespace, type, id: wanted }: Query): Resource[] {
  const specs = namespace === kind.namespace ? kind.specs : kind.otherSpecs?.[namespace];
  if (!specs || (kind.needsConfig && !machine.isConfigured)) return [];
  return Object.entries(specs(machine))
    .filter(([id]) => !wanted || id === wanted)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([id, spec]) => {
      const revision = machine.revisions.of(`${type}/${id}`, spec);
      const encoded = kind.message && encode(kind.message, kind.toMessage?.(spec as never) ?? (spec as object));
      return {
        metadata: { namespace, type, id, phase: 'running', annotations: kind.annotations, ...revision },
        spec: { yaml: stringify(spec, { lineWidth: 0, version: '1.1' }), encoded },
      };
    });
}

function changesBetween(before: Resource[], after: Resource[]): object[] {
  const withSameId = ({ metadata }: Resource, others: Resource[]): Resource | undefined =>
    others.find((other) => other.metadata.id === metadata.id);
  return [
    ...before.filter((resource) => !withSameId(resource, after)).map((resource) => ({ kind: 'DESTROYED', resource })),
    ...after
      .filter((resource) => withSameId(resource, before)?.metadata.version !== resource.metadata.version)
      .map((resource) => ({ kind: withSameId(resource, before) ? 'UPDATED' : 'CREATED', resource })),
  ];
}

export const stateCalls = (machine: Machine): Handlers => ({
  Get(query: Required<Query>, call: Call) {
    const [resource] = find(machine, resourceTypeOf(query, call), query);
    if (resource) return { resource };
    throw new GrpcError('NOT_FOUND', `resource ${query.type}(${query.namespace}/${query.id}@undefined) doesn't exist`);
  },

  List: (query: Query, call: Call) =>
    find(machine, resourceTypeOf(query, call), query).map((resource) => ({ resource })),

  async *Watch(query: Required<Query> & { options: { withContents: boolean } | null }, call: Call) {
    const kind = resourceTypeOf(query, call);
    const { namespace, type, id } = query;
    const tombstone = { metadata: { namespace, type, id, version: 'undefined', phase: 'running' }, spec: {} };
    let known = find(machine, kind, query);
    // An empty reply confirms that the watch is established.
    yield {};
    if (id || query.options?.withContents) yield { changes: changesBetween([], known) };
    if (id && known.length === 0) yield { changes: [{ kind: 'DESTROYED', resource: tombstone }] };
    if (!id && query.options?.withContents) yield { changes: [{ kind: 'BOOTSTRAPPED', resource: tombstone }] };
    for (;;) {
      await sleep(100, undefined, { signal: call.signal });
      const current = find(machine, kind, query);
      const changes = changesBetween(known, current);
      if (changes.length > 0) yield { changes };
      known = current;
    }
  },
});
