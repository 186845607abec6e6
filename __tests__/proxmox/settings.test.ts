import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'yaml';
import { isRelease, partsOf } from '../../src/cluster/platform/add-on.ts';
import { parseSize } from '../../src/cluster/value-parsers.ts';
import { derive } from '../../src/settings/derive.ts';
import { Redactor } from '../../src/system/redaction.ts';
import { problemsOf, settingsOf } from '../support/settings.ts';

const STACK = '{stack: organization/infra/dev, output: it}';
const variables = { PVE: 'me@pve!vms=secret-of-vms', CCM: 'me@pve!ccm=secret-of-ccm', CSI: 'me@pve!csi=secret-of-csi' };

/** The worker is on line 2. */
const written = (worker: string, more = '', host = '') => ({
  variables,
  file: `control-planes: [{name: cp, count: 3, address: 192.0.2.11}]
workers: [${worker}]
proxmox-api-token: {env: PVE}
proxmox:
  hosts: {pve: {url: 192.0.2.2${host}}, shed: {url: 192.0.2.3, region: garden}}
  defaults: {template: 9000, subnet: 192.0.0.0/16, gateway: 192.0.2.1}
  ${more}`,
});
const specsFor = (worker: string) => derive(settingsOf(written(worker))).proxmox?.vmSpecs ?? [];

test('a group counts up in names, addresses, IDs and MAC addresses, and takes the hosts in turn', () => {
  const vmSpecs = specsFor('{name: w, count: 2, address: 192.0.2.99, proxmox: {vm-id: 210, mac: "bc:24:11:00:00:ff"}}');
  expect(vmSpecs.map(({ key, node, host, id, mac }) => [key, node.address, host, id, mac])).toEqual([
    ['cp-1', '192.0.2.11', 'pve', undefined, undefined],
    ['cp-2', '192.0.2.12', 'shed', undefined, undefined],
    ['cp-3', '192.0.2.13', 'pve', undefined, undefined],
    ['w-1', '192.0.2.99', 'pve', 210, 'bc:24:11:00:00:ff'],
    ['w-2', '192.0.2.100', 'shed', 211, 'bc:24:11:00:01:00'],
  ]);
});

test('a group that grows leaves its members as they were', () => {
  const group = (count: number, last: number) =>
    specsFor(`{name: w, count: ${count}, address: 192.0.3.${last}, proxmox: {vm-id: 210}}`);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 9 }), fc.nat(254), (count, more, last) => {
      const [small, large] = [group(count, last), group(count + more, last)];
      expect(large.slice(0, small.length)).toEqual(small);
      expect(new Set(large.map(({ node }) => node.address)).size).toBe(3 + count + more);
    }),
    { numRuns: 20 },
  );
});

test('a size means the same however its unit is spelt, and a bare number is refused', () => {
  const unit = fc.constantFrom('G', 'g', 'GB', 'GiB', ' GiB', 'Gi');
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 9000 }), unit, (amount, spelt) => {
      expect(parseSize(`${amount}${spelt}`)).toBe(parseSize(`${amount * 1024}MiB`));
      expect(() => parseSize(String(amount))).toThrow('a size with its unit');
    }),
  );
});

