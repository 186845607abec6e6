import { describe, expect, test } from '@jest/globals';
import { ONE_NODE, problemsOf, settingsOf } from '../support/settings.ts';

const CLEAN = `# Küche
control-planes:
  - {address: 192.0.2.11, user: pi}
  - {address: 192.0.2.12, user: pi}
schedule-on-control-planes: false
k3s:
  air-gap: true
  config: {selinux: true}
  registries: {configs: {nas: {tls: {insecure_skip_verify: true}}}}
hooks:
  before-join: |
    echo one
    echo two
`;

describe('a file as people save it', () => {
  test.each<[string, string | Buffer]>([
    ['a byte order mark', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['--- before and after', `---\n${CLEAN}---\n`],
    ['anchors and merge keys', `x-pi: &pi {user: pi}\n${CLEAN.replaceAll('user: pi', '<<: *pi')}`],
    ['yes and no', CLEAN.replaceAll('true', 'yes').replace('false', 'no')],
    ['On and OFF', CLEAN.replaceAll('true', 'On').replace('false', 'OFF')],
    ['true and false in quotes', CLEAN.replace(/true|false/g, '"$&"')],
  ])('with %s means the same', (_name, file) => {
    expect(settingsOf({ file })).toEqual(settingsOf({ file: CLEAN }));
  });

  test('what looks like a number stays as it was written', () => {
    const file = 'cluster-name: 1e3\ncontrol-planes: [{name: 007, address: 192.0.2.11, labels: {os: 22.10, ssd: yes}}]';
    expect(settingsOf({ file })).toMatchObject({
      'cluster-name': '1e3',
      'control-planes': [{ name: '007', labels: { os: '22.10', ssd: 'yes' } }],
    });
  });

  test('that holds only comments is valid, with the settings given as inputs', () => {
    expect(problemsOf({ file: '# later\n', inputs: { 'control-planes': '192.0.2.11' } })).toEqual([]);
  });

  test.each<[string, string | Buffer, RegExp]>([
    ['a tab', 'control-planes:\n\t- 192.0.2.11\n', /^cluster.yaml:2: indented with a tab/],
    [
      'a tab after a value',
      'control-planes:\n- address: 192.0.2.11\n\tuser: pi\n',
      /^cluster.yaml:3: indented with a tab/,
    ],
    ['a Markdown fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`, /^cluster.yaml:1: a Markdown fence/],
    ['a no-break space', `${ONE_NODE}cni:\u00a0flannel\ntimeout: 5m`, /^cluster.yaml:2: a no-break space/],
    ['a repeated key', ONE_NODE + ONE_NODE, /^cluster.yaml:2: the key control-planes is repeated/],
    ['a leading zero', `${ONE_NODE}api-vip: 010.0.0.1`, /^cluster.yaml:2: .*010.0.0.1 has a leading zero/],
    ['a leading zero in a range', `${ONE_NODE}pod-cidr: 010.42.0.0/16`, /^cluster.yaml:2: .*has a leading zero/],
    [
      'a size without a unit',
      `${ONE_NODE}talos:\n  install-disk: {size: 8192}`,
      /^cluster.yaml:3: .*with its unit.* not "8192"/,
    ],
    ['a mistake behind a merge key', `x-a: &a\n  cni: flanel\n<<: *a\n${ONE_NODE}`, /^cluster.yaml:2: cni: /],
    ['half a version', `${ONE_NODE}k3s-version: 1.30`, /^cluster.yaml:2: .*a whole version .* not "1.30"/],
    ['two documents', `${ONE_NODE}---\n${ONE_NODE}`, /^cluster.yaml:2: expected one YAML document/],
    ['an alias without an anchor', `${ONE_NODE}workers: *pis`, /^cluster.yaml:2: an alias has no finished anchor/],
    ['an alias of itself', `${ONE_NODE}workers: &a [*a]`, /^cluster.yaml:2: an alias has no finished anchor/],
    ['a list at the top', '- 192.0.2.11', /^cluster.yaml:1: expected keys and values/],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), /^cluster.yaml: it is not UTF-8 text; save it as UTF-8/],
    ['UTF-16 without a mark', Buffer.from(ONE_NODE, 'utf16le'), /^cluster.yaml: it is not UTF-8 text/],
    ['another encoding', Buffer.from(CLEAN, 'latin1'), /^cluster.yaml: .*save it as UTF-8/],
  ])('with %s is refused, with the place and the cause', (_name, file, problem) => {
    expect(problemsOf({ file })).toEqual([expect.stringMatching(problem)]);
  });
});
