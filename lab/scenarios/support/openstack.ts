// A real OpenStack whose servers boot as hosts of the lab. It lives as long as the scenario's process.
import { startCloud, type Cloud } from '../../openstack/start.ts';
import { eventually } from './lab.ts';

export interface OpenStack extends Cloud {
  /** Runs a shell command as root in a server, given by name or ID, as soon as the server has booted. */
  inServer: (server: string, command: string) => Promise<string>;
}

/** The source address of the scenario's connections, as a security group sees it. */
export const RUNNER = '10.77.0.1';

export async function startOpenStack(): Promise<OpenStack> {
  const cloud = await startCloud();
  const inServer = async (server: string, command: string): Promise<string> => {
    await eventually(() => cloud.guestOf(server).run('systemctl is-active multi-user.target'));
    return (await cloud.guestOf(server).run(command)).trim();
  };
  return { ...cloud, inServer };
}

// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Resource = Record<string, any>;

const COLLECTIONS = {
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

export type Collection = keyof typeof COLLECTIONS;

export async function list({ api }: Cloud, collection: Collection) {
  const [service, path] = COLLECTIONS[collection];
  return (await api<Record<string, Resource[]>>(service, 'GET', path))[collection];
}

export async function named(cloud: Cloud, collection: Collection, name: string) {
  const found = (await list(cloud, collection)).filter((resource) => resource.name === name);
  if (found.length !== 1) throw new Error(`there are ${found.length} ${collection} named ${name}`);
  return found[0];
}

/** Every resource of the project, with the revision that any change to it would raise. */
export async function allResources(cloud: Cloud) {
  const lists = (Object.keys(COLLECTIONS) as Collection[]).map(async (collection) =>
    (await list(cloud, collection)).map(
      (resource) => `${collection} ${resource.id ?? resource.keypair.name} ${resource.revision_number ?? ''}`,
    ),
  );
  return (await Promise.all(lists)).flat().sort();
}
