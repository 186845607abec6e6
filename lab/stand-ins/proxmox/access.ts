import { randomUUID } from 'node:crypto';
import { fail, forbidden } from './errors.ts';
import { words } from './schema/parameters.ts';

export const everyPrivilege = words(`
  Datastore.Allocate Datastore.AllocateSpace Datastore.AllocateTemplate Datastore.Audit Group.Allocate
  Mapping.Audit Mapping.Modify Mapping.Use Permissions.Modify Pool.Allocate Pool.Audit Realm.Allocate
  Realm.AllocateUser SDN.Allocate SDN.Audit SDN.Use Sys.AccessNetwork Sys.Audit Sys.Console Sys.Incoming Sys.Modify
  Sys.PowerMgmt Sys.Syslog User.Modify VM.Allocate VM.Audit VM.Backup VM.Clone VM.Config.CDROM VM.Config.CPU
  VM.Config.Cloudinit VM.Config.Disk VM.Config.HWType VM.Config.Memory VM.Config.Network VM.Config.Options VM.Console
  VM.GuestAgent.Audit VM.GuestAgent.FileRead VM.GuestAgent.FileSystemMgmt VM.GuestAgent.FileWrite
  VM.GuestAgent.Unrestricted VM.Migrate VM.PowerMgmt VM.Replicate VM.Snapshot VM.Snapshot.Rollback`);

/** The smallest set of privileges for each purpose. */
export const privilegesTo = {
  manageVms: words(`
    VM.Allocate VM.Audit VM.Clone VM.PowerMgmt VM.GuestAgent.Audit VM.Config.CPU VM.Config.Memory VM.Config.Disk
    VM.Config.CDROM VM.Config.Network VM.Config.HWType VM.Config.Options VM.Config.Cloudinit
    Datastore.Audit Datastore.AllocateSpace Datastore.AllocateTemplate SDN.Use Sys.AccessNetwork`),
  runCloudController: words('VM.Audit VM.GuestAgent.Audit Sys.Audit'),
  runCsi: words('VM.Audit VM.Config.Disk Datastore.Allocate Datastore.AllocateSpace Datastore.Audit'),
};

/** An entry of the access control list. */
export interface Grant {
  path: string;
  privileges: string[];
  /** Whether it also holds beneath the path, as it does by default. */
  propagate?: boolean;
}

/** An API token, or root@pam. */
export class User {
  readonly id: string;
  readonly secret = randomUUID();
  grants: Grant[];

  constructor(id: string, grants: Grant[]) {
    const unknown = grants.flatMap((grant) => grant.privileges).find((name) => !everyPrivilege.includes(name));
    if (unknown) fail(`invalid privilege '${unknown}'`);
    this.id = id;
    this.grants = grants;
  }

  get isRoot(): boolean {
    return this.id === 'root@pam';
  }

  /** Each privilege, with 1 if it propagates. The deepest entry replaces those above it: they do not add up. */
  privilegesOn(path: string): Record<string, number> {
    const reaching = this.grants.filter(
      (grant) => grant.path === path || (grant.propagate !== false && path.startsWith(grant.path.replace(/\/?$/, '/'))),
    );
    const depth = Math.max(...reaching.map((grant) => grant.path.length));
    return Object.fromEntries(
      reaching
        .filter((grant) => grant.path.length === depth)
        .flatMap(({ privileges, propagate = true }) => privileges.map((name) => [name, Number(propagate)])),
    );
  }

  may(path: string, ...anyOf: string[]): boolean {
    const held = this.privilegesOn(path);
    return anyOf.some((name) => name in held);
  }

  check(path: string, ...anyOf: string[]): void {
    if (!this.may(path, ...anyOf)) throw forbidden(`${path}, ${anyOf.join('|')}`);
  }
}

export const root = new User('root@pam', [{ path: '/', privileges: everyPrivilege }]);
