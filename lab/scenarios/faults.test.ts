// A bad mirror, bad links and odd hosts, on the way to one cluster. The tests build on one another.
import { mkdtempSync } from 'node:fs';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { addressOf, expectUntouched, HOSTS, on, wipeEverything } from './support/lab.ts';
import { expectExit, readyNodes, up } from './support/product.ts';
import { story } from './support/story.ts';
import { linkTo, unreliableMirror } from './support/wire.ts';

const MEBIBYTE = 2 ** 20;
const NEXT_ACTION = 'Mend the cause and run again';
const chapter = story();

let mirror: Awaited<ReturnType<typeof unreliableMirror>>;
let links: Record<'h2' | 'h3' | 'h5', Awaited<ReturnType<typeof linkTo>>>;
let env: Record<string, string>;

const alone = { 'control-planes': [addressOf('h1')], timeout: '2m' };
const all = () => ({
  ...alone,
  workers: [`h2=${links.h2.place}`, `h3=${links.h3.place}`, addressOf('h4'), `h5=${links.h5.place}`],
});

beforeAll(async () => {
  await wipeEverything();
  mirror = await unreliableMirror();
  env = { HOMELAB_K8S_MIRROR: mirror.url, XDG_CACHE_HOME: mkdtempSync(`${process.env.HOME}/cache-`) };
  links = {
    h2: await linkTo('h2', { cutAfterBytes: 10 * MEBIBYTE }),
    h3: await linkTo('h3', { silent: true }),
    h5: await linkTo('h5', { bytesPerSecond: 4 * MEBIBYTE }),
  };
});

afterAll(() => {
  for (const { close } of [mirror, ...Object.values(links)]) close();
});

chapter('a wrong download is not used, and no node is touched', async () => {
  mirror.faults.push('wrong');
  expect((await expectExit(1, 'up', alone, env)).errors).toMatch(
    /\/k3s has the SHA-256 \w+, but its checksum file says \w+\. It was not used\. Check the mirror/,
  );
  await expectUntouched(['h1']);
});

chapter('a cut upload, a silent host and a full disk are each named, and the other nodes are Ready', async () => {
  mirror.faults.push('unavailable', 'truncated');
  await on('h4', 'mount -t tmpfs -o size=8m full /usr/local/bin');
  // The founder and the node on the slow link also have a noisy login, no bash, and a /tmp that runs nothing.
  const odd = `apt-get update -qq && apt-get install -qq tcsh >/dev/null
    chsh --shell /usr/bin/tcsh ubuntu
    printf 'echo Welcome\\nprintf "no new line"\\nsh -c "echo careful >&2"\\n' >/home/ubuntu/.tcshrc
    seq 500 >/etc/banner && echo 'Banner /etc/banner' >/etc/ssh/sshd_config.d/banner.conf && systemctl try-restart ssh
    mount -t tmpfs -o noexec tmp /tmp`;
  await Promise.all(['h1', 'h5'].map((host) => on(host, `set -e; ${odd}`)));

  const { report } = await expectExit(1, 'up', all(), env);
  expect(mirror.faults).toEqual([]);
  expect(
    Object.fromEntries(report.errors.map(({ subject, message }: Record<string, string>) => [subject, message])),
  ).toEqual({
    h2: expect.stringMatching(`^install failed: the connection was lost.*\n${NEXT_ACTION}`),
    h3: expect.stringMatching(/^does not answer \(.*no answer within \d+ s\)\. Bring it back and run again/),
    h4: expect.stringMatching(`^install failed: .*No space left on device[^]*${NEXT_ACTION}`),
  });
  expect(await readyNodes()).toEqual(['h1', 'h5']);
  expect(await on('h4', 'ls -A /usr/local/bin')).toBe('');
});

chapter('once they are mended, the next up finishes the job', async () => {
  for (const link of Object.values(links)) link.fault = {};
  await on('h4', 'umount /usr/local/bin');
  await up(all(), env);
  expect(await readyNodes()).toEqual(HOSTS);
  expect(await on('h2', 'ls /usr/local/bin')).not.toContain('draft');
});
