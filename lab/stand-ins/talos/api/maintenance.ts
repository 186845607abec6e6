// The API of a node that has no configuration: anyone may read it, and anyone may apply a configuration.
import { ServerCredentials } from '@grpc/grpc-js';
import { ensureAuthority } from '../../shared/certificates.ts';
import { read } from '../../shared/files.ts';
import { log } from '../../shared/log.ts';
import { checkConfig, type Config } from '../config/load.ts';
import type { Machine } from '../machine/machine.ts';
import { secretsFolder } from '../machine/secrets.ts';
import type { Configuration } from './configuration.ts';
import { diskCalls } from './inspection.ts';
import { apidPort } from './router.ts';
import { answer, serve, type Handlers } from './server.ts';
import { stateCalls } from './state.ts';
import { GrpcError } from './protobuf.ts';

// Talos allows these calls only on its SideroLink tunnel.
function unavailable(): never {
  throw new GrpcError('UNIMPLEMENTED', 'API is not implemented in maintenance mode');
}

const maintenanceCalls = (machine: Machine, accept: (config: Config) => void): Handlers => ({
  ...stateCalls(machine),
  ...diskCalls(machine),
  Version: unavailable,
  Upgrade: unavailable,
  Reset: unavailable,

  async ApplyConfiguration({ data, mode, dryRun }: Configuration) {
    if (mode === 'NO_REBOOT' || mode === 'STAGED') {
      const flag = mode.toLowerCase().replace('_', '-');
      throw new GrpcError('UNIMPLEMENTED', `apply configuration --mode='${flag}' is not supported in maintenance mode`);
    }
    const { config, warnings } = await checkConfig(data.toString(), machine);
    if (dryRun) {
      return {
        warnings,
        details: 'Dry run summary:\nNode is running in maintenance mode and does not have a config yet.',
      };
    }
    accept(config);
    return { warnings };
  },
});

export async function awaitConfiguration(machine: Machine): Promise<Config> {
  const identity = `${secretsFolder}/maintenance`;
  await ensureAuthority(identity, 'maintenance-service.talos.dev');
  const pair = { cert_chain: Buffer.from(read(`${identity}.crt`)), private_key: Buffer.from(read(`${identity}.key`)) };
  let accept: (config: Config) => void = () => undefined;
  const accepted = new Promise<Config>((resolve) => (accept = resolve));
  const handlers = maintenanceCalls(machine, accept);
  machine.stage = 'maintenance';
  const close = await serve(apidPort, ServerCredentials.createSsl(null, [pair]), (call) =>
    answer(handlers, { ...call, roles: ['os:reader'] }),
  );
  log('info', 'entering maintenance service');
  return accepted.finally(close);
}
