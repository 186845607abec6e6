// The list of what this tool has installed. It is kept in the cluster, so reading it needs neither state nor Pulumi.
import { z } from 'zod';
import { refuse } from '../../system/errors.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';

const FORMAT = 1;
const NAME = 'homelab-k8s-add-ons';
// The inventory is a Secret, because a digest of Helm values could help to guess a password among them.
const SECRETS = '/api/v1/namespaces/kube-system/secrets';

const entry = z.object({
  reference: z.object({ apiVersion: z.string(), kind: z.string(), namespace: z.string(), name: z.string() }),
  /** The digest of the part when it last worked. It is missing while a change to the part is unfinished. */
  digest: z.string().optional(),
  /** For a release: its chart's version, the revision that this tool left, and how often it has been repaired. */
  version: z.string().optional(),
  revision: z.number().optional(),
  repairs: z.number().optional(),
  /** The time-out in seconds with which a release was last applied. Pulumi would upgrade it for a different one. */
  timeout: z.number().optional(),
});

const installed = z.object({
  name: z.string(),
  /** The settings that the add-on was installed with. `switch` is the one that turns the whole add-on off. */
  keys: z.array(z.string()),
  switch: z.string().optional(),
  provisioner: z.string().optional(),
  entries: z.array(entry),
});

export type Entry = z.infer<typeof entry>;
export type Installed = z.infer<typeof installed>;
export type Inventory = readonly Installed[];

export async function readInventory(api: KubernetesApi): Promise<Inventory> {
  const secret = await api.find<{ data: { inventory: string } }>(`${SECRETS}/${NAME}`);
  if (!secret) return [];
  const content: unknown = JSON.parse(Buffer.from(secret.data.inventory, 'base64').toString());
  if (z.object({ format: z.number() }).parse(content).format > FORMAT) {
    refuse('add-ons', 'a newer release of homelab-k8s installed them. Use that release.');
  }
  return z.object({ addOns: z.array(installed) }).parse(content).addOns;
}

export async function writeInventory(api: KubernetesApi, addOns: Inventory): Promise<void> {
  const path = `${SECRETS}/${NAME}`;
  if (addOns.length === 0) return api.delete(path);
  const data = { inventory: Buffer.from(JSON.stringify({ format: FORMAT, addOns })).toString('base64') };
  const stored = await api.find<{ data: typeof data }>(path);
  if (!stored) await api.create(SECRETS, { apiVersion: 'v1', kind: 'Secret', metadata: { name: NAME }, data });
  else if (stored.data.inventory !== data.inventory) await api.patch(path, { data });
}
