// The machine secrets: a cluster's authorities and tokens, as `talosctl gen secrets` writes them.
import { z } from 'zod';
import { structured } from '../../system/fields.ts';
import type { Redactor } from '../../system/redaction.ts';
import { sha256 } from '../../system/text.ts';

const authority = z.object({ crt: z.base64(), key: z.base64() });
const bundle = z.object({
  cluster: z.object({ id: z.string(), secret: z.string() }),
  secrets: z.record(z.string(), z.string()),
  trustdinfo: z.object({ token: z.string() }),
  certs: z.object({
    etcd: authority,
    k8s: authority,
    k8saggregator: authority,
    os: authority,
    k8sserviceaccount: z.object({ key: z.base64() }),
  }),
});

export type Bundle = z.infer<typeof bundle>;

export function readBundle(text: string | undefined): Bundle | undefined {
  return bundle.safeParse(structured(text)).data;
}

/** Registers each secret separately, because a machine configuration holds them under other keys. */
export function redactBundle(redactor: Redactor, { cluster, secrets, trustdinfo, certs }: Bundle): void {
  const keys = Object.values(certs).map(({ key }) => key);
  for (const secret of [cluster.secret, trustdinfo.token, ...Object.values(secrets), ...keys]) redactor.add(secret);
}

/** The hash of the Kubernetes CA certificate, given in base64 as in a machine configuration. */
export function authorityHash(base64: string): string {
  return sha256(Buffer.from(base64, 'base64').toString().trim());
}
