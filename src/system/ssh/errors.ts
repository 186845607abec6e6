import { hostPort, type Endpoint } from '../address.ts';
import { fingerprint } from './host-keys.ts';

/** The host answers, but refuses the login or root access. Trying again would not help. */
export class LockedOut extends Error {}

export class UntrustedHostKey extends LockedOut {
  constructor(
    host: Endpoint,
    readonly key: string,
  ) {
    super(
      `${hostPort(host)} shows the host key ${fingerprint(key)}, which is not the one trusted for it. ` +
        'If the machine was reinstalled, check that fingerprint on its console and put the key in ssh-known-hosts, ' +
        'or `rebuild` the node.',
    );
  }
}
