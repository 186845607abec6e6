import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseVersion } from '../../src/distributions/k3s/release.ts';
import { node } from '../../src/settings/nodes.ts';
import { parseDuration } from '../../src/cluster/values.ts';
import { canonical } from '../../src/system/address.ts';
import { sh } from '../../src/system/shell.ts';

fc.configureGlobal({ seed: 1, numRuns: 200 });

const worker = node('workers');
const optional = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined });
const word = fc.stringMatching(/^[a-z][a-z0-9]{0,10}$/);

test('any node is read back as it was written', () => {
  const addresses = fc.oneof(fc.ipV4(), fc.ipV6(), fc.domain());
  const ports = optional(fc.integer({ min: 1, max: 65535 }));
  fc.assert(
    fc.property(optional(word), optional(word), addresses, ports, (name, user, address, port) => {
      const place = port ? `${address.includes(':') ? `[${address}]` : address}:${port}` : address;
      const read = worker.parse(`${name ? `${name}=` : ''}${user ? `${user}@` : ''}${place}`);
      expect([read.name, read.user, read.address, read.port]).toEqual([name, user, [canonical(address)], port ?? 22]);
    }),
  );
});

test('any text is refused as a node, or gives an address that is safe in a URL', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a1.:[]@=%/ -$\n{') }), (text) => {
      expect(worker.safeParse(text).data?.address[0] ?? 'refused').toMatch(/^[\w:][\w.:-]*$/);
    }),
  );
});

test('a version means the same with or without its v and its +k3s1', () => {
  const numbers = fc.tuple(fc.nat(9), fc.nat(99), fc.nat(99)).map((parts) => parts.join('.'));
  fc.assert(
    fc.property(numbers, fc.constantFrom('', 'v', 'V'), fc.constantFrom('', '+k3s1', '-K3S1'), (version, v, build) => {
      expect(parseVersion(v + version + build)).toBe(`v${version}+k3s1`);
      expect(() => parseVersion(v + version.replace(/\.\d+$/, '') + build)).toThrow('a whole version');
    }),
  );
});

test('a time is the sum of its parts, and needs a unit', () => {
  const seconds = fc.integer({ min: 10, max: 599 }).map((tenths) => tenths / 10);
  fc.assert(
    fc.property(fc.nat(23), fc.nat(59), seconds, fc.constantFrom('', ' '), (h, m, s, gap) => {
      expect(parseDuration(`${h}h${gap}${m}${gap}min${gap}${s}s`)).toBe(Math.round((h * 3600 + m * 60 + s) * 1000));
      expect(() => parseDuration(String(m))).toThrow('with its unit');
    }),
  );
});

test.each(['0s', '25h', '500ms', '-5m', '5m later'])('%s is refused as a time', (text) => {
  expect(() => parseDuration(text)).toThrow('expected a time');
});

test('any text reaches a shell command as the same text', () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'a \'"\\$`!*?~#&|;<>(){}[]=\n\t-é') });
  const texts = fc.oneof(tricky, fc.string({ unit: 'grapheme' }));
  fc.assert(
    fc.property(fc.array(texts, { minLength: 20, maxLength: 40 }), (words) => {
      const output = execFileSync('sh', ['-c', sh`printf '%s\0' ${words}`], { encoding: 'utf8' });
      expect(output.split('\0').slice(0, -1)).toEqual(words);
    }),
    { numRuns: 20 },
  );
});
