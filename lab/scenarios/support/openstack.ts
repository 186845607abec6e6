// A real OpenStack whose servers boot as hosts of the lab. It lives as long as the scenario's process.
import { readFileSync } from 'node:fs';
import { startCloud, type Cloud, type Options } from '../../openstack/start.ts';
import { runningFolder } from '../../places.ts';
import { eventually } from './lab.ts';

export type { Project } from '../../openstack/start.ts';

export interface OpenStack extends Cloud {
  /** Runs a shell command as root in a server, given by name or ID, as soon as that has booted. */
  inServer: (server: string, command: string) => Promise<string>;
}

export const PUBLIC_KEY = readFileSync(`${runningFolder}/key.pub`, 'utf8').trim();
/** Where the scenario's connections come from, as a security group sees them. */
export const RUNNER = '10.77.0.1';

export async function startOpenStack(options: Options = {}): Promise<OpenStack> {
  const cloud = await startCloud(options);
  const inServer = async (server: string, command: string): Promise<string> => {
    await eventually(() => cloud.guestOf(server).run('systemctl is-active multi-user.target'));
    return (await cloud.guestOf(server).run(command)).trim();
  };
  return { ...cloud, inServer };
}
