// What a running VM tells of itself.
import { contains, familyOf } from '../../system/address.ts';
import { macIn, pathOf, titleOf, type Vm } from './vm.ts';

interface GuestInterface {
  'hardware-address'?: string;
  'ip-addresses'?: { 'ip-address': string; prefix: number }[];
}

/** The address on its first network card. A VIP that it holds is a network of one, and so passed over. */
export async function leaseOf(vm: Vm, subnet: string | undefined): Promise<string> {
  const { result } = await vm.place.api.get<{ result: GuestInterface[] }>(`${pathOf(vm)}/agent/network-get-interfaces`);
  const lease = result
    .filter((card) => card['hardware-address']?.toLowerCase() === macIn(vm.config.net0))
    .flatMap((card) => card['ip-addresses'] ?? [])
    .filter(({ prefix }) => prefix !== 32)
    .map((held) => held['ip-address'])
    .find((address) =>
      subnet ? contains(subnet, address) : familyOf(address) === 'IPv4' && !address.startsWith('169.254.'),
    );
  if (lease === undefined) throw new Error(`${titleOf(vm)} has no address${subnet ? ` in ${subnet}` : ''} yet`);
  return lease;
}
