// `k3s server` and `k3s agent`. Arguments: VERSION ROLE FLAG…
import { log, messageOf } from '../shared/log.ts';
import { runAgent } from './agent/start.ts';
import { exit } from './components.ts';
import { runServer } from './server/start.ts';
import { describeMachine } from './settings/machine.ts';
import { readOptions } from './settings/options.ts';

async function main([version = '', command, ...args]: string[]): Promise<void> {
  const role = command === 'server' ? 'server' : 'agent';
  // k3s sets its title too, which hides a --token flag from the process list.
  process.title = `k3s ${role}`;
  const machine = await describeMachine(version, role, readOptions(role, args));
  log('info', `Starting k3s ${version} (a stand-in)`);
  await (role === 'server' ? runServer(machine) : runAgent(machine));
}

function fatal(error: unknown): void {
  void exit(1, messageOf(error));
}

for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void exit(0));
process.on('uncaughtException', fatal);
main(process.argv.slice(2)).catch(fatal);
