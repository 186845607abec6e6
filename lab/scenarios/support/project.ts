// What an OpenStack project holds, as its member sees it.
import type { Project } from './openstack.ts';

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Thing = Record<string, any>;

const PLACES = {
  networks: ['network', 'networks'],
  subnets: ['network', 'subnets'],
  routers: ['network', 'routers'],
  ports: ['network', 'ports'],
  floatingips: ['network', 'floatingips'],
  security_groups: ['network', 'security-groups'],
  security_group_rules: ['network', 'security-group-rules'],
  servers: ['compute', 'servers/detail'],
  keypairs: ['compute', 'os-keypairs'],
  server_groups: ['compute', 'os-server-groups'],
  volumes: ['volume', 'volumes/detail'],
} as const;

export async function list({ api }: Project, kind: keyof typeof PLACES) {
  const [service, path] = PLACES[kind];
  return (await api<Record<string, Thing[]>>(service, 'GET', path))[kind];
}

export async function named(project: Project, kind: keyof typeof PLACES, name: string) {
  const found = (await list(project, kind)).filter((thing) => thing.name === name);
  if (found.length !== 1) throw new Error(`there are ${found.length} ${kind} named ${name}`);
  return found[0];
}

/** Every thing, with the revision that any change to it would raise. */
export async function everything(project: Project) {
  const kinds = Object.keys(PLACES) as (keyof typeof PLACES)[];
  const lists = kinds.map(async (kind) =>
    (await list(project, kind)).map((one) => `${kind} ${one.id ?? one.keypair.name} ${one.revision_number ?? ''}`),
  );
  return (await Promise.all(lists)).flat().sort();
}
