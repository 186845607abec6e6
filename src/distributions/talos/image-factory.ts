// The Image Factory builds an installer and a disk image for each schematic. A schematic's ID is its digest.
import { stringify } from 'yaml';
import { z } from 'zod';
import { getOrCreate, isRecord, unique } from '../../system/collections.ts';
import { isUrl, locate } from '../../system/downloads/source.ts';
import { structured } from '../../system/fields.ts';
import { send } from '../../system/http.ts';
import type { Run } from '../../system/run.ts';
import { nearest } from '../../system/text.ts';
import { withShortTimeout, PermanentError, waitFor } from '../../system/wait.ts';
import { recordsIn, textsIn, valueAt, type Document as Schematic } from './config-documents.ts';
import type { NodeSettings } from './node-settings.ts';
import type { Image } from './inspection.ts';

const HOST = 'factory.talos.dev';
const REQUEST_TIMEOUT_MS = 20_000;
/** The ID of the empty schematic. */
export const EMPTY_SCHEMATIC = '376567988ad370138ad8b2698212367b8edcb69b5fd68c80be1f2ec7d603b4ba';

/** The Factory does not list these former names of extensions, but still builds from them. */
const FORMER_NAMES =
  `amdgpu-firmware gasket i915-ucode nonfree-kmod-nvidia nvidia-container-toolkit nvidia-fabricmanager
  nvidia-open-gpu-kernel-modules talos-vmtoolsd usb-modem v4l-uvc xe-guest-utilities`
    .split(/\s+/)
    .map((name) => `siderolabs/${name}`);

export interface Build extends Pick<Image, 'version' | 'platform' | 'secureBoot'> {
  readonly schematic: string;
}

const variantOf = ({ secureBoot }: Build): string => (secureBoot ? '-secureboot' : '');

/** The installer must match the platform, or the node loses the platform's metadata, such as its address. */
export function installerOf(build: Build): string {
  return `${HOST}/${build.platform}-installer${variantOf(build)}/${build.schematic}:${build.version}`;
}

export function diskImageOf(build: Build): string {
  return `https://${HOST}/image/${build.schematic}/${build.version}/${build.platform}-amd64${variantOf(build)}.qcow2`;
}

const extensionsIn = (schematic: Schematic): string[] =>
  textsIn(valueAt([schematic], 'customization', 'systemExtensions', 'officialExtensions'));
const isSameSet = (one: readonly string[], other: readonly string[]): boolean =>
  unique(one).sort().join() === unique(other).sort().join();

function withExtensions(base: Schematic, extensions: readonly string[]): Schematic {
  const systemExtensions = { officialExtensions: unique(extensions).sort() };
  return { ...base, customization: { ...(base.customization as object | undefined), systemExtensions } };
}

export class ImageFactory {
  private readonly url: string;
  private readonly answers = new Map<string, Promise<string>>();

  constructor(
    private readonly run: Run,
    mirror: string | undefined,
  ) {
    this.url = locate(`https://${HOST}/`, mirror !== undefined && isUrl(mirror) ? mirror : undefined);
  }

  /** A node keeps the schematic that it runs, with its overlay and kernel arguments, as far as the settings allow. */
  async schematicFor(
    { schematic, extensions, neededExtensions }: NodeSettings,
    running: Image | undefined,
    version: string,
  ): Promise<string> {
    const installed = running?.extensions ?? [];
    const register = async (content: Schematic): Promise<string> => {
      const id = await this.register(content);
      const added = extensionsIn(content).filter((name) => ![...installed, ...FORMER_NAMES].includes(name));
      if (id !== running?.schematic && added.length > 0) await this.assertOffered(added, version);
      return id;
    };
    const id = typeof schematic === 'string' ? schematic : (running?.schematic ?? EMPTY_SCHEMATIC);
    // An image from outside the Factory has no schematic. The empty one would drop its extensions in an upgrade.
    if (schematic === undefined && running?.schematic === undefined && installed.length > 0) {
      return register(withExtensions({}, [...(extensions ?? installed), ...neededExtensions]));
    }
    const needsNoChange =
      schematic === undefined
        ? isSameSet(installed, [...(extensions ?? installed), ...neededExtensions])
        : schematic === id && neededExtensions.length === 0;
    if (needsNoChange) return id;

    const base = isRecord(schematic) ? schematic : await this.read(id);
    const wanted = [...((schematic ? undefined : extensions) ?? extensionsIn(base)), ...neededExtensions];
    if (isSameSet(wanted, extensionsIn(base))) return isRecord(schematic) ? register(schematic) : id;
    return register(withExtensions(base, wanted));
  }

  /** The Factory accepts any extension name in a schematic, and fails only when a node asks for the image. */
  private async assertOffered(extensions: readonly string[], version: string): Promise<void> {
    const answer = await this.ask(`${this.url}version/${version}/extensions/official`);
    const offered = recordsIn(JSON.parse(answer)).map(({ name }) => String(name));
    const unknown = extensions
      .filter((name) => !offered.includes(name))
      .map((name) => {
        const meant = nearest(name, offered);
        return meant ? `${name} (did you mean ${meant}?)` : name;
      });
    if (unknown.length > 0) throw new Error(`Talos ${version} has no extension ${unknown.join(', ')}`);
  }

  private async read(id: string): Promise<Schematic> {
    const content = id === EMPTY_SCHEMATIC ? {} : structured(await this.ask(`${this.url}schematics/${id}`));
    if (!isRecord(content)) {
      throw new Error(`the Image Factory does not show the schematic ${id}. Give its YAML as talos.schematic.`);
    }
    return content;
  }

  /** The Factory builds only from schematics that have been uploaded. */
  private async register(schematic: Schematic): Promise<string> {
    const answer = await this.ask(`${this.url}schematics`, stringify(schematic));
    return z.object({ id: z.string().regex(/^[0-9a-f]{64}$/) }).parse(JSON.parse(answer)).id;
  }

  private ask(url: string, body?: string): Promise<string> {
    return getOrCreate(this.answers, url + (body ?? ''), () =>
      waitFor(withShortTimeout(this.run), 'talos', `the Image Factory at ${url}`, () => this.request(url, body)),
    );
  }

  private async request(url: string, body: string | undefined): Promise<string> {
    const request =
      body === undefined
        ? { followRedirects: true }
        : { method: 'POST' as const, headers: { 'content-type': 'application/yaml' }, body };
    const { status, body: text } = await send(url, {
      ...request,
      timeoutMs: REQUEST_TIMEOUT_MS,
      signal: this.run.signal,
    });
    if (status < 300) return text;
    const message = `the Image Factory answered ${status} for ${url}: ${text.trim().slice(0, 300)}`;
    throw status >= 500 || status === 429 ? new Error(message) : new PermanentError(message);
  }
}
