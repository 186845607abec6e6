// All that the servers share: what it needs, and carrying that out.
import type {
  Infrastructure,
  InfrastructureRecord,
  InfrastructureSurvey,
  InfrastructureVerb,
  Need,
} from '../../cluster/machines/infrastructure.ts';
import { isUnmade, type Machine, type MachineWork } from '../../cluster/machines/source.ts';
import { unique } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { UntrustedHostKey } from '../../system/ssh/errors.ts';
import type { SubnetRoute } from '../../system/ssh/pool.ts';
import { some } from '../../system/text.ts';
import { ADMIN_HOST_TIER, adminHostWork, surveyAdminHost } from './admin-host.ts';
import type { AdminTools } from './admin-tools.ts';
import type { Chore, SharedResource } from './chores/chore.ts';
import { keyPairs, ourKeyPairs, ourServerGroups, serverGroup } from './chores/compute.ts';
import { floatingIps } from './chores/floating-ips.ts';
import { network } from './chores/network.ts';
import { ports } from './chores/ports.ts';
import { securityGroups } from './chores/security-groups.ts';
import { floatingIpOn, our, ours, serverOf, type Estate } from './estate.ts';
import { SSH_PORT, vipPart } from './layout.ts';
import type { Project } from './project.ts';
import { describe } from './servers.ts';
import { ADMIN_HOST, adminHostOf } from './vm-spec.ts';
import type { Workshop } from './workshop.ts';

const SHARED_RESOURCES = [network, securityGroups, keyPairs, serverGroup, ports, floatingIps];
const ADMIN_TOOLS = 'admin-host.tools';
// The longest chain is a network, its subnet, the router's interface; and one round to see that nothing is left.
const MOST_ROUNDS = 6;

export class OpenStackInfrastructure implements Infrastructure {
  private readonly project: Project;
  private readonly workshop: Workshop;
  private readonly tools: AdminTools;
  private readonly realm: string;
  private wanted: 'as listed' | 'none' | undefined;

  constructor(project: Project, workshop: Workshop, tools: AdminTools, realm: string) {
    this.project = project;
    this.workshop = workshop;
    this.tools = tools;
    this.realm = realm;
  }

  get gateway(): Machine | undefined {
    const { estate } = this.project;
    return adminHostOf(estate.options) && describe(estate, ADMIN_HOST);
  }

  get route(): SubnetRoute {
    const { gateway, project } = this;
    const { vip, settings, defaultUser } = project.estate.options;
    const { address, state, user = defaultUser } = gateway ?? {};
    const front = vip && floatingIpOn(project.estate, our(project.estate, 'ports', vipPart(vip)));
    return {
      subnet: settings.subnet,
      gateway: address && state === 'on' ? { address, port: SSH_PORT, user } : undefined,
      publicAddresses: front ? { [vip]: front.floating_ip_address } : {},
    };
  }

  get record(): InfrastructureRecord | undefined {
    const ids = idsIn(this.project.estate);
    return ids.length > 0 ? { realm: this.realm, ids: Object.fromEntries(ids) } : undefined;
  }

  /** What is still to be provided, for the preflight. */
  get pending(): { chores: Chore[]; work: MachineWork[] } {
    if (this.wanted !== 'as listed') return { chores: [], work: [] };
    const { gateway } = this;
    return {
      chores: SHARED_RESOURCES.flatMap((sharedResource) => this.choresOf(sharedResource, 'provide')),
      work: gateway ? adminHostWork(gateway) : [],
    };
  }

  async survey(wanted: 'as listed' | 'none'): Promise<InfrastructureSurvey> {
    this.wanted = wanted;
    const [{ estate }, isRemoval] = [this.project, wanted === 'none'];
    const ofAdminHost = surveyAdminHost(estate, isRemoval);
    const ofTools = isRemoval ? undefined : await this.surveyTools(ofAdminHost.needs.length > 0);
    const obstacles = SHARED_RESOURCES.flatMap((sharedResource) =>
      (sharedResource.obstacles?.(estate, isRemoval) ?? []).map((message) => ({
        subject: sharedResource.subject,
        message,
      })),
    );
    return {
      needs: [
        ...SHARED_RESOURCES.flatMap((sharedResource) => this.needsOf(sharedResource)),
        ...ofAdminHost.needs,
        ...(ofTools?.needs ?? []),
      ],
      refusals: [...obstacles, ...ofAdminHost.refusals, ...(ofTools?.refusals ?? [])],
    };
  }

