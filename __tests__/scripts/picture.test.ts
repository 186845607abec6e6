import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';

test('the picture keeps spaces, text and colours, also across lines, and drops other control characters', () => {
  const input = 'NODE  <a> & b\r\n\n\x1b[1;32mone\ntwo\x1b[0m\x07 \x1b[Kend\n';
  const svg = execFileSync(process.execPath, ['--import', 'tsx', 'scripts/picture.ts'], { input, encoding: 'utf8' });
  expect([...svg.matchAll(/<text .*?>(.*)<\/text>/g)].map(([, row]) => row)).toEqual([
    'NODE  &lt;a&gt; &amp; b',
    '',
    '<tspan fill="#3fb950" font-weight="bold">one</tspan>',
    '<tspan fill="#3fb950" font-weight="bold">two</tspan> end',
  ]);
});
