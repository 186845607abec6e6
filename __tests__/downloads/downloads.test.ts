import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { Downloads, publishedDigest, type RemoteCache } from '../../src/system/downloads/downloads.ts';
import { sha256 } from '../../src/system/text.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';

const PROGRAM = 'the program';
const RELEASE = 'https://releases.invalid/v1%2Bk3s1';
const K3S = { name: 'k3s', version: 'v1', platform: 'amd64', url: `${RELEASE}/k3s`, checksumsUrl: `${RELEASE}/sums` };
const SUMS = `${sha256('other')}  k3s-arm64\n${sha256(PROGRAM)}  k3s\n`;

const serve: RequestListener = ({ url }, response) => response.end(url?.endsWith('/sums') ? SUMS : PROGRAM);

async function startMirror(answer = serve) {
  const requests: string[] = [];
  const { port } = await listen(
    createServer((request, response) => {
      requests.push(request.url ?? '');
      answer(request, response);
    }),
  );
  return { url: `http://127.0.0.1:${port}`, port, requests };
}

async function download(mirror: string, folder = scratchFolder(), remoteCache?: RemoteCache): Promise<string> {
  const { path } = await new Downloads(recordedRun(), { folder, mirror, remoteCache }).get(K3S);
  return readFileSync(path, 'utf8');
}

beforeEach(() => setVariables({}));

describe('a download', () => {
  test('is made once, for all who ask at the same time and for later runs', async () => {
    const [mirror, folder] = [await startMirror(), scratchFolder()];
    const downloads = new Downloads(recordedRun(), { folder, mirror: `${mirror.url}/`, remoteCache: undefined });
    const [file] = await Promise.all([downloads.get(K3S), downloads.get(K3S)]);
    expect(file.sha256).toBe(sha256(PROGRAM));
    expect(await download(mirror.url, folder)).toBe(PROGRAM);
    expect(mirror.requests).toEqual(['/releases.invalid/v1%2Bk3s1/sums', '/releases.invalid/v1%2Bk3s1/k3s']);
  });

  test('that was damaged in the cache is made again', async () => {
    const [mirror, folder] = [await startMirror(), scratchFolder()];
    await download(mirror.url, folder);
    writeFileSync(`${folder}/k3s/v1/amd64/k3s`, 'damaged');
    expect(await download(mirror.url, folder)).toBe(PROGRAM);
  });

  test('comes from a mirror that is a folder', async () => {
    const mirror = scratchFolder({ 'releases.invalid/v1+k3s1/k3s': PROGRAM, 'releases.invalid/v1+k3s1/sums': SUMS });
    expect(await download(mirror)).toBe(PROGRAM);
  });

  test('that a folder lacks names the path', async () => {
    await expect(download(scratchFolder())).rejects.toThrow(/cannot get .*releases.invalid\/v1\+k3s1\/sums/);
  });

  test('with another digest is refused, and not kept', async () => {
    const mirror = await startMirror(({ url }, response) => response.end(url?.endsWith('/sums') ? SUMS : 'wrong'));
    const folder = scratchFolder();
    await expect(download(mirror.url, folder)).rejects.toThrow(`${sha256('wrong')}, but its checksum file says`);
    expect(readdirSync(`${folder}/k3s/v1/amd64`)).toEqual([]);
  });

  test('is tried again after a 503, and after a cut connection', async () => {
    const mirror = await startMirror((request, response) => {
      if (mirror.requests.length === 1) response.writeHead(503).end();
      else if (mirror.requests.length !== 3) serve(request, response);
      else response.writeHead(200, { 'content-length': 99 }).write('the', () => response.destroy());
    });
    expect(await download(mirror.url)).toBe(PROGRAM);
  });

  test('is not tried again after a 404', async () => {
    const mirror = await startMirror((_request, response) => response.writeHead(404).end());
    await expect(download(mirror.url)).rejects.toThrow(
      /cannot get http.*sums: the server answered 404.*Check the version/,
    );
    expect(mirror.requests).toHaveLength(1);
  });

  test("follows redirects, and shows the mirror's password to the mirror alone", async () => {
    const logins = { mirror: new Set(), storage: new Set() };
    const storage = await startMirror((request, response) => {
      logins.storage.add(request.headers.authorization);
      serve(request, response);
    });
    const mirror = await startMirror(({ url = '', headers }, response) => {
      logins.mirror.add(headers.authorization);
      response.writeHead(302, { location: url.startsWith('/moved') ? storage.url + url : `/moved${url}` }).end();
    });
    expect(await download(`http://me:p%40ss%@127.0.0.1:${mirror.port}`)).toBe(PROGRAM);
    expect([[...logins.mirror], [...logins.storage]]).toEqual([[`Basic ${btoa('me:p@ss%')}`], [undefined]]);
  });

  test('that is redirected in a circle ends', async () => {
    const mirror = await startMirror(({ url }, response) => response.writeHead(302, { location: url }).end());
    await expect(download(mirror.url)).rejects.toThrow('the server answered 302');
  });

  test('is not redirected to a local file', async () => {
    const location = `file://${scratchFolder({ sums: SUMS })}/sums`;
    const mirror = await startMirror((_request, response) => response.writeHead(302, { location }).end());
    await expect(download(mirror.url)).rejects.toThrow('it redirects away from HTTP');
  });

  test('goes through http_proxy', async () => {
    const mirror = await startMirror();
    const asked = new Set();
    const proxy = createServer().on('connect', (request, socket) => {
      asked.add(request.url);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(mirror.port, '127.0.0.1').on('error', () => undefined)).pipe(socket);
    });
    setVariables({ http_proxy: `http://127.0.0.1:${(await listen(proxy)).port}` });
    // 127.0.0.1 itself never goes through a proxy.
    expect(await download(`http://mirror.localhost:${mirror.port}`)).toBe(PROGRAM);
    expect([...asked]).toEqual([`mirror.localhost:${mirror.port}`]);
  });
});

describe('a checksum file', () => {
  const digest = sha256(PROGRAM);

  test.each([SUMS, `${digest}\n`, `${digest.toUpperCase()} *k3s\r\n`, `${digest}  dist/k3s`])(
    'is read (%#)',
    (sums) => {
      expect(publishedDigest(sums, 'k3s')).toBe(digest);
    },
  );

  test.each([`${digest}  k3s-arm64`, `${digest}  old-k3s`, '<html>Sign in</html>'])(
    'must name the file (%#)',
    (sums) => {
      expect(() => publishedDigest(sums, 'k3s')).toThrow('it lists no digest for k3s');
    },
  );
});

describe('a runner that starts empty', () => {
  function cacheHolding(content: string | undefined) {
    const saved: string[] = [];
    const restore = async (path: string) => {
      if (content === undefined || existsSync(path)) return;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
    };
    return { saved, restore, save: async (path: string) => void saved.push(readFileSync(path, 'utf8')) };
  }

  test.each([
    ['fills an empty cache', undefined, 2, [PROGRAM]],
    ['asks only for the digest when the cache has the file', PROGRAM, 1, []],
    ['does not trust garbage in the cache', 'garbage', 2, [PROGRAM]],
  ])('%s', async (_name, content, requests, saved) => {
    const [mirror, cache] = [await startMirror(), cacheHolding(content)];
    expect(await download(mirror.url, scratchFolder(), cache)).toBe(PROGRAM);
    expect([mirror.requests.length, cache.saved]).toEqual([requests, saved]);
  });
});
