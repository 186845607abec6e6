import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { write } from '../../shared/files.ts';
import { messageOf, notImplemented } from '../../shared/log.ts';
import { Refusal } from '../api/wire.ts';
import { components } from '../kubernetes/components.ts';
import { requireRelease } from '../kubernetes/releases.ts';
import { selectDisk } from '../machine/disk-selector.ts';
import type { Machine } from '../machine/machine.ts';
import { planLink } from '../network/plan.ts';
import {
  harmlessKinds,
  implementedKinds,
  mainDocument,
  otherDocument,
  type Document,
  type Settings,
} from './schema.ts';

export interface Config extends Settings {
  /** As it was given. */
  text: string;
  /** As Talos's own encoder writes it: no comments, and keys in their order. */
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

function talosctl(...args: string[]): Promise<{ stdout: string; stderr: string }> {
  return new Promise((resolve, reject) => {
    execFile('/opt/lab/talosctl', args, (error, stdout, stderr) => {
      if (error) reject(new Error(stderr.trim() || error.message));
      else resolve({ stdout, stderr });
    });
  });
}

export async function loadConfig(text: string): Promise<Config> {
  const changeNothing = '--patch={"machine":{}}';
  const canonical = (await withFile(text, (file) => talosctl('machineconfig', 'patch', file, changeNothing))).stdout;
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
  const other = documents.find(({ kind }) => ![...implementedKinds, ...harmlessKinds].includes(kind));
  if (other) throw notImplemented(other.kind);
  if (config.machine.type === 'init') throw notImplemented('the machine type init');
  const urls = [...cluster.extraManifests, ...cluster.externalCloudProvider.manifests];
  if (urls.length > 0 || cluster.network.cni.name === 'custom') throw notImplemented('fetching manifests');
  planLink(config, machine.link, machine.image.platform);
}

function requireFit(config: Config, machine: Machine, installs: boolean): void {
  const { install, kubelet, type } = config.machine;
  if (installs && install.diskSelector) selectDisk(install, machine.hardware.disks);
  requireRelease('kubelet', kubelet.image, machine.image.version);
  for (const { name, settings } of type === 'controlplane' ? components : []) {
    requireRelease(name, settings(config).image, machine.image.version);
  }
}

/** Refuses what Talos refuses, by Talos's own code as far as talosctl has it, and what the stand-in lacks. */
export async function checkConfig(text: string, machine: Machine): Promise<{ config: Config; warnings: string[] }> {
  // Maintenance mode asks for an install disk even on a system that is installed.
  const installs = machine.mode === 'metal' && !(machine.isConfigured && machine.systemDisk);
  let stage = 'configuration validation failed';
  try {
    const mode = `--mode=${installs ? 'metal' : 'cloud'}`;
    const { stderr } = await withFile(text, (file) => talosctl('validate', mode, `--config=${file}`));
    const config = await loadConfig(text);
    requireImplemented(config, machine);
    stage = `runtime ${stage}`;
    requireFit(config, machine, installs);
    return { config, warnings: [...stderr.matchAll(/^WARNING: (.*)/gm)].map(([, warning = '']) => warning) };
  } catch (error) {
    throw new Refusal('INVALID_ARGUMENT', machine.isConfigured ? messageOf(error) : `${stage}: ${messageOf(error)}`);
  }
}
