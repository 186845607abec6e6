// This test needs no host. It is a scenario because it needs the action's Node 24, and the fast tests run on Node 20.
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { execute } from './support/lab.ts';

test('NODE_EXTRA_CA_CERTS in CLUSTER_ENV makes the action trust a mirror with a private certificate', async () => {
  const folder = mkdtempSync(`${process.env.HOME}/extra-ca-certs-`);
  const [key, cert] = [`${folder}/key.pem`, `${folder}/cert.pem`];
  const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=mirror -addext subjectAltName=IP:127.0.0.1';
  await execute('openssl', [...request.split(' '), '-keyout', key, '-out', cert]);
  const requests: string[] = [];
  const mirror = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url = '' }, response) => {
    requests.push(url);
    response.writeHead(404).end();
  });
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  writeFileSync(`${folder}/cluster.yaml`, 'control-planes: 10.77.0.11');

  const env = {
    INPUT_COMMAND: 'preview',
    INPUT_CONFIG: `${folder}/cluster.yaml`,
    INPUT_VARIABLES: `NODE_EXTRA_CA_CERTS=${cert}`,
    HOMELAB_K8S_MIRROR: `https://127.0.0.1:${(mirror.address() as AddressInfo).port}`,
    XDG_CACHE_HOME: folder,
  };
  const log = await execute('node', ['dist/called.js'], { env }).catch(String);
  mirror.close();
  expect(log).toMatch(/cannot get https:\S+: .*404/);
  expect(requests).toEqual([expect.stringContaining('pulumi')]);
});
