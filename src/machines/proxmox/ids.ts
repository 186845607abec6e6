import { ProxmoxError } from './api.ts';
import { plotOf, type Estate } from './estate.ts';
import { CSI_ID, type Place, type Vm } from './vm.ts';
import type { Wish } from './vm-spec.ts';

export async function isFree({ api }: Place, vmid: number): Promise<boolean> {
  return api.get('/cluster/nextid', { vmid }).then(
    () => true,
    (error: unknown) => {
      if (error instanceof ProxmoxError && error.status === 400) return false;
      throw error;
    },
  );
}

/** Hands out IDs to VMs that are made together. */
export class Ids {
  /** Proxmox reserves no ID until a VM has it. */
  private readonly claimed = new Set<string>();

  async choose(estate: Estate, place: Place, wish: Wish, preferred: number | undefined): Promise<number> {
    if (wish.id !== undefined) return wish.id;
    const others = estate.options.wishes.filter((other) => other !== wish).map((other) => plotOf(estate, other));
    const claim = async (id: number): Promise<boolean> => {
      const name = `${place.realm}/${id}`;
      const isSpokenFor = others.some(
        (other) => other.id === id && estate.places.get(other.host)?.realm === place.realm,
      );
      if (this.claimed.has(name) || isSpokenFor || id === CSI_ID) return false;
      this.claimed.add(name);
      return isFree(place, id);
    };
    if (preferred !== undefined && (await claim(preferred))) return preferred;
    let id = Number(await place.api.get<string>('/cluster/nextid'));
    while (!(await claim(id))) id += 1;
    return id;
  }

  release({ place, id }: Vm): void {
    this.claimed.delete(`${place.realm}/${id}`);
  }
}
