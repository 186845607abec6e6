// What this tool has installed, kept in the cluster itself, so that it is known without state and without Pulumi.
import { z } from 'zod';
import { refuse } from '../../system/errors.ts';
import type { KubernetesApi } from '../api/kubernetes.ts';

const FORMAT = 1;
const NAME = 'homelab-k8s-add-ons';
// A Secret, because a digest of values could help to guess a password among them.
const SECRETS = '/api/v1/namespaces/kube-system/secrets';

const entry = z.object({
  reference: z.object({ apiVersion: z.string(), kind: z.string(), namespace: z.string(), name: z.string() }),
  /** Of the part as it was last seen working. Missing while it is claimed, but not yet in place. */
  digest: z.string().optional(),
  /** For a release: its chart's version, the revision that this tool left, and how often it has been repaired. */
  version: z.string().optional(),
  revision: z.number().optional(),
  repairs: z.number().optional(),
  /** The time-out that it was last applied with, in seconds. To Pulumi, another would be a reason to upgrade it. */
  timeout: z.number().optional(),
});

const installed = z.object({
  name: z.string(),
  /** The settings that it was installed with, and the one that turns all of it off. */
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
