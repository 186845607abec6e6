import type { Duplex } from 'node:stream';
import type { Endpoint } from '../system/address.ts';
import type { Credentials } from '../system/tls.ts';
import { KubernetesApi } from './api/kubernetes.ts';
import { API_PORT } from './spec.ts';

/** Throws unless the Kubernetes API answers the runner at this address or name. */
export type AssertApiAt = (host: string, credentials: Credentials) => Promise<void>;

export function assertApiThrough(dial: (target: Endpoint) => Promise<Duplex>): AssertApiAt {
  return (host, credentials) =>
    new KubernetesApi({ host, credentials, dial: () => dial({ address: host, port: API_PORT }) }).assertReady();
}
