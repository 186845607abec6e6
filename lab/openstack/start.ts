// Puts the cloud together: its services, the front, the hypervisor and the network.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import type { VmHost } from '../hosts/vm.ts';
import { runningFolder } from '../places.ts';
import { run } from '../programs.ts';
import { Account, variablesOf } from './account.ts';
import { Faults } from './faults.ts';
import { startFront, type Call } from './front.ts';
import { Hypervisor } from './hypervisor.ts';
import { Network } from './network.ts';
import { readNeutron } from './neutron-state.ts';
import { addProject, writeCloudsYaml } from './projects.ts';
import { internalUrl, publicUrl, type Service } from './services.ts';
import { startSystem } from './system.ts';

export interface Options {
  /** With false, servers boot nothing and no packets flow. */
  guests?: boolean;
  /** With false, the cloud has no Cinder and starts sooner. */
  volumes?: boolean;
}

export interface Project {
  projectId: string;
  userId: string;
  /** A file with the cloud `school`. */
  cloudsYaml: string;
  env: Record<string, string>;
  /** The `openstack` command, as the project's member. */
  client: (...args: string[]) => Promise<string>;
  api: <T>(
    service: Service,
    method: string,
    path: string,
    body?: unknown,
    options?: { as?: 'member' | 'admin' },
  ) => Promise<T>;
}

export interface Cloud extends Project {
  authUrl: string;
  /** The front's authority, in PEM. */
  ca: string;
  caFile: string;
  admin: (...args: string[]) => Promise<string>;
  newProject: (name: string) => Promise<Project>;
  guestOf: (server: string) => VmHost;
  calls: Call[];
  faults: Faults;
  stop: () => Promise<void>;
}

const folder = `${runningFolder}/openstack`;

async function hideCinder(admin: Account): Promise<void> {
  const { services } = await admin.call<{ services: [{ id: string }] }>('identity', 'GET', 'services?type=volumev3');
  await admin.call('identity', 'DELETE', `services/${services[0].id}`);
}

/** Adds to `endings` whatever ends each part that it has started. */
async function assemble(options: Options, endings: (() => Promise<void>)[]): Promise<Omit<Cloud, 'stop'>> {
  const { guests = true, volumes = true } = options;
  const faults = new Faults();
  const network = new Network(() => readNeutron(system.inside), folder);
  const hypervisor = new Hypervisor(faults, guests ? network : undefined);
  // Its port also keeps a second cloud from clearing away the first.
  const stopListening = await hypervisor.listen();
  const clear = async (): Promise<void> => {
    await hypervisor.clear();
    await network.clear();
  };
  endings.push(clear, stopListening);
  await clear();
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);

  const system = await startSystem(folder, volumes);
  endings.push(system.stop);
  const afterCall = async (service: Service, method: string): Promise<void> => {
    if (guests && service === 'network' && method !== 'GET') await network.sync();
  };
  const { caFile, calls, stop } = await startFront(folder, faults, afterCall);
  endings.push(stop);

  const admin = new Account({ username: 'admin', password: 'admin', project: 'admin' });
  if (!volumes) await hideCinder(admin);
  const runClient = async ({ login }: Account, args: string[]): Promise<string> => {
    const variables = { ...variablesOf(login, internalUrl('identity')), OS_INTERFACE: 'internal', HOME: '/root' };
    const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    try {
      return (await run([...system.inside, 'env', '-i', ...assignments, '/usr/bin/openstack', ...args])).trim();
    } finally {
      if (guests) await network.sync();
    }
  };
  const newProject = async (name: string): Promise<Project> => {
    const { member, ...ids } = await addProject(admin, name);
    const cloudsYaml = `${folder}/clouds-${ids.projectId}.yaml`;
    writeCloudsYaml(cloudsYaml, member.login, caFile);
    const api: Project['api'] = async (service, method, path, body, { as } = {}) => {
      try {
        return await (as === 'admin' ? admin : member).call(service, method, path, body);
      } finally {
        await afterCall(service, method);
      }
    };
    const env = { ...variablesOf(member.login, publicUrl('identity')), OS_INTERFACE: 'public', OS_CACERT: caFile };
    return { ...ids, cloudsYaml, env, api, client: (...args) => runClient(member, args) };
  };

  return {
    ...(await newProject('school')),
    authUrl: publicUrl('identity'),
    ca: readFileSync(caFile, 'utf8'),
    caFile,
    admin: (...args) => runClient(admin, args),
    newProject,
    guestOf: (server) => hypervisor.find(server),
    calls,
    faults,
  };
}

/** One at a time, because the catalog fixes its ports. */
export async function startCloud(options: Options = {}): Promise<Cloud> {
  const endings: (() => Promise<void>)[] = [];
  const stop = async (): Promise<void> => {
    for (const end of endings.splice(0).reverse()) await end();
  };
  try {
    return { ...(await assemble(options, endings)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
