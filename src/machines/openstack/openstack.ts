import type { InfrastructureRecord } from '../../cluster/machines/infrastructure.ts';
import type { Machine, MachineSource, MachineWork } from '../../cluster/machines/source.ts';
import { unique } from '../../system/collections.ts';
import { refuse, type Problem } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import { AdminTools, type Supplies } from './admin-tools.ts';
import { OpenStackApi } from './api.ts';
import type { Credentials } from './credentials.ts';
import { addressOf, our, ourServers, wishOf } from './estate.ts';
import { OpenStackInfrastructure } from './infrastructure.ts';
import { preflight } from './preflight.ts';
import { Project } from './project.ts';
import { describe } from './servers.ts';
import { ADMIN_HOST, type OpenStackOptions } from './vm-spec.ts';
import { Workshop } from './workshop.ts';

export interface Access extends Supplies {
  readonly credentials: Credentials;
  readonly runnerKeys: readonly string[];
  /** What the state has. */
  readonly record: InfrastructureRecord | undefined;
}

export async function openOpenStack(run: Run, options: OpenStackOptions, access: Access): Promise<MachineSource> {
  const { credentials, runnerKeys, record } = access;
  const api = new OpenStackApi(run, credentials);
  const session = await api.session();
  const realm = `the project ${session.project} in ${session.region || 'its only region'}`;
  // There everything would seem to be missing, and be made a second time.
  if (record && record.realm !== realm) {
    refuse('openstack', `${options.cluster} is in ${record.realm}, but ${credentials.source} lead to ${realm}.`);
  }
  const project = new Project(api, {
    options,
    publicKeys: [...runnerKeys, ...(options.settings['public-keys']?.flat() ?? [])],
  });
  const workshop = new Workshop(run, project);
  const infrastructure = new OpenStackInfrastructure(project, workshop, new AdminTools(run, access), realm);
  return new OpenStack(project, workshop, infrastructure);
}

class OpenStack implements MachineSource {
  readonly infrastructure: OpenStackInfrastructure;
  private readonly project: Project;
  private readonly workshop: Workshop;

  constructor(project: Project, workshop: Workshop, infrastructure: OpenStackInfrastructure) {
    this.project = project;
    this.workshop = workshop;
    this.infrastructure = infrastructure;
  }

  async survey(): Promise<Machine[]> {
    const estate = await this.project.survey();
    const keys = unique([...estate.options.wishes.map(({ key }) => key), ...ourServers(estate).keys()]);
    return keys.filter((key) => key !== ADMIN_HOST).map((key) => describe(estate, key));
  }

  async settle(): Promise<void> {
    const { project, workshop } = this;
    const busy = await project.busyServers();
    if (busy.length === 0) return;
    await project.survey();
    const waits = busy.map(({ id, name }) => workshop.atRest(name, id, 'Nova to finish with its server'));
    // One that is stuck must not keep the run from the others, nor from deleting it.
    await Promise.allSettled(waits);
  }

  preflight(work: readonly MachineWork[]): Promise<Problem[]> {
    const { chores, work: onAdminHost } = this.infrastructure.pending;
    return preflight(this.project, [...work, ...onAdminHost], chores);
  }

  async perform(work: MachineWork): Promise<Machine | undefined> {
    const { project } = this;
    const { address } = wishOf(project.estate, work.key) ?? {};
    if (work.verb === 'create' && address && address !== addressOf(our(project.estate, 'ports', work.key))) {
      await this.infrastructure.renewPorts();
    }
    await this.workshop.perform(work);
    return work.verb === 'delete' ? undefined : describe(project.estate, work.key);
  }

  leaseOf(key: string): Promise<string> {
    const { address, cause } = describe(this.project.estate, key);
    return address ? Promise.resolve(address) : Promise.reject(new Error(cause));
  }
}
