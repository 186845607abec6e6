import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import sshpk from 'sshpk';
import { contentsOf, HOSTS, on, onEach, STATE } from './support/lab.ts';
import { KUBECONFIG, noteUsualClusterIsUp, onEmptyHosts, readyNodes, runWorkflow, up } from './support/product.ts';

/** Collects the arguments of every process on the machine, the hosts' included, until it is stopped. */
function watchArguments() {
  const seen = new Set<string>();
  const timer = setInterval(() => {
    for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
      try {
        seen.add(readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
      } catch {
        // It has ended meanwhile.
      }
    }
  }, 40);
  return () => {
    clearInterval(timer);
    return [...seen].join('\n');
  };
}

const bodyLines = (pem: string) => pem.split('\n').filter((line) => line.length > 40);

onEmptyHosts('situation 1: the action builds five Ready nodes, and no secret is to be found anywhere', async () => {
  const passphrase = randomBytes(12).toString('hex');
  const { privateKey, publicKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase },
  });
  const authorized = `\n${sshpk.parseKey(publicKey, 'pem').toString('ssh')}\n`;
  await Promise.all(HOSTS.map((host) => on(host, 'cat >>~careful/.ssh/authorized_keys', authorized)));
  const given = {
    OTHER_KEY: privateKey.trim().replaceAll('\n', '\r\n'),
    KEY_PASSPHRASE: passphrase,
    SUDO_PASSWORD: process.env.LAB_SUDO_PASSWORD ?? '',
    K3S_TOKEN: `it's-$a"token;${randomBytes(8).toString('hex')}`,
  };

  const stopWatching = watchArguments();
  const log = await runWorkflow('secrets', given).finally(stopWatching);
  const processArguments = stopWatching();

  // As the usual user, which the Nodes' annotations then name.
  const { steps } = await up();
  expect(steps.toSorted()).toEqual(HOSTS.map((host) => `label ${host}`));
  expect(await readyNodes()).toEqual(HOSTS);
  expect(log.match(/\| h\d +Ready/g)).toHaveLength(5);
  expect(await on('h1', 'cat /var/lib/rancher/k3s/server/token')).toContain(given.K3S_TOKEN);

  const agentToken = (await on('h1', 'cat /var/lib/rancher/k3s/server/agent-token')).split(':').at(-1) ?? '';
  const adminKey = JSON.parse(readFileSync(KUBECONFIG, 'utf8')).users[0].user['client-key-data'];
  const secrets = [
    ...[passphrase, given.SUDO_PASSWORD, given.K3S_TOKEN.slice(-16), agentToken, adminKey],
    ...[process.env.HOMELAB_K8S_STATE_PASSPHRASE ?? '', ...bodyLines(privateKey), ...bodyLines(atob(adminKey))],
  ];
  const places = {
    'log, summary and report': log,
    processArguments,
    state: contentsOf(STATE),
    "the hosts' journals": Object.values(await onEach(HOSTS, 'journalctl --output cat')).join('\n'),
  };

  // The search is worth something only if each place holds what it should.
  expect(processArguments).toMatch(/pulumi\0up/);
  expect(processArguments).toMatch(/sudo\0-S/);
  expect(places.state).toContain('homelab:index:Secrets');
  expect(log).toMatch(/### Nodes[^]*### What changed[^]*### Phases/);
  expect(log).toContain('"clusterId"');
  expect(places["the hosts' journals"]).toContain('COMMAND=');
  expect(log).toContain('The kubeconfig is ***');
  expect(log).toMatch(/Cache (saved|restored) successfully/);
  expect(log).not.toContain('::warning::');
  for (const [place, content] of Object.entries(places)) {
    expect({ place, leaked: secrets.filter((secret) => content.includes(secret)) }).toEqual({ place, leaked: [] });
  }

  expect(await on('h4', 'cat /etc/rancher/k3s/config.yaml.d/*')).not.toContain(given.K3S_TOKEN.slice(-16));
  expect(await on('h1', 'stat -c %a /etc/rancher/k3s/config.yaml.d/*')).toBe('600');
  noteUsualClusterIsUp();
});
