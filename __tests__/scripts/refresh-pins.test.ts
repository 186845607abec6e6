// The script, on a copy of the real source, against a server on loopback whose releases are all made up.
import { execFile } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { listen } from '../support/loopback.ts';
import { scratchFolder } from '../support/scratch.ts';

const TOOLS = 'src/system/downloads/tools.ts';
const DIGEST = 'd'.repeat(64);
const COMMIT = 'c'.repeat(40);
const MAJORS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
const VERSIONS = [...MAJORS.flatMap((major) => [`${major}.999.9`, `${major}.999.10`, `${major}.1000.0-rc1`]), '99.0.0'];
const SYSTEMS = ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64'];

const sums = (files: string[]) => files.map((file) => `${DIGEST}  ${file}\n`).join('');
const release = (tag_name: string, prerelease = false) => ({ tag_name, prerelease, draft: false });
const listings = VERSIONS.map((version) => ({ version, digest: DIGEST, urls: ['chart.tgz'] }));
const indexOf = (...names: string[]) => ({ entries: Object.fromEntries(names.map((name) => [name, listings])) });

const ANSWERS: [RegExp, unknown][] = [
  [
    /^\/update.k3s.io\/v1-release\/channels$/,
    {
      data: [
        { id: 'latest', latest: 'v1.1000.0+k3s1' },
        { id: 'stable', latest: 'v1.999.0+k3s2' },
      ],
    },
  ],
  [
    /^\/api.github.com\/repos\/(siderolabs|kubernetes)\/.*releases\?/,
    ['v1.999.0', 'v1.12.99', 'v1.13.99', 'v1.35.99'].map((tag) => release(tag)),
  ],
  [/v1.1[23].99\/sha256sum.txt$/, sums(SYSTEMS.map((system) => `talosctl-${system.replace('x64', 'amd64')}`))],
  [
    /^\/api.github.com\/.*\/releases\?/,
    [release('v3.1000.0', true), ...VERSIONS.map((version) => release(`v${version}`))],
  ],
  [/^\/api.github.com\/.*\/commits\/tags\/v\d.999.10$/, { sha: COMMIT }],
  [
    /v1.999.0%2Bk3s2\/sha256sum-/,
    sums(['k3s', 'k3s-arm64', 'k3s-airgap-images-amd64.tar.zst', 'k3s-airgap-images-arm64.tar.zst']),
  ],
  [/pulumi-3.999.10-checksums.txt$/, sums(SYSTEMS.map((system) => `pulumi-v3.999.10-${system}.tar.gz`))],
  [/helm-v3.999.10-.*sha256sum$/, DIGEST],
  [/k9s\/.*\/checksums.sha256$/, sums(['k9s_Linux_amd64.tar.gz', 'k9s_Linux_arm64.tar.gz'])],
  [/index.yaml$/, indexOf('longhorn', 'flux2', 'cilium', 'csi-driver-nfs', 'traefik')],
  [/tags\/list\?n=1000$/, { tags: ['0.0.1', 'latest'] }],
  [/tags\/list\?last=latest$/, { tags: VERSIONS.flatMap((version) => [version, `v${version}`]) }],
  [
    /\/manifests\//,
    { layers: [{ mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', digest: `sha256:${DIGEST}` }] },
  ],
  [/^\/[\w.]+\/token\?/, { token: 'anonymous' }],
];

async function setUp() {
  const server = createServer(({ url = '', headers }, response) => {
    const answer = ANSWERS.find(([pattern]) => pattern.test(url))?.[1];
    if (url.includes('/v2/') && headers.authorization !== 'Bearer anonymous') {
      response
        .writeHead(401, { 'www-authenticate': 'Bearer realm="https://registry.example/token",service="registry"' })
        .end();
      return;
    }
    const next = url.endsWith('?n=1000') && { link: `<${url.replace(/^\/[^/]+|n=1000/g, '')}last=latest>; rel="next"` };
    response
      .writeHead(answer ? 200 : 404, { ...next })
      .end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  const mirror = `http://127.0.0.1:${(await listen(server)).port}`;
  const cwd = scratchFolder();
  for (const name of ['src', '.github', 'examples', 'package.json']) cpSync(name, join(cwd, name), { recursive: true });

  const script = [resolve('node_modules/tsx/dist/cli.mjs'), resolve('scripts/refresh-pins.ts'), '--mirror', mirror];
  return {
    read: (path: string) => readFileSync(join(cwd, path), 'utf8'),
    refresh: (...flags: string[]) =>
      new Promise<{ status: unknown; output: string }>((done) =>
        execFile(process.execPath, [...script, ...flags], { cwd, env: {} }, (error, stdout, stderr) =>
          done({ status: error?.code ?? 0, output: stdout + stderr }),
        ),
      ),
  };
}

test('every pin moves to the newest stable release of its major version, and then stays', async () => {
  const { read, refresh } = await setUp();
  const { status, output } = await refresh();
  expect({ status, output }).toMatchObject({ status: 0 });
  expect(output).toMatch(/^helm: \S+ -> 3.999.10 \(99.0.0 needs --major\)$/m);
  const expected = {
    'src/distributions/k3s/release.ts': "PINNED_VERSION = 'v1.999.0+k3s2'",
    [TOOLS]:
      "PULUMI_VERSION = '3.999.10';\nconst HELM_VERSION = '3.999.10';\nconst K9S_VERSION = '0.999.10';\nconst TALOSCTL_VERSION = '1.12.99'",
    'src/distributions/talos/versions.ts': "TALOS = 'v1.12.99';\nexport const PINNED_KUBERNETES = 'v1.35.99'",
    'src/addons/proxmox.ts': "'proxmox-csi-plugin', version: '0.999.10'",
    'src/addons/cert-manager.ts': "version: 'v1.999.10'",
    'src/addons/longhorn.ts': "version: '1.999.10'",
    'src/addons/cilium.ts': "version: '1.999.10'",
    'src/addons/flux.ts': "version: '2.999.10'",
    'src/addons/nfs.ts': "version: '4.999.10'",
    'src/addons/local-path.ts': "version: '0.999.10'",
    'src/addons/tun-device.ts': "VERSION = '0.999.10'",
    'src/addons/load-balancer.ts': "kube-vip-cloud-provider:v0.999.10'",
    'src/cluster/kube-vip.ts': "KUBE_VIP_VERSION = 'v1.999.10'",
    '.github/workflows/ci.yml': `actions/setup-node@${COMMIT} # v7.999.10\n`,
    'examples/workflows/drift.yml': `actions/checkout@${COMMIT} # v7.999.10\n`,
  };
  for (const [path, text] of Object.entries(expected)) expect(read(path)).toContain(text);
  expect(await refresh('--check')).toEqual({ status: 0, output: expect.not.stringContaining('->') });
});

test('--check only says what would move, and a release without digests is not taken', async () => {
  const { read, refresh } = await setUp();
  expect(await refresh('--check', 'helm')).toEqual({ status: 1, output: expect.stringContaining('-> 3.999.10') });
  expect(await refresh('--major', 'helm')).toEqual({
    status: 1,
    output: expect.stringMatching(/left as it is.*99.0.0.*404/),
  });
  expect(read(TOOLS)).toBe(readFileSync(TOOLS, 'utf8'));
});
