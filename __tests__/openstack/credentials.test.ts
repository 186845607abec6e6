import { expect, test } from '@jest/globals';
import { findCredentials } from '../../src/machines/openstack/credentials.ts';
import { scratchFolder, type Files } from '../support/scratch.ts';

/** The last of `more` is on line 7. */
const clouds = (more: string) => `clouds:
  school:
    auth:
      auth_url: https://cloud.example:5000/
      username: ada
      project_name: seminar
      ${more}
`;

function found(files: Files, variables: Record<string, string> = { OS_CLOUD: 'school' }) {
  const folder = scratchFolder({ 'secure.yaml': '', ...files });
  return findCredentials({ cloud: undefined, environment: { HOME: folder, ...variables }, folders: [folder] });
}

test('the password may be in secure.yaml, which counts before clouds.yaml', () => {
  const secure = 'clouds: {school: {auth: {password: new, user_domain_name: staff}}}';
  const { authUrl, auth } = found({ 'clouds.yaml': clouds('password: old'), 'secure.yaml': secure });
  expect(authUrl).toBe('https://cloud.example:5000/v3');
  expect(auth).toEqual({
    identity: {
      methods: ['password'],
      password: { user: { name: 'ada', domain: { name: 'staff' }, password: 'new' } },
    },
    scope: { project: { name: 'seminar', domain: { id: 'default' } } },
  });
});

test('beside a named cloud, variables give the password but not another project', () => {
  const variables = { OS_CLOUD: 'school', OS_PASSWORD: ' spaced \n', OS_PROJECT_ID: 'other' };
  const { secret, auth } = found({ 'clouds.yaml': clouds('') }, variables);
  expect(secret).toBe(' spaced ');
  expect(auth).toMatchObject({ scope: { project: { name: 'seminar' } } });
});

test('an application credential in variables is sent without a scope', () => {
  const variables = {
    OS_AUTH_URL: 'https://cloud.example/v3',
    OS_PROJECT_NAME: 'seminar',
    OS_INTERFACE: 'internalURL',
    OS_APPLICATION_CREDENTIAL_ID: 'abc',
    OS_APPLICATION_CREDENTIAL_SECRET: 'shh',
  };
  const credentials = found({}, variables);
  expect(credentials).toMatchObject({ interface: 'internal', tls: { rejectUnauthorized: true } });
  expect(credentials.auth).toEqual({
    identity: { methods: ['application_credential'], application_credential: { id: 'abc', secret: 'shh' } },
  });
});

test('a password of digits keeps its zeros, also in a file from Windows', () => {
  expect(found({ 'clouds.yaml': `\uFEFF${clouds('password: 00123').replaceAll('\n', '\r\n')}` }).secret).toBe('00123');
});

test.each(['"hunter2', 'hunter2: x', '@hunter2', '*hunter2'])('broken YAML does not quote the password %s', (text) => {
  const reading = () => found({ 'clouds.yaml': clouds(`password: ${text}`) });
  expect(reading).toThrow('cannot read');
  expect(reading).not.toThrow('hunter2');
});

test.each<[string, RegExp, string, Record<string, string>?]>([
  ['single sign-on', /is oidcpassword. Use a password or an/, 'password: x\n    auth_type: v3oidcpassword'],
  ['a missing password', /password is missing from school in/, ''],
  ['a mistyped cloud', /has no cloud shcool; it has school/, '', { OS_CLOUD: 'shcool' }],
  ['a cacert without a certificate', /holds no certificate/, 'password: x\n    cacert: clouds.yaml'],
  ['having no credentials', /has no credentials/, '', {}],
])('%s is refused', (_, message, more, variables = undefined) => {
  expect(() => found({ 'clouds.yaml': clouds(more) }, variables)).toThrow(message);
});
