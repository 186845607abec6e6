// A stand-in for the Image Factory, which the mirror serves under /factory.talos.dev.
import { createHash } from 'node:crypto';
import { parse, stringify } from 'yaml';
import { z } from 'zod';
import { placeholderImage } from './proxmox/images.ts';
import { officialExtensions } from './talos/extensions.ts';
import { talosReleases } from './talos/machine/hardware.ts';

export interface Answer {
  status: number;
  body: string | Buffer;
}

const text = z.string().optional();
const texts = z.array(z.string()).nullish();

// The keys are in the order in which the factory writes them, since the ID is the digest of that text.
const schema = z.strictObject({
  overlay: z.strictObject({ image: z.string(), name: z.string(), options: z.looseObject({}).optional() }).optional(),
  customization: z
    .strictObject({
      extraKernelArgs: texts,
      meta: z.array(z.strictObject({ key: z.number(), value: z.string() })).nullish(),
      systemExtensions: z.strictObject({ officialExtensions: texts }).nullish(),
      bootloader: text,
      secureboot: z.strictObject({ enrollKeys: text, includeWellKnownCertificates: z.boolean().optional() }).nullish(),
    })
    .nullish(),
});

const isEmpty = (value: unknown): boolean =>
  !value || (typeof value === 'object' && Object.values(value).every(isEmpty));

function withoutEmpty(object: object): object {
  const kept = Object.entries(object).filter(([, value]) => !isEmpty(value));
  return Object.fromEntries(kept);
}

function canonical(given: string): string {
  const { overlay, customization } = schema.parse(parse(given));
  const options = overlay?.options && Object.fromEntries(Object.entries(overlay.options).sort());
  const secureboot = withoutEmpty(customization?.secureboot ?? {});
  const schematic = {
    overlay: overlay && withoutEmpty({ ...overlay, options }),
    customization: withoutEmpty({ ...customization, secureboot }),
  };
  return stringify(schematic, { indent: 4, lineWidth: 0, singleQuote: true });
}

const schematicPath = /^\/schematics\/(\w+)$/;
const diskImagePath = /^\/image\/(\w+)\/([^/]+)\/nocloud-amd64\.qcow2$/;
const extensionsPath = /^\/version\/([^/]+)\/extensions\/official$/;

/** A placeholder that the stand-in for Proxmox can boot. The factory checks extension names only at this point. */
function diskImage(id: string, schematic: string, version: string): Answer {
  const extensions = schema.parse(parse(schematic)).customization?.systemExtensions?.officialExtensions ?? [];
  const unknown = extensions.find((name) => !officialExtensions.includes(name));
  if (unknown) return { status: 400, body: `no official extension ${unknown} for Talos ${version}\n` };
  const agent = extensions.includes('siderolabs/qemu-guest-agent');
  const body = placeholderImage({
    kind: 'talos',
    agent,
    image: { version, platform: 'nocloud', schematic: id, extensions },
  });
  return { status: 200, body };
}

export class ImageFactory {
  readonly #schematics = new Map<string, string>();

  constructor() {
    this.#register('customization: {}');
  }

  answer(method: string, path: string, body: string): Answer {
    if (method === 'POST' && path === '/schematics') return this.#register(body);
    if (talosReleases.includes(extensionsPath.exec(path)?.[1] ?? '')) {
      return { status: 200, body: JSON.stringify(officialExtensions.map((name) => ({ name }))) };
    }
    const [, id = '', version] = schematicPath.exec(path) ?? diskImagePath.exec(path) ?? [];
    const schematic = this.#schematics.get(id);
    if (!schematic || (version && !talosReleases.includes(version))) return { status: 404, body: 'not found\n' };
    return version ? diskImage(id, schematic, version) : { status: 200, body: schematic };
  }

  #register(given: string): Answer {
    try {
      const schematic = canonical(given);
      const id = createHash('sha256').update(schematic).digest('hex');
      this.#schematics.set(id, schematic);
      return { status: 201, body: `${JSON.stringify({ id, schematic })}\n` };
    } catch (error) {
      return { status: 400, body: `${(error as Error).message}\n` };
    }
  }
}
