// Surveys and changes what the servers share: the network, security groups, ports, floating IPs and the admin host.
import type {
  InfrastructureRecord,
  InfrastructureSurvey,
  InfrastructureVerb,
  InfrastructureChange,
} from '../../cluster/machines/infrastructure.ts';
import { isUncreated, type Infrastructure, type Machine, type MachineWork } from '../../cluster/machines/source.ts';
import { unique } from '../../system/collections.ts';
import { messageOf } from '../../system/errors.ts';
import { UntrustedHostKey } from '../../system/ssh/errors.ts';
import type { SubnetRoute } from '../../system/ssh/pool.ts';
import { listFirst } from '../../system/text.ts';
import { ADMIN_HOST_LAYER, adminHostWork, surveyAdminHost } from './admin-host.ts';
import { installTools, missingTools, type ToolContext } from './admin-tools.ts';
import type { Change, SharedResource } from './changes/change.ts';
import { keyPairs, ownedKeyPairs, ownedServerGroups, serverGroup } from './changes/compute.ts';
import { network } from './changes/network.ts';
import { floatingIps, ports } from './changes/ports.ts';
import { securityGroups } from './changes/security-groups.ts';
import { floatingIpOn, owned, ownedByPart, serverOf } from './inventory.ts';
import { SSH_PORT, vipPart } from './network-layout.ts';
import type { Project } from './project.ts';
import type { Provisioner } from './provisioner.ts';
import { NEUTRON_COLLECTIONS } from './resources.ts';
import { describe } from './servers.ts';
import { ADMIN_HOST, adminHostOf } from './vm-spec.ts';

const SHARED_RESOURCES = [network, securityGroups, keyPairs, serverGroup, ports, floatingIps];
const ADMIN_TOOLS = 'admin-host.tools';
// The longest chain is the network, its subnet and the router's interface. A last round sees that nothing is left.
const MAX_ROUNDS = 6;

export class OpenStackInfrastructure implements Infrastructure {
  private wanted: 'as listed' | 'none' | undefined;

  constructor(
    private readonly project: Project,
    private readonly provisioner: Provisioner,
    private readonly tools: ToolContext,
    private readonly realm: string,
  ) {}

  get gateway(): Machine | undefined {
    const { inventory } = this.project;
    return adminHostOf(inventory.options) && describe(inventory, ADMIN_HOST);
  }

  get route(): SubnetRoute {
    const { gateway, project } = this;
    const { vip, settings, defaultUser } = project.inventory.options;
    const { address, state, user = defaultUser } = gateway ?? {};
    const floatingIp = vip && floatingIpOn(project.inventory, owned(project.inventory, 'ports', vipPart(vip)));
    return {
      subnet: settings.subnet,
      gateway: address && state === 'on' ? { address, port: SSH_PORT, user } : undefined,
      publicAddresses: floatingIp ? { [vip]: floatingIp.floating_ip_address } : {},
    };
  }

  get record(): InfrastructureRecord | undefined {
    const { inventory } = this.project;
    const ids = new Map<string, string>();
    for (const collection of NEUTRON_COLLECTIONS) {
      for (const part of ownedByPart(inventory, collection).keys()) {
        ids.set(`${collection}/${part}`, owned(inventory, collection, part)?.id ?? '');
      }
    }
    for (const name of ownedKeyPairs(inventory)) ids.set(`keypairs/${name}`, name);
    for (const { id, name } of ownedServerGroups(inventory)) ids.set(`server_groups/${name}`, id);
    const adminHost = serverOf(inventory, ADMIN_HOST);
    if (adminHost) ids.set(`servers/${ADMIN_HOST}`, adminHost.id);
    const sorted = [...ids].sort(([a], [b]) => a.localeCompare(b));
    return ids.size > 0 ? { realm: this.realm, ids: Object.fromEntries(sorted) } : undefined;
  }

  /** What is still to be provided, for the preflight check. */
  get pending(): { changes: Change[]; work: MachineWork[] } {
    if (this.wanted !== 'as listed') return { changes: [], work: [] };
    const { gateway } = this;
    return {
      changes: SHARED_RESOURCES.flatMap((resource) => this.changesOf(resource, 'provide')),
      work: gateway ? adminHostWork(gateway) : [],
    };
  }

