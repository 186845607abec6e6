import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { write } from '../../shared/files.ts';
import { messageOf, notImplemented } from '../../shared/log.ts';
import { GrpcError } from '../api/protobuf.ts';
import { components } from '../kubernetes/components.ts';
import { requireRelease } from '../kubernetes/releases.ts';
import { selectDisk } from '../machine/disk-selector.ts';
import type { Machine } from '../machine/machine.ts';
import { planLink } from '../network/link-plan.ts';
import { ignoredKinds, implementedKinds, mainDocument, otherDocument, type Document, type Settings } from './schema.ts';

export interface Config extends Settings {
  /** The configuration as it was applied. */
  text: string;
  /** The configuration as Talos's encoder writes it: without comments, and with keys in a fixed order. */
  canonical: string;
  /** The v1alpha1 document in full. */
  main: object;
  documents: Document[];
}

export async function withFile<T>(content: string, use: (path: string) => Promise<T>): Promise<T> {
  const path = `/run/talos/${randomUUID()}`;
  write(path, content);
  return use(path).finally(() => rmSync(path));
}

const outputs = new Map<string, Promise<{ stdout: string; stderr: string }>>();

/** Runs talosctl on a file that holds `config`. The output is cached, since an apply often follows its dry run. */
function talosctl(args: string[], config: string): Promise<{ stdout: string; stderr: string }> {
  const key = args.join() + config;
  const output =
    outputs.get(key) ??
    withFile(config, (file) => promisify(execFile)('/opt/lab/talosctl', [...args, file])).catch((cause: unknown) => {
      throw new Error((cause as { stderr?: string }).stderr?.trim() || messageOf(cause), { cause });
    });
  outputs.set(key, output);
  return output;
}

export async function loadConfig(text: string): Promise<Config> {
  const changeNothing = '--patch={"machine":{}}';
  const canonical = (await talosctl(['machineconfig', 'patch', changeNothing], text)).stdout;
  const all = parseAllDocuments(canonical).map((document) => document.toJS() as object);
  const main = all.find((document) => 'cluster' in document);
  if (!main) {
    throw new Error(
      "the applied machine configuration doesn't contain v1alpha1 config, did you mean to patch the machine config instead?",
    );
  }
  const documents = all.filter((document) => document !== main).map((document) => otherDocument.parse(document));
  return { ...mainDocument.parse(main), text, canonical, main, documents };
}

function requireImplemented(config: Config, machine: Machine): void {
  const { cluster, documents } = config;
  const other = documents.find(({ kind }) => ![...implementedKinds, ...ignoredKinds].includes(kind));
  if (other) throw notImplemented(other.kind);
  if (config.machine.type === 'init') throw notImplemented('the machine type init');
  const urls = [...cluster.extraManifests, ...cluster.externalCloudProvider.manifests];
  if (urls.length > 0 || cluster.network.cni.name === 'custom') throw notImplemented('fetching manifests');
  planLink(config, machine.link, machine.image.platform);
}

function requireSupported(config: Config, machine: Machine, installs: boolean): void {
  const { install, kubelet, type } = config.machine;
  if (installs && install.diskSelector) selectDisk(install, machine.hardware.disks);
  requireRelease('kubelet', kubelet.image, machine.image.version);
  for (const { name, settings } of type === 'controlplane' ? components : []) {
    requireRelease(name, settings(config).image, machine.image.version);
  }
}

/** Refuses what Talos refuses, using the real talosctl where it can, and what the stand-in does not implement. */
export async function checkConfig(text: string, machine: Machine): Promise<{ config: Config; warnings: string[] }> {
  // Maintenance mode asks for an install disk even on a system that is installed.
  const installs = machine.mode === 'metal' && !(machine.isConfigured && machine.systemDisk);
  let stage = 'configuration validation failed';
  try {
    const mode = `--mode=${installs ? 'metal' : 'cloud'}`;
    const { stderr } = await talosctl(['validate', mode, '--config'], text);
    const config = await loadConfig(text);
    requireImplemented(config, machine);
    stage = `runtime ${stage}`;
    requireSupported(config, machine, installs);
    return { config, warnings: [...stderr.matchAll(/^WARNING: (.*)/gm)].map(([, warning = '']) => warning) };
  } catch (error) {
    throw new GrpcError('INVALID_ARGUMENT', machine.isConfigured ? messageOf(error) : `${stage}: ${messageOf(error)}`);
  }
}