  async perform(verb: InfrastructureVerb, subject: string): Promise<void> {
    const sharedResource = SHARED_RESOURCES.find((one) => one.subject === subject);
    const { gateway, route } = this;
    if (sharedResource) await this.work(sharedResource, verb);
    else if (verb === 'release') await this.workshop.perform({ verb: 'delete', key: ADMIN_HOST });
    else if (subject === ADMIN_HOST && gateway) {
      for (const work of unique(adminHostWork(gateway).map((one) => one.verb))) {
        await this.workshop.perform({ verb: work, key: ADMIN_HOST });
      }
    } else if (route.gateway) await this.tools.provide(route.gateway);
    else throw new Error('the admin host is not running');
  }

  /** After a server is deleted, its port may be due for another address. */
  async renewPorts(): Promise<void> {
    for (const sharedResource of [ports, floatingIps]) await this.work(sharedResource, 'provide');
  }

  /** Decides afresh after each round, so no call is made twice, whatever became of its reply. */
  private async work(sharedResource: SharedResource, verb: InfrastructureVerb): Promise<void> {
    for (let round = 1; ; round++) {
      await this.project.refresh(sharedResource.collections);
      const chores = this.choresOf(sharedResource, verb);
      if (chores.length === 0) return;
      const calls = chores.flatMap(({ call }) => call ?? []);
      if (calls.length === 0 || round === MOST_ROUNDS) {
        throw new Error(`even now, ${some(chores.map(({ what }) => what))}`);
      }

      const results = await Promise.allSettled(calls.map((call) => this.project.api.call(call)));
      const failure = results.find((result) => result.status === 'rejected');
      if (!failure) continue;
      // The state is to know of what was made.
      await this.project.refresh(sharedResource.collections).catch(() => undefined);
      throw failure.reason;
    }
  }

  private choresOf(sharedResource: SharedResource, verb: InfrastructureVerb): Chore[] {
    const { estate } = this.project;
    return (this.wanted === 'none' ? sharedResource.removal(estate) : sharedResource.upkeep(estate)).filter(
      (one) => one.verb === verb,
    );
  }

  private needsOf(sharedResource: SharedResource): Need[] {
    const { subject, tier } = sharedResource;
    return (['provide', 'release'] as const).flatMap((verb) => {
      const chores = this.choresOf(sharedResource, verb);
      const [reasons, barsTheWay] = [chores.map(({ what }) => what), chores.some((one) => one.barsTheWay)];
      return chores.length > 0 ? [{ subject, verb, tier, reasons, barsTheWay }] : [];
    });
  }

  /** This need also stands for waiting until the admin host answers. */
  private async surveyTools(isWorkedOn: boolean): Promise<InfrastructureSurvey | undefined> {
    const { gateway, route } = this;
    if (!gateway) return undefined;
    const needing = (reasons: readonly string[], barsTheWay = false): InfrastructureSurvey => ({
      needs:
        reasons.length > 0
          ? [{ subject: ADMIN_TOOLS, verb: 'provide', tier: ADMIN_HOST_TIER + 1, reasons, barsTheWay }]
          : [],
      refusals: [],
    });
    if (isWorkedOn || !route.gateway) {
      return needing([isUnmade(gateway) ? 'kubectl, Helm and k9s are missing' : 'it has to answer, with its tools']);
    }
    try {
      return needing(
        (await this.tools.lacking(route.gateway)).map(({ name, version }) => `${name} ${version} is missing`),
      );
    } catch (error) {
      if (!(error instanceof UntrustedHostKey)) return needing([`it does not answer (${messageOf(error)})`], true);
      const message = `${messageOf(error).split('. ')[0] ?? ''}. Put the key in ssh-known-hosts, or delete the server, which is then made anew.`;
      return { needs: [], refusals: [{ subject: `openstack.${ADMIN_HOST}`, message }] };
    }
  }
}

function idsIn(estate: Estate): [string, string][] {
  const collections = ['networks', 'subnets', 'routers', 'security_groups', 'ports', 'floatingips'] as const;
  const adminHost = serverOf(estate, ADMIN_HOST);
  const ids: [string, string][] = [
    ...collections.flatMap((collection) =>
      [...ours(estate, collection).keys()].map((part): [string, string] => [
        `${collection}/${part}`,
        our(estate, collection, part)?.id ?? '',
      ]),
    ),
    ...ourKeyPairs(estate).map((name): [string, string] => [`keypairs/${name}`, name]),
    ...ourServerGroups(estate).map(({ id, name }): [string, string] => [`server_groups/${name}`, id]),
    ...(adminHost ? [[`servers/${ADMIN_HOST}`, adminHost.id] as [string, string]] : []),
  ];
  return ids.sort(([a], [b]) => a.localeCompare(b));
}
