// Two scripts that build the same five Ready nodes without the product. Neither surveys or checks the hosts.
import { setTimeout as sleep } from 'node:timers/promises';
import { addressOf, CONTROL_PLANES, hostsUpTo, ssh } from './hosts.ts';

const HOSTS = hostsUpTo(5);
const RELEASE = `github.com/k3s-io/k3s/releases/download/${process.env.HOMELAB_K8S_K3S_VERSION ?? ''}`;
const BINARY = '/usr/local/bin/k3s';
const LONGEST_WAIT_MS = 300_000;
// The usual delay between two tries of an Ansible task.
const USUAL_POLL_MS = 5000;

function setUp(host: number): string {
  const isServer = host <= CONTROL_PLANES;
  const config = {
    token: 'known-in-advance',
    'node-ip': addressOf(host),
    ...(host === 1 ? { 'cluster-init': true } : { server: `https://${addressOf(1)}:6443` }),
    ...(isServer && { 'secrets-encryption': true }),
  };
  return `chmod 755 ${BINARY}
mkdir -p /etc/rancher/k3s
echo '${JSON.stringify(config)}' >/etc/rancher/k3s/config.yaml
printf '%s\\n' [Service] Type=notify 'ExecStart=${BINARY} ${isServer ? 'server' : 'agent'}' Restart=always RestartSec=1 \\
  TimeoutStartSec=0 KillMode=process Delegate=yes >/etc/systemd/system/k3s.service
systemctl daemon-reload`;
}

/** Returns when k3s says that it is up. */
const start = (host: number): Promise<string> => ssh(host, 'systemctl start k3s');

async function awaitReady(count: number, pauseMs: number): Promise<void> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  const ready = async (): Promise<number> =>
    (await ssh(1, 'k3s kubectl get nodes --no-headers').catch(() => '')).match(/ Ready /g)?.length ?? 0;
  while ((await ready()) < count) {
    if (Date.now() > deadline) throw new Error(`fewer than ${count} nodes became Ready`);
    await sleep(pauseMs);
  }
}

/** The fastest script copies to all hosts at once. The founder starts first, then the workers and, one by one as etcd demands, the servers. */
export async function floor(): Promise<void> {
  const binary = `${process.env.LAB_MIRROR_FOLDER ?? ''}/${RELEASE}/k3s`;
  const copies = HOSTS.map((host) => ssh(host, `cat >${BINARY}\n${setUp(host)}`, binary));
  const startAfter = async (host: number, earlier: unknown): Promise<string> => {
    await Promise.all([copies[host - 1], earlier]);
    return start(host);
  };
  const founder = startAfter(1, undefined);
  await Promise.all([startAfter(3, startAfter(2, founder)), startAfter(4, founder), startAfter(5, founder)]);
  await awaitReady(HOSTS.length, 250);
}

/** Each node downloads and checks the release, starts, and is polled until Ready, before the next begins. */
export async function usualWay(): Promise<void> {
  const url = `${process.env.HOMELAB_K8S_MIRROR ?? ''}/${RELEASE}`;
  for (const host of HOSTS) {
    await ssh(
      host,
      `cd /usr/local/bin && curl -fsSO ${url}/k3s && curl -fsS ${url}/sha256sum-amd64.txt | sha256sum --check --ignore-missing`,
    );
    await ssh(host, setUp(host));
    await start(host);
    await awaitReady(host, USUAL_POLL_MS);
  }
}
