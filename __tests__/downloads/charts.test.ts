import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { beforeEach, expect, test } from '@jest/globals';
import { chartArchive } from '../../src/system/downloads/charts.ts';
import { Downloads } from '../../src/system/downloads/downloads.ts';
import { sha256 } from '../../src/system/text.ts';
import { listen } from '../support/loopback.ts';
import { recordedRun } from '../support/run.ts';
import { scratchFolder, setVariables } from '../support/scratch.ts';

const ARCHIVE = 'the chart';

async function fetchChart(mirror: string, repository: string, version = '1.0.0') {
  const downloads = new Downloads(recordedRun(), { folder: scratchFolder(), mirror, remoteCache: undefined });
  return readFileSync((await downloads.get(chartArchive({ repository, name: 'app', version }))).path, 'utf8');
}

function repository(url: string, place: string, content = ARCHIVE) {
  const index = `entries:\n  app:\n  - {version: 1.0.0, digest: ${sha256(ARCHIVE)}, urls: ["${url}"]}\n`;
  return scratchFolder({ 'charts.invalid/stable/index.yaml': index, [place]: content });
}

beforeEach(() => setVariables({}));

test.each([
  ['app-1.0.0.tgz', 'charts.invalid/stable/app-1.0.0.tgz'],
  ['https://elsewhere.invalid/app.tgz', 'elsewhere.invalid/app.tgz'],
])('a chart that the index puts at %s comes from the mirror', async (url, place) => {
  expect(await fetchChart(repository(url, place), 'https://charts.invalid/stable')).toBe(ARCHIVE);
});

test('a chart that does not match its digest, or is not listed, is refused', async () => {
  const mirror = repository('a.tgz', 'charts.invalid/stable/a.tgz', 'altered');
  await expect(fetchChart(mirror, 'https://charts.invalid/stable')).rejects.toThrow('It was not used');
  await expect(fetchChart(mirror, 'https://charts.invalid/stable', '2.0.0')).rejects.toThrow(
    'does not list app 2.0.0; it has 1.0.0',
  );
});

test('a registry that wants a token gets an anonymous one, which does not follow its redirect elsewhere', async () => {
  const storage = await listen(createServer(({ headers }, response) => response.end(headers.authorization ?? ARCHIVE)));
  const layers = [
    { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', digest: `sha256:${sha256(ARCHIVE)}` },
  ];
  const { port } = await listen(
    createServer(({ url = '', headers }, response) => {
      const challenge = `Bearer realm="http://${headers.host}/token",scope="repository:charts/app:pull"`;
      if (url.startsWith('/token?scope=repository')) response.end('{"token":"guest"}');
      else if (headers.authorization !== 'Bearer guest') {
        response.writeHead(401, { 'www-authenticate': challenge }).end();
      } else if (url === '/registry.invalid/v2/charts/app/manifests/1.0.0') response.end(JSON.stringify({ layers }));
      else response.writeHead(307, { location: `http://127.0.0.1:${storage.port}/blob` }).end();
    }),
  );
  expect(await fetchChart(`http://127.0.0.1:${port}`, 'oci://registry.invalid/charts')).toBe(ARCHIVE);
});
