import { PulumiStateStore } from '../../src/pulumi/state-store.ts';
import type { Pulumi, StackRef } from '../../src/pulumi/workspace.ts';

export function storeOn({ run, workspace, name }: StackRef) {
  const pulumi = { workspace: async () => workspace } as unknown as Pulumi;
  return new PulumiStateStore({ run, pulumi, name, location: { backend: 'BACKEND', passphrase: '' } });
}
