import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const fileWith = (registries: string) => ({ file: `${ONE_NODE}k3s:\n  registries: ${registries}` });

test('a mirror that is a bare list is refused with its line, and the key that it lacks', () => {
  const registries = '\n    mirrors:\n      docker.io:\n        - https://cache.example.org';
  expect(problemsOf(fileWith(registries))).toEqual([
    'cluster.yaml:5: k3s.registries.mirrors.docker.io: expected the key endpoint, with the list of URLs under it',
  ]);
});

test.each([
  ['{mirrors: [docker.io]}', /mirrors: expected one key for each registry/],
  ['{mirrors: {docker.io: "https://cache"}}', /expected the key endpoint/],
  ['{mirrors: {docker.io: {endpoint: "https://cache"}}}', /endpoint: expected a list of URLs/],
  ['{mirrors: {docker.io: {endpoints: ["https://cache"]}}}', /did you mean endpoint\?/],
  ['{mirrors: {docker.io: {endpoint: ["https://cache:port"]}}}', /endpoint\[0\]: expected a URL/],
  ['{mirrors: {docker.io: {endpoint: [{url: "https://cache"}]}}}', /endpoint\[0\]: expected a URL/],
  ['{mirrors: {docker.io: {rewrite: [a]}}}', /rewrite: expected a replacement/],
  ['{configs: {nas: {username: me}}}', /username: unknown key; expected auth or tls/],
  ['{configs: {nas: {auth: {user: me}}}}', /auth.user: unknown key/],
  ['{configs: {nas: {tls: {insecureSkipVerify: true}}}}', /insecure_skip_verify/],
  ['{configs: {nas: {tls: {insecure_skip_verify: maybe}}}}', /expected true or false/],
  ['{configs: {nas: {tls: {cert_file: /etc/client.crt}}}}', /cert_file and key_file together/],
])('%s is refused', (registries, problem) => {
  expect(problemsOf(fileWith(registries))).toEqual([expect.stringMatching(problem)]);
});

test('a login in the wrong place is not quoted', () => {
  const problems = problemsOf(fileWith('{configs: {nas: {auth: hunter2}}}'));
  expect(problems).toEqual([expect.stringContaining('expected the keys username and password')]);
  expect(problems.join()).not.toContain('hunter2');
});

test.each([
  '{mirrors: {"*": null, docker.io: {}}, configs: null}',
  '{mirrors: {docker.io: {endpoint: ["http://nas:5000/v2", "nas:5000"], rewrite: {"^a/(.*)": "b/$1"}}}}',
  '{configs: {"nas:5000": {auth: {username: 1234}, tls: {ca_file: /etc/ca.crt, insecure_skip_verify: true}}}}',
])('%s reaches the nodes as it is', (registries) => {
  expect(settingsOf(fileWith(registries)).k3s.registries).toStrictEqual(parse(registries));
});

test('insecure_skip_verify: yes is true, as it is to k3s', () => {
  const { registries } = settingsOf(fileWith('{configs: {nas: {tls: {insecure_skip_verify: yes}}}}')).k3s;
  expect(registries).toEqual({ configs: { nas: { tls: { insecure_skip_verify: true } } } });
});
