// A client that keeps writing through the VIP, as a user's program would.
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { eventually, VIP } from './lab.ts';
import { KUBECONFIG, kubectl } from './product.ts';

/** kube-vip's Lease lasts 15 s, a successor tries to take it every 2 to 4 s, and etcd may need 10 s to elect a leader. */
const ONE_FAILOVER_SECONDS = 30;

function createConfigMap(name: string) {
  const { clusters, users } = JSON.parse(readFileSync(KUBECONFIG, 'utf8'));
  const tls = {
    ca: atob(clusters[0].cluster['certificate-authority-data']),
    cert: atob(users[0].user['client-certificate-data']),
    key: atob(users[0].user['client-key-data']),
  };
  const target = { host: VIP, port: 6443, method: 'POST', path: '/api/v1/namespaces/default/configmaps' };
  return new Promise<boolean>((resolve) => {
    request({ ...target, ...tls, headers: { 'content-type': 'application/json' }, signal: AbortSignal.timeout(3000) })
      .on('response', (response) => resolve(response.resume().statusCode === 201))
      .on('error', () => resolve(false))
      .end(JSON.stringify({ metadata: { name } }));
  });
}

/** Fails if a write that was acknowledged during `work` is lost, or if none got through for longer than one failover. */
export async function whileWriting<T>(work: () => Promise<T>) {
  const prefix = `written-${Date.now()}`;
  const acknowledged: string[] = [];
  const times = [Date.now()];
  let isDone = false;
  const writing = (async () => {
    for (let count = 0; !isDone; count++) {
      if (await createConfigMap(`${prefix}-${count}`)) {
        acknowledged.push(`configmap/${prefix}-${count}`);
        times.push(Date.now());
      }
      await sleep(500);
    }
  })();
  const result = await work().finally(() => (isDone = true));
  await writing;

  const stored = (await eventually(() => kubectl('get configmaps --output name'))).split('\n');
  const longestGap = Math.max(...[...times.slice(1), Date.now()].map((time, index) => time - times[index])) / 1000;
  process.stderr.write(`${acknowledged.length} writes were acknowledged; the longest gap was ${longestGap} s\n`);
  expect(acknowledged.length).toBeGreaterThan(10);
  expect(acknowledged.filter((name) => !stored.includes(name))).toEqual([]);
  expect(longestGap).toBeLessThan(ONE_FAILOVER_SECONDS);
  return result;
}
