import { z } from 'zod';
import type { Registration } from './api/nodes.ts';
import { ROLES } from './spec.ts';

const knownNode = z.object({
  name: z.string(),
  role: z.enum(ROLES),
  address: z.string(),
  port: z.number(),
  user: z.string(),
  nodeIp: z.string(),
});

/** What the state remembers of a cluster. It helps to recognise nodes, and is never trusted to say what runs. */
export const clusterRecord = z.object({
  clusterId: z.string(),
  authority: z.string(),
  nodes: z.array(knownNode),
});

export type KnownNode = z.infer<typeof knownNode>;
export type ClusterRecord = z.infer<typeof clusterRecord>;

export function knownNodes(registrations: readonly Registration[]): KnownNode[] {
  return registrations.flatMap(({ name, role, managed, nodeIps: [nodeIp = ''] }) =>
    managed ? [{ name, role, address: managed.address, port: managed.port, user: managed.user, nodeIp }] : [],
  );
}