test.each([
  ['{name: w, count: 3, address: [192.0.2.21, 192.0.2.22]}', /or a list of 3/],
  ['{name: w, count: 1, address: 198.51.100.1}', /is not in the subnet/],
  ['{name: w, count: 1, address: 192.0.2.1}', /is the gateway/],
  ['{name: w, count: 1, address: 192.0.2.13}', /192\.0\.2\.13 is listed twice/],
  ['{address: 192.0.2.21, proxmox: true}', /needs a name/],
  ['{name: w, address: dhcp, proxmox: {agent: false}}', /is needed to learn an address/],
  ['{name: w, address: dhcp, proxmox: {host: attic}}', /expected pve or shed/],
  ['{name: w, address: dhcp, proxmox: {memory: 4096}}', /a size with its unit/],
  ['{name: w, address: dhcp, proxmox: {core: 4}}', /did you mean cores/],
  ['{name: w, count: 2, address: dhcp, proxmox: {vm-id: 9998}}', /9999 is the ID that owns the CSI/],
  ['{name: w, address: dhcp, proxmox: {config: {smbios1: serial=1}}}', /this tool sets that key/],
  ['{name: w, address: dhcp, proxmox: {config: {delete: scsi0}}}', /is an order to Proxmox/],
  ['{name: w, address: dhcp, proxmox: {image: {url: "https://example.org/a.qcow2"}}}', /expected sha256 or sha512/],
  ['{name: w, address: dhcp, proxmox: {existing: 300}}', /expected the one host that has the VM/],
  ['{name: w, address: dhcp, proxmox: {host: pve, existing: 300, cores: 4}}', /is never changed/],
])('%s is refused with its line', (worker, message) => {
  const problems = problemsOf(written(worker));
  expect(problems).toEqual([expect.stringMatching(message)]);
  expect(problems[0]).toMatch(/^cluster\.yaml:2: /);
});

test("offline, IDs, addresses and tokens may be another stack's outputs", () => {
  const worker = `{name: w, address: ${STACK}, proxmox: {host: pve, existing: ${STACK}}}`;
  expect(problemsOf(written(worker, '', `, token: ${STACK}`))).toEqual([]);
});

test('a token is refused in clear, and its secret is concealed even by itself', () => {
  const problems = problemsOf(written('', '', `, token: "${variables.CCM}"`));
  expect(problems).toEqual([expect.stringMatching(/^cluster\.yaml:5: proxmox\.hosts\.pve\.token: /)]);
  expect(problems[0]).not.toContain('secret-of-ccm');

  const redactor = new Redactor();
  settingsOf(written('', 'cloud-controller: {token: {env: CCM}}', ', csi-token: {env: CSI}'), redactor);
  expect(redactor.redact('secret-of-vms secret-of-ccm secret-of-csi')).not.toContain('secret-of');
});

describe('the cloud controller and the CSI driver', () => {
  const BOTH = 'cloud-controller: {token: {env: CCM}}\n  csi: {token: {env: CSI}, storage: tank}';

  test.each([
    ['proxmox-cloud-controller', 'ccm', { enabledControllers: ['cloud-node'], dnsPolicy: 'Default' }],
    ['proxmox-csi', 'csi', { storageClass: [{ name: 'proxmox', storage: 'tank' }] }],
  ])('%s has its own token in a Secret, and none in its values', (name, token, values) => {
    const { platform, spec } = derive(settingsOf(written('', BOTH)));
    const parts = platform.addOns.filter((addOn) => addOn.name === name).flatMap(partsOf);
    const [secret] = parts.flatMap((part) => (part.type === 'object' ? [JSON.parse(JSON.stringify(part.object))] : []));
    const config = atob(secret.data['config.yaml']);
    const access = { token_id: `me@pve!${token}`, token_secret: `secret-of-${token}`, insecure: false };
    expect(parse(config).clusters).toEqual([
      { url: 'https://192.0.2.2:8006/api2/json', region: 'pve', ...access },
      { url: 'https://192.0.2.3:8006/api2/json', region: 'garden', ...access },
    ]);
    expect(parts.find(isRelease)?.values).toMatchObject(values);
    expect(JSON.stringify(parts.find(isRelease))).not.toContain('secret-of');
    expect(spec.disabled).toContain('cloud-controller');
  });

  test.each([
    ['csi: {token: {env: CSI}}', '', /needs cloud-controller/],
    ['cloud-controller: true', '', /needs a token of its own for pve/],
    [BOTH, `, fingerprint: ${'AB'.repeat(32)}`, /cannot check one; give ca/],
  ])('%j%s is refused', (more, host, message) => {
    expect(problemsOf(written('', more, host))).toContainEqual(expect.stringMatching(message));
  });
});