  async survey(wanted: 'as listed' | 'none'): Promise<InfrastructureSurvey> {
    this.wanted = wanted;
    const isRemoval = wanted === 'none';
    const ofAdminHost = surveyAdminHost(this.project.inventory, isRemoval);
    const ofTools = isRemoval ? [] : [await this.surveyTools(ofAdminHost.changes.length > 0)];
    const ofResources = SHARED_RESOURCES.map((resource) => this.surveyResource(resource));
    const all = [...ofResources, ofAdminHost, ...ofTools];
    return { changes: all.flatMap((one) => one.changes), refusals: all.flatMap((one) => one.refusals) };
  }

  async perform(verb: InfrastructureVerb, subject: string): Promise<void> {
    const resource = SHARED_RESOURCES.find((one) => one.subject === subject);
    const { gateway, route } = this;
    if (resource) await this.converge(resource, verb);
    else if (verb === 'release') await this.provisioner.perform({ verb: 'delete', key: ADMIN_HOST });
    else if (subject === ADMIN_HOST && gateway) {
      for (const work of unique(adminHostWork(gateway).map((one) => one.verb))) {
        await this.provisioner.perform({ verb: work, key: ADMIN_HOST });
      }
    } else if (route.gateway) await installTools(this.tools, route.gateway);
    else throw new Error('the admin host is not running');
  }

  /** Once a server is deleted, its port can be replaced by one with the address in the settings. */
  async renewPorts(): Promise<void> {
    for (const resource of [ports, floatingIps]) await this.converge(resource, 'provide');
  }

  /** Reads the resources again before each round, so that a lost reply never leads to a duplicate. */
  private async converge(resource: SharedResource, verb: InfrastructureVerb): Promise<void> {
    for (let round = 1; ; round++) {
      await this.project.refresh(resource.collections);
      const changes = this.changesOf(resource, verb);
      if (changes.length === 0) return;
      const calls = changes.flatMap(({ call }) => call ?? []);
      if (calls.length === 0 || round === MAX_ROUNDS) {
        throw new Error(`the changes did not take effect: ${listFirst(changes.map(({ reason }) => reason))}`);
      }

      const results = await Promise.allSettled(calls.map((call) => this.project.api.call(call)));
      const failure = results.find((result) => result.status === 'rejected');
      if (!failure) continue;
      // The state must record what was created before the failure.
      await this.project.refresh(resource.collections).catch(() => undefined);
      throw failure.reason;
    }
  }

  private changesOf(resource: SharedResource, verb: InfrastructureVerb): Change[] {
    const { inventory } = this.project;
    const changes = this.wanted === 'none' ? resource.removal(inventory) : resource.reconcile(inventory);
    return changes.filter((one) => one.verb === verb);
  }

  private surveyResource(resource: SharedResource): InfrastructureSurvey {
    const { subject, layer } = resource;
    const steps = (['provide', 'release'] as const).flatMap((verb): InfrastructureChange[] => {
      const changes = this.changesOf(resource, verb);
      if (changes.length === 0) return [];
      const reasons = changes.map(({ reason }) => reason);
      return [{ subject, verb, layer, reasons, blocksAccess: changes.some((one) => one.blocksAccess) }];
    });
    const problems = resource.problems?.(this.project.inventory, this.wanted === 'none') ?? [];
    return { changes: steps, refusals: problems.map((message) => ({ subject, message })) };
  }

  /** The step that installs the tools also waits until the admin host answers. */
  private async surveyTools(adminHostWillChange: boolean): Promise<InfrastructureSurvey> {
    const { gateway, route } = this;
    const step = { subject: ADMIN_TOOLS, verb: 'provide', layer: ADMIN_HOST_LAYER + 1 } as const;
    const needing = (reasons: readonly string[], blocksAccess = false): InfrastructureSurvey => ({
      changes: reasons.length > 0 ? [{ ...step, reasons, blocksAccess }] : [],
      refusals: [],
    });
    if (!gateway) return needing([]);
    if (adminHostWillChange || !route.gateway) {
      return needing([isUncreated(gateway) ? 'kubectl, Helm and k9s are missing' : 'they are checked once it answers']);
    }
    try {
      const missing = await missingTools(this.tools, route.gateway);
      return needing(missing.map(({ name, version }) => `${name} ${version} is missing`));
    } catch (error) {
      if (!(error instanceof UntrustedHostKey)) return needing([`it does not answer (${messageOf(error)})`], true);
      const message = `${messageOf(error).split('. ')[0] ?? ''}. Put the key in ssh-known-hosts, or delete the server, which is then created again.`;
      return { changes: [], refusals: [{ subject: `openstack.${ADMIN_HOST}`, message }] };
    }
  }
}
