// Writes the shell scripts that run on nodes into the folder named by the first argument, for shellcheck to read.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nodeSettingsOf } from '../src/distributions/k3s/node-settings.ts';
import * as datastore from '../src/distributions/k3s/datastore.ts';
import { probeScript } from '../src/distributions/k3s/probe.ts';
import * as scripts from '../src/distributions/k3s/scripts.ts';
import { renderFilesOffline } from '../src/distributions/k3s/render.ts';
import { wipeScript } from '../src/distributions/k3s/teardown.ts';
import { derive } from '../src/settings/derive.ts';
import { collectSettings } from '../src/settings/collect.ts';
import { loadSettings } from '../src/settings/load.ts';
import { Redactor } from '../src/system/redaction.ts';

const [folder = '.'] = process.argv.slice(2);
const redactor = new Redactor();
const environment = { HOMELAB_K8S_COMMAND: 'render', HOMELAB_K8S_CONFIG: 'examples/cluster.yaml' };
const collected = collectSettings({ inputs: [], problems: [], environment, folder: process.cwd() }, redactor);
const { spec, k3s } = derive(loadSettings(collected, new Map(), redactor));
if (!k3s) throw new Error('expected the settings of a k3s cluster');

const texts = spec.nodes.flatMap((node) => {
  const files = renderFilesOffline(spec, k3s, node);
  const upload = { path: '/a/file', mode: '755', version: 'v1', sha256: '0', receipt: '/a/receipt' };
  return [
    ...[...files.values()].map(({ content }) => content).filter((content) => content.startsWith('#!')),
    probeScript(nodeSettingsOf(spec, k3s, node)),
    scripts.receiveFile(upload) + scripts.FINISH_BINARY,
    ...spec.hooks.map(scripts.runHook),
    ...[datastore.moveAside('/data'), datastore.copyAside(node.role, '/data', true), datastore.reset('/data', '0')],
    wipeScript(node.role, '/data', undefined),
    ...[scripts.restart, scripts.hold, scripts.stop, scripts.serviceState, scripts.journal].map((script) =>
      script(node.role),
    ),
  ];
});

mkdirSync(folder, { recursive: true });
[...new Set(texts)].forEach((text, index) => writeFileSync(join(folder, `${index}.sh`), text));
