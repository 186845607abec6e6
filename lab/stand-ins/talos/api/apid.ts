import { ServerCredentials } from '@grpc/grpc-js';
import type { EtcdMember } from '../etcd/member.ts';
import { onChange } from '../machine/changes.ts';
import type { Machine } from '../machine/machine.ts';
import { configurationCalls } from './configuration.ts';
import { etcdCalls } from './etcd.ts';
import { healthCalls } from './health.ts';
import { diskCalls, inspectionCalls } from './inspection.ts';
import { lifecycleCalls } from './lifecycle.ts';
import { apidPort, router } from './router.ts';
import { answer, serve } from './server.ts';
import { stateCalls } from './state.ts';
import { ownKey, peerCredentials, serverCertificate, trustd, trustdPort } from './certificates.ts';

/** Serves the API of a configured node, and restarts it whenever the certificate must change. */
export function startApid(machine: Machine, etcd: EtcdMember): void {
  const { apid, trustd: trustService } = machine.services;
  const handlers = {
    ...configurationCalls(machine),
    ...lifecycleCalls(machine, etcd),
    ...etcdCalls(machine, etcd),
    ...inspectionCalls(machine),
    ...diskCalls(machine),
    ...stateCalls(machine),
  };
  const listeners: (() => void)[] = [];

  const listen = onChange(async ({ names, authority }: { names: string[]; authority: string }) => {
    const pairs = [{ cert_chain: await serverCertificate(machine, names), private_key: ownKey() }];
    const peers = await peerCredentials(machine);
    const dispatch = router(machine, { ...handlers, ...healthCalls(machine, peers) }, peers);
    for (const close of listeners.splice(0)) close();
    listeners.push(await serve(apidPort, ServerCredentials.createSsl(Buffer.from(authority), pairs, true), dispatch));
    apid.markUp();
    if (!machine.isControlPlane) return;
    listeners.push(
      await serve(trustdPort, ServerCredentials.createSsl(null, pairs), (call) => answer(trustd(machine), call)),
    );
    trustService.markUp();
  });

  apid.enter('Waiting', 'Waiting for api certificates');
  machine.control('apid', 300, () => {
    const { certSANs, ca } = machine.config.machine;
    return listen({ names: [...machine.names, ...certSANs], authority: ca.crt });
  });
}
