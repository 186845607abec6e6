// Assembles the cloud: its services, the TLS proxy, the hypervisor and the network.
import { mkdirSync, rmSync } from 'node:fs';
import type { VmHost } from '../hosts/vm.ts';
import { runningFolder } from '../places.ts';
import { run } from '../programs.ts';
import { Account, variablesOf } from './account.ts';
import { Faults } from './faults.ts';
import { startProxy, type Call } from './proxy.ts';
import { Hypervisor } from './hypervisor.ts';
import { Network } from './network.ts';
import { readNeutron } from './neutron-state.ts';
import { addProject, writeCloudsYaml } from './projects.ts';
import { internalUrl, publicUrl, type Service } from './services.ts';
import { startSystem } from './system.ts';

/** The cloud, as the member of its one project sees it. */
export interface Cloud {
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
  authUrl: string;
  /** The authority of the public endpoints. */
  caFile: string;
  guestOf: (server: string) => VmHost;
  calls: Call[];
  faults: Faults;
  stop: () => Promise<void>;
}

const folder = `${runningFolder}/openstack`;

/** Adds to `cleanups` a function that stops each part that it has started. */
async function assemble(cleanups: (() => Promise<void>)[]): Promise<Omit<Cloud, 'stop'>> {
  const faults = new Faults();
  const network = new Network(() => readNeutron(system.inside), folder);
  const hypervisor = new Hypervisor(faults, network);
  // Its fixed port also keeps a second cloud from clearing away the first.
  const stopListening = await hypervisor.listen();
  const clear = async (): Promise<void> => {
    await hypervisor.clear();
    await network.clear();
  };
  cleanups.push(clear, stopListening);
  await clear();
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);

  const system = await startSystem(folder);
  cleanups.push(system.stop);
  const afterCall = async (service: Service, method: string): Promise<void> => {
    if (service === 'network' && method !== 'GET') await network.sync();
  };
  const { caFile, calls, stop } = await startProxy(folder, faults, afterCall);
  cleanups.push(stop);

  const admin = new Account({ username: 'admin', password: 'admin', project: 'admin' });
  const { member, projectId, userId } = await addProject(admin, 'school');
  const cloudsYaml = `${folder}/clouds.yaml`;
  writeCloudsYaml(cloudsYaml, member.login, caFile);
  const client = async (...args: string[]): Promise<string> => {
    const variables = {
      ...variablesOf(member.login, internalUrl('identity')),
      OS_INTERFACE: 'internal',
      HOME: '/root',
    };
    const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    try {
      return (await run([...system.inside, 'env', '-i', ...assignments, '/usr/bin/openstack', ...args])).trim();
    } finally {
      await network.sync();
    }
  };
  const api: Cloud['api'] = async (service, method, path, body, { as } = {}) => {
    try {
      return await (as === 'admin' ? admin : member).call(service, method, path, body);
    } finally {
      await afterCall(service, method);
    }
  };

  return {
    projectId,
    userId,
    cloudsYaml,
    env: { ...variablesOf(member.login, publicUrl('identity')), OS_INTERFACE: 'public', OS_CACERT: caFile },
    client,
    api,
    authUrl: publicUrl('identity'),
    caFile,
    guestOf: (server) => hypervisor.find(server),
    calls,
    faults,
  };
}

/** Only one cloud can run at a time, because the catalog fixes its ports. */
export async function startCloud(): Promise<Cloud> {
  const cleanups: (() => Promise<void>)[] = [];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    return { ...(await assemble(cleanups)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
