import { execFile } from 'node:child_process';
import { randomUUID, X509Certificate } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';

export interface Identity {
  key: string;
  /** The leaf alone: pveproxy does not send its authority. */
  cert: string;
  /** SHA-256, as Proxmox shows it. */
  fingerprint: string;
}

/** A new pve-root-ca, and from it a certificate for each node. */
export async function issueCertificates<Named extends { name: string; address: string }>(
  nodes: Named[],
): Promise<{ ca: string; certified: (Named & Identity)[] }> {
  const folder = await mkdtemp(`${tmpdir()}/pve-`);
  const read = (file: string): Promise<string> => readFile(`${folder}/${file}`, 'utf8');
  const issue = (file: string, subject: string, extensions: string[], ...signer: string[]): Promise<unknown> => {
    const request = 'req -x509 -config /dev/null -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 730';
    const output = ['-subj', subject, '-keyout', `${file}.key`, '-out', `${file}.pem`];
    const added = extensions.flatMap((extension) => ['-addext', extension]);
    return promisify(execFile)('openssl', [...request.split(' '), ...output, ...added, ...signer], { cwd: folder });
  };
  const certify = async (node: Named): Promise<Named & Identity> => {
    const { name, address } = node;
    const extensions = [
      'basicConstraints=CA:FALSE',
      `subjectAltName=IP:127.0.0.1,DNS:localhost,IP:${address},DNS:${name}`,
    ];
    const subject = `/OU=PVE Cluster Node/O=Proxmox Virtual Environment/CN=${name}`;
    await issue(name, subject, extensions, '-CA', 'pve-root-ca.pem', '-CAkey', 'pve-root-ca.key');
    const cert = await read(`${name}.pem`);
    return { ...node, cert, key: await read(`${name}.key`), fingerprint: new X509Certificate(cert).fingerprint256 };
  };
  try {
    const subject = `/CN=Proxmox Virtual Environment/OU=${randomUUID()}/O=PVE Cluster Manager CA`;
    await issue('pve-root-ca', subject, ['basicConstraints=critical,CA:TRUE']);
    return { ca: await read('pve-root-ca.pem'), certified: await Promise.all(nodes.map(certify)) };
  } finally {
    await rm(folder, { recursive: true });
  }
}
