import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect } from '@jest/globals';
import sshpk from 'sshpk';
import { contentsOf, CONTROL_PLANES, etcdNodes, on, onEach, STATE, waitOn, wipeEverything } from './support/lab.ts';
import { begin, killAt, KUBECONFIG, readyNodes, runWorkflow, up } from './support/product.ts';
import { BOOTSTRAP_STACK, pulumi } from './support/pulumi.ts';
import { askForVersion, leaveCluster, NODES, OLD_VERSION, SERVER_FOLDER, SETTINGS } from './support/shared-cluster.ts';
import { story } from './support/story.ts';

/** Collects the arguments of every process on the machine, the hosts' included, until it is stopped. */
function watchArguments() {
  const seen = new Set<string>();
  const timer = setInterval(() => {
    for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
      try {
        seen.add(readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
      } catch {
        // The process has ended meanwhile.
      }
    }
  }, 40);
  return () => {
    clearInterval(timer);
    return [...seen].join('\n');
  };
}

const bodyLines = (pem: string) => pem.split('\n').filter((line) => line.length > 40);

const step = story();
const token = `it's-$a"token;${randomBytes(8).toString('hex')}`;
const tokensAndAuthority = () => on('h1', `cd ${SERVER_FOLDER} && cat token agent-token tls/server-ca.crt`);
const agentToken = async () => (await on('h1', `cat ${SERVER_FOLDER}/agent-token`)).split(':').at(-1) ?? '';
let founded: string;

step('a run that is killed while the first server starts has saved the generated secrets', async () => {
  askForVersion(OLD_VERSION);
  await wipeEverything();
  const run = begin('up', SETTINGS, { HOMELAB_K8S_K3S_TOKEN: token });
  await killAt('h1: found:', run, () => waitOn('h1', `[ -s ${SERVER_FOLDER}/agent-token ]`));

  founded = await tokensAndAuthority();
  expect(founded).toContain(token);
  expect(await pulumi(`stack export --show-secrets --stack ${BOOTSTRAP_STACK}`)).toContain(await agentToken());
});

step('the action finishes that cluster with the same tokens and CA, and leaks no secret', async () => {
  const passphrase = randomBytes(12).toString('hex');
  const { privateKey, publicKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    publicKeyEncoding: { type: 'spki', format: 'pem' },
    privateKeyEncoding: { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase },
  });
  const authorized = `\n${sshpk.parseKey(publicKey, 'pem').toString('ssh')}\n`;
  await Promise.all(NODES.map((host) => on(host, 'cat >>~careful/.ssh/authorized_keys', authorized)));
  const given = {
    OTHER_KEY: privateKey.trim().replaceAll('\n', '\r\n'),
    KEY_PASSPHRASE: passphrase,
    SUDO_PASSWORD: process.env.LAB_SUDO_PASSWORD ?? '',
    K3S_TOKEN: token,
  };

  const stopWatching = watchArguments();
  const log = await runWorkflow('first-install', given).finally(stopWatching);
  const processArguments = stopWatching();

  expect(log).toMatch(/lock: clearing the lock of .*, which has died/);
  expect(log.match(/\| h\d +Ready/g)).toHaveLength(NODES.length);
  expect(await tokensAndAuthority()).toBe(founded);
  expect(await etcdNodes('h2')).toEqual(CONTROL_PLANES);
  expect(Object.values(await onEach(CONTROL_PLANES, 'grep -rl cluster-init /etc/rancher || true')).join('')).toBe('');

  // The workflow has no labels, and logs in as another user, whom the Nodes' annotations name.
  expect((await up(SETTINGS)).steps.toSorted()).toEqual(NODES.map((host) => `label ${host}`));
  expect(await readyNodes()).toEqual(NODES);
  const { deployment } = JSON.parse(await pulumi(`stack export --stack ${BOOTSTRAP_STACK}`));
  expect(deployment.pending_operations ?? []).toEqual([]);

  const adminKey = JSON.parse(readFileSync(KUBECONFIG, 'utf8')).users[0].user['client-key-data'];
  const secrets = [
    passphrase,
    given.SUDO_PASSWORD,
    token.slice(-16),
    await agentToken(),
    adminKey,
    process.env.HOMELAB_K8S_STATE_PASSPHRASE ?? '',
    ...bodyLines(privateKey),
    ...bodyLines(atob(adminKey)),
  ];
  const places = {
    'log, summary and report': log,
    processArguments,
    state: contentsOf(STATE),
    "the hosts' journals": Object.values(await onEach(NODES, 'journalctl --output cat')).join('\n'),
  };

  // The search proves something only if each place holds what it should.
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

  expect(await on('h4', 'cat /etc/rancher/k3s/config.yaml.d/*')).not.toContain(token.slice(-16));
  expect(await on('h1', 'stat -c %a /etc/rancher/k3s/config.yaml.d/*')).toBe('600');
  leaveCluster();
});
