import { expect, test } from '@jest/globals';
import { pickOutput } from '../../src/pulumi/stack-references.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { exportedSecret } from '../support/pulumi-stack.ts';

const outputs = {
  endpoint: 'https://192.0.2.10:6443',
  nodes: [{ address: '192.0.2.11' }, { address: '192.0.2.12', token: exportedSecret('node-token') }],
  login: exportedSecret({ password: 'hunter2', pin: 4711 }),
};

function pick(output: string) {
  const redactor = new Redactor();
  const value = pickOutput(outputs, 'infra', output, redactor);
  return [value, redactor.redact(JSON.stringify(value))];
}

test('a reference can go into an output', () => {
  expect(pick('nodes[1].address')).toEqual(['192.0.2.12', '"192.0.2.12"']);
});

test('a secret output stays secret, whether the reference names it, its parent or a part of it', () => {
  expect(pick('login')).toEqual([{ password: 'hunter2', pin: 4711 }, '{"password":"[secret]","pin":[secret]}']);
  expect(pick('login.password')).toEqual(['hunter2', '"[secret]"']);
  expect(pick('nodes[1]')[1]).toBe('{"address":"192.0.2.12","token":"[secret]"}');
});

test('a misspelt output gets a suggestion, unless the suggestion is part of a secret', () => {
  expect(() => pick('endpoints')).toThrow('the stack infra has no output endpoints; did you mean endpoint?');
  expect(() => pick('login.passwort')).toThrow(/has no output login\.passwort$/);
});
