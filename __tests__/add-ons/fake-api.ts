import { derived } from './platform.ts';

/** An API that can only be read. An array stands for a list, and a list that is not given is empty. */
export function apiWith(objects: Record<string, unknown>) {
  const find = async (path: string) => {
    const found = objects[path.split('?')[0]];
    return Array.isArray(found) ? { items: found } : found;
  };
  return { find, get: async (path: string) => (await find(path)) ?? { items: [] } } as never;
}

export const addOnFor = (settings: object, name: string) =>
  derived(settings).platform.addOns.filter((addOn) => addOn.name === name)[0];
