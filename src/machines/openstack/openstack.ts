// The machine source for OpenStack.
import type { InfrastructureRecord } from '../../cluster/machines/infrastructure.ts';
import type { MachineSource } from '../../cluster/machines/source.ts';
import { unique } from '../../system/collections.ts';
import { refuse } from '../../system/errors.ts';
import type { Run } from '../../system/run.ts';
import type { ToolContext } from './admin-tools.ts';
import { OpenStackApi } from './api.ts';
import type { Credentials } from './credentials.ts';
import { OpenStackInfrastructure } from './infrastructure.ts';
import { addressOf, owned, ownedServers, specOf } from './inventory.ts';
import { preflight } from './preflight.ts';
import { Project } from './project.ts';
import { Provisioner } from './provisioner.ts';
import { describe } from './servers.ts';
import { ADMIN_HOST, type OpenStackOptions } from './vm-spec.ts';

interface Access extends Omit<ToolContext, 'run'> {
  readonly credentials: Credentials;
  readonly runnerKeys: readonly string[];
  /** The infrastructure that the state knows. */
  readonly record: InfrastructureRecord | undefined;
}

export async function openOpenStack(run: Run, options: OpenStackOptions, access: Access): Promise<MachineSource> {
  const { credentials, runnerKeys, record } = access;
  const api = new OpenStackApi(run, credentials);
  const session = await api.session();
  const realm = `the project ${session.project} in ${session.region || 'its only region'}`;
  // In another project everything would seem to be missing, and would be created a second time.
  if (record && record.realm !== realm) {
    refuse('openstack', `${options.cluster} is in ${record.realm}, but ${credentials.source} lead to ${realm}.`);
  }
  const publicKeys = [...runnerKeys, ...(options.settings['public-keys']?.flat() ?? [])];
  const project = new Project(api, { options, publicKeys });
  const provisioner = new Provisioner(run, project);
  const infrastructure = new OpenStackInfrastructure(project, provisioner, { ...access, run }, realm);

  return {
    infrastructure,

    async survey() {
      const inventory = await project.survey();
      const keys = unique([...options.vmSpecs.map(({ key }) => key), ...ownedServers(inventory).keys()]);
      return keys.filter((key) => key !== ADMIN_HOST).map((key) => describe(inventory, key));
    },

    async settle() {
      const busy = await project.busyServers();
      if (busy.length === 0) return;
      await project.survey();
      // A server that is stuck must not keep the run from working on the others, or from deleting it.
      await Promise.allSettled(
        busy.map(({ id, name }) => provisioner.awaitIdle(name, id, 'Nova to finish with its server')),
      );
    },

    preflight(work) {
      const { changes, work: onAdminHost } = infrastructure.pending;
      return preflight(project, [...work, ...onAdminHost], changes);
    },

    async perform(work) {
      const { address } = specOf(project.inventory, work.key) ?? {};
      if (work.verb === 'create' && address && address !== addressOf(owned(project.inventory, 'ports', work.key))) {
        await infrastructure.renewPorts();
      }
      await provisioner.perform(work);
      return work.verb === 'delete' ? undefined : describe(project.inventory, work.key);
    },

    leaseOf(key) {
      const { address, cause } = describe(project.inventory, key);
      return address ? Promise.resolve(address) : Promise.reject(new Error(cause));
    },
  };
}
