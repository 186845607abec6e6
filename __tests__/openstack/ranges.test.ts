import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { holds, type Range } from '../../src/addons/address-pool.ts';
import { blocksOf, sizeOf, without } from '../../src/machines/openstack/ranges.ts';

const at = (position: number) => [3, 2, 1, 0].map((place) => Math.floor(position / 256 ** place) % 256).join('.');
const positionOf = (address: string) => address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
const between = (min: number, max: number) =>
  fc
    .tuple(fc.integer({ min, max }), fc.integer({ min, max }))
    .map((ends): Range => ({ first: at(Math.min(...ends)), last: at(Math.max(...ends)) }));
const addressesIn = (range: Range) => Array.from({ length: sizeOf(range) }, (_, n) => at(positionOf(range.first) + n));

test.each([0, 2 ** 31 - 20, 2 ** 32 - 41])(
  'exactly the addresses outside the holes are left, in order (from %i)',
  (start) => {
    const range = between(start, start + 40);
    fc.assert(
      fc.property(range, fc.array(range, { maxLength: 4 }), (whole, holes) => {
        const left = addressesIn(whole).filter((address) => !holes.some((hole) => holds(hole, address)));
        expect(without(whole, holes).flatMap(addressesIn)).toEqual(left);
      }),
    );
  },
);

test('the blocks of a range are CIDRs that cover it exactly, and no two could be one', () => {
  fc.assert(
    fc.property(between(0, 2 ** 32 - 1), (range) => {
      let [next, before] = [positionOf(range.first), 0];
      for (const [address, prefix = '32'] of blocksOf(range).map((block) => block.split('/'))) {
        const size = 2 ** (32 - Number(prefix));
        expect([positionOf(address), next % size]).toEqual([next, 0]);
        expect(size === before && next % (2 * size) === size).toBe(false);
        [next, before] = [next + size, size];
      }
      expect(next).toBe(positionOf(range.last) + 1);
    }),
  );
});
