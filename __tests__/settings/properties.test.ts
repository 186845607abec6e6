import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { holds, parseRange } from '../../src/addons/address-pool.ts';
import { chartVersion } from '../../src/addons/parts.ts';
import { parseVersion } from '../../src/distributions/k3s/release.ts';
import { talosVersion } from '../../src/distributions/talos/settings.ts';
import { node } from '../../src/settings/nodes.ts';
import { parseCidr, parseDuration, parseSize } from '../../src/cluster/value-parsers.ts';
import { canonical, countUp, networkOf } from '../../src/system/address.ts';
import { listOf, parsed } from '../../src/system/fields.ts';
import { quote, sh } from '../../src/system/shell.ts';

fc.configureGlobal({ seed: 1, numRuns: 200 });

const worker = node('worker');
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
  const numbers = fc
    .tuple(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 30, max: 99 }), fc.nat(99))
    .map((parts) => parts.join('.'));
  fc.assert(
    fc.property(numbers, fc.constantFrom('', 'v', 'V'), fc.constantFrom('', '+k3s1', '-K3S1'), (version, v, build) => {
      expect(parseVersion(v + version + build)).toBe(`v${version}+k3s1`);
      expect(() => parseVersion(v + version.replace(/\.\d+$/, '') + build)).toThrow('a whole version');
    }),
  );
});

test("Talos's version and a chart's may have their v in any case, or none", () => {
  fc.assert(
    fc.property(fc.nat(99), fc.constantFrom('', 'v', 'V'), (patch, v) => {
      expect(talosVersion.parse(`${v}1.12.${patch}`)).toBe(`v1.12.${patch}`);
      expect(chartVersion.parse(`${v}1.12.${patch}`)).toBe(`${v.toLowerCase()}1.12.${patch}`);
      expect([talosVersion, chartVersion].map((one) => one.safeParse(`${v}1.${patch}`).success)).toEqual([
        false,
        false,
      ]);
    }),
  );
});

test('a list of nodes means the same whatever stands between them', () => {
  const between = fc.constantFrom(',', ' ', ' , ', '\n', ',\r\n', '\t', ' # spare, for now\n', ',# x\n');
  const entry = fc.tuple(fc.oneof(fc.ipV4(), fc.ipV6()), fc.constantFrom('', '"', "'"), between);
  fc.assert(
    fc.property(fc.array(entry, { minLength: 1 }), (entries) => {
      const text = entries.map(([address, mark, gap]) => mark + address + mark + gap).join('');
      const nodes = listOf(worker, 500).parse(text);
      expect(nodes.flatMap(({ address }) => address)).toEqual(entries.map(([address]) => canonical(address)));
    }),
  );
});

test('a range holds its ends and nothing beyond them, and is refused backwards', () => {
  const starts = fc.tuple(fc.constantFrom('10.0.0.1', 'fd00::1'), fc.nat(2 ** 20)).map((start) => countUp(...start));
  const pool = listOf(parsed(parseRange), 1);
  fc.assert(
    fc.property(starts, fc.integer({ min: 1, max: 70_000 }), fc.constantFrom('-', ' - ', '–'), (first, size, dash) => {
      const last = countUp(first, size);
      const [range] = pool.parse(first + dash + last);
      expect(range).toEqual({ first, last });
      expect([-1, 0, size, size + 1].map((step) => holds(range, countUp(first, step)))).toEqual([
        false,
        true,
        true,
        false,
      ]);
      expect(pool.safeParse(last + dash + first).error?.message).toContain('from its lower address');
    }),
  );
});

test('a CIDR is the range of all its addresses, and must be written by its start', () => {
  fc.assert(
    fc.property(fc.ipV4(), fc.nat(31), (address, prefix) => {
      const cidr = networkOf(`${address}/${prefix}`);
      const [first] = cidr.split('/');
      expect(parseRange(cidr)).toEqual({ first, last: countUp(first, 2 ** (32 - prefix) - 1) });
      expect(() => parseCidr(`${countUp(first, 1)}/${prefix}`)).toThrow(`the start of its range, ${cidr}`);
    }),
  );
});

test('a size means the same in every spelling of its unit, and needs one', () => {
  const units = fc.constantFrom<[string, number]>(['M', 1], ['G', 1024], ['g', 1024], ['T', 1024 ** 2]);
  const endings = fc.constantFrom('', 'B', 'b', 'i', 'iB');
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 99_999 }),
      fc.constantFrom('', ' '),
      units,
      endings,
      (amount, gap, [unit, mib], ending) => {
        expect(parseSize(`${amount}${gap}${unit}${ending}`)).toBe(amount * mib);
        expect(() => parseSize(String(amount))).toThrow('with its unit');
      },
    ),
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

test('any text survives a shell that starts another, as SSH and sudo do', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a \'"\\$`*;\n') }), (text) => {
      const command = `sh -c ${quote(sh`printf %s ${text}`)}`;
      expect(execFileSync('sh', ['-c', command], { encoding: 'utf8' })).toBe(text);
    }),
    { numRuns: 30 },
  );
});
