import { expect, test } from '@jest/globals';
import { Redactor } from '../../src/system/redaction.ts';

const SECRET = 'p@ss "word" (.*)\\';

function redactorFor(...secrets: string[]): Redactor {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

test.each([
  ['as it is', SECRET],
  ['in JSON', JSON.stringify(SECRET).slice(1, -1)],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in base64', btoa(SECRET)],
])('a secret is hidden %s', (_name, spelling) => {
  expect(redactorFor(SECRET).redact(`a ${spelling} b ${spelling}`)).toBe('a [secret] b [secret]');
});

test('a secret that came with a final line end is hidden without it', () => {
  expect(redactorFor('hunter2\r\n').redact(`hunter2 ${btoa('hunter2')}`)).toBe('[secret] [secret]');
});

test('each line of a key is hidden, but not its BEGIN and END lines', () => {
  const redactor = redactorFor('-----BEGIN KEY-----\r\nfirstlineofthekey\r\nsecondlineofthekey\r\n-----END KEY-----');
  expect(redactor.redact('-----BEGIN KEY----- secondlineofthekey')).toBe('-----BEGIN KEY----- [secret]');
});

test('a secret that holds another is hidden whole', () => {
  expect(redactorFor('hunter', 'hunter2-and-more').redact('hunter2-and-more')).toBe('[secret]');
});

test('an empty secret hides nothing', () => {
  expect(redactorFor('', ' \n').redact('a b')).toBe('a b');
});

test('a report is redacted at every depth', () => {
  expect(redactorFor(SECRET).redactData({ errors: [{ message: SECRET }], code: 1 })).toEqual({
    errors: [{ message: '[secret]' }],
    code: 1,
  });
});
