// The plugin pulumi-resource-homelab. Its resources only store their inputs, so it changes and deletes nothing.
import { main } from '@pulumi/pulumi/provider/index.js';

/** Serves until Pulumi ends the process. */
export async function serveStateProvider(): Promise<never> {
  await main(
    {
      version: '1.0.0',
      create: (urn, inputs: unknown) => Promise.resolve({ id: urn.split('::').at(-1) ?? urn, outs: inputs }),
      update: (_id, _urn, _stored, inputs: unknown) => Promise.resolve({ outs: inputs }),
    },
    process.argv.slice(2),
  );
  return new Promise(() => undefined);
}
