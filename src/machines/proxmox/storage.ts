import type { Place } from './vm.ts';

export interface Storage {
  readonly content: readonly string[];
  readonly active: boolean;
  readonly shared: boolean;
  readonly freeMib: number;
}

/** Those that the token may see, by name. */
export async function storagesOn({ api, node }: Place): Promise<Map<string, Storage>> {
  const listed = await api.get<
    { storage: string; content: string; active?: number; shared?: number; avail?: number }[]
  >(`/nodes/${node}/storage`);
  return new Map(
    listed.map(({ storage, content, active, shared, avail = 0 }) => [
      storage,
      {
        content: content.split(','),
        active: Boolean(active),
        shared: Boolean(shared),
        freeMib: Math.floor(avail / 1024 ** 2),
      },
    ]),
  );
}
