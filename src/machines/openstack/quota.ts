// Checks the project's quotas. A quota that the cloud does not show is not checked.
import type { Problem } from '../../system/errors.ts';
import type { OpenStackApi } from './api.ts';

/** The additional amounts that are needed, by the keys of NOVA and CINDER or by Neutron's quota names. */
export type Demand = ReadonlyMap<string, number>;

interface Allowance {
  /** A negative limit means unlimited. */
  readonly limit?: number;
  readonly used?: number;
  readonly reserved?: number;
}

type Limits = Readonly<Record<string, readonly [limit: string, used: string]>>;

const NOVA: Limits = {
  instance: ['maxTotalInstances', 'totalInstancesUsed'],
  core: ['maxTotalCores', 'totalCoresUsed'],
  ram: ['maxTotalRAMSize', 'totalRAMUsed'],
  key_pair: ['maxTotalKeypairs', 'keyPairsUsed'],
  server_group: ['maxServerGroups', 'totalServerGroupsUsed'],
};

const CINDER: Limits = {
  volume: ['maxTotalVolumes', 'totalVolumesUsed'],
  gigabyte: ['maxTotalVolumeGigabytes', 'totalGigabytesUsed'],
};

const UNITS: Readonly<Record<string, string>> = {
  ram: 'MiB of memory',
  gigabyte: 'GiB of volumes',
  floatingip: 'floating IPs',
};

const NOT_SHOWN = [403, 404];

export async function quotaProblems(api: OpenStackApi, demand: Demand, keyPairsUsed: number): Promise<Problem[]> {
  const needed = [...demand].filter(([, amount]) => amount > 0);
  const needsAny = (matches: (name: string) => boolean): boolean => needed.some(([name]) => matches(name));

  const absolute = async (service: 'Nova' | 'Cinder', limits: Limits): Promise<[string, Allowance][]> => {
    if (!needsAny((name) => name in limits)) return [];
    const answer = await api.find<{ limits: { absolute: Record<string, number> } }>(service, '/limits', NOT_SHOWN);
    const figures: Record<string, number> = { ...answer?.limits.absolute, keyPairsUsed };
    return Object.entries(limits).map(([name, [limit, used]]) => [
      name,
      { limit: figures[limit], used: figures[used] },
    ]);
  };
  const ofNeutron = async (): Promise<[string, Allowance][]> => {
    if (!needsAny((name) => !(name in NOVA || name in CINDER))) return [];
    const path = `/quotas/${(await api.session()).project}/details`;
    const answer = await api.find<{ quota: Record<string, Allowance> }>('Neutron', path, NOT_SHOWN);
    return Object.entries(answer?.quota ?? {});
  };
  const answers = await Promise.all([absolute('Nova', NOVA), absolute('Cinder', CINDER), ofNeutron()]);
  const allowances = new Map(answers.flat());

  return needed.flatMap(([name, amount]) => {
    const { limit = -1, used: inUse = 0, reserved = 0 } = allowances.get(name) ?? {};
    const used = inUse + reserved;
    if (limit < 0 || used + amount <= limit) return [];
    const unit = UNITS[name] ?? `${name.replaceAll('_', ' ')}s`;
    const message = `is too small: ${limit} ${unit}, of which ${used} are in use, and ${amount} more are needed. Have the quota raised, or ask for less.`;
    return [{ subject: 'openstack.quota', message }];
  });
}
