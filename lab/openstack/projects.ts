// A project with one user who is only a member, and the files and variables that a cloud would hand that user.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { stringify } from 'yaml';
import { Account, type Login } from './account.ts';
import { publicUrl, region } from './services.ts';

export interface Membership {
  projectId: string;
  userId: string;
  member: Account;
}

export async function addProject(admin: Account, name: string): Promise<Membership> {
  const login = { username: `${name}-member`, password: randomBytes(12).toString('hex'), project: name };
  const make = async (kind: 'project' | 'user', fields: object): Promise<string> => {
    const body = { [kind]: { domain_id: 'default', ...fields } };
    return (await admin.call<Record<typeof kind, { id: string }>>('identity', 'POST', `${kind}s`, body))[kind].id;
  };
  const projectId = await make('project', { name });
  const userId = await make('user', { name: login.username, password: login.password });
  const { roles } = await admin.call<{ roles: [{ id: string }] }>('identity', 'GET', 'roles?name=member');
  await admin.call('identity', 'PUT', `projects/${projectId}/users/${userId}/roles/${roles[0].id}`);
  return { projectId, userId, member: new Account(login) };
}

export function writeCloudsYaml(file: string, { username, password, project }: Login, cacert: string): void {
  const domains = { user_domain_name: 'Default', project_domain_name: 'Default' };
  const auth = { auth_url: publicUrl('identity'), username, password, project_name: project, ...domains };
  const school = { auth, region_name: region, interface: 'public', identity_api_version: 3, cacert };
  writeFileSync(file, stringify({ clouds: { school } }));
}
