// A real S3 server, MinIO, on the loopback of the lab's network. It needs a lab that is up with --addons.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { eventually, execute } from './lab.ts';

export interface S3 {
  /** http://127.0.0.1:<port>, for path-style requests. */
  endpoint: string;
  region: string;
  bucket: string;
  accessKey: string;
  secretKey: string;
  /** Sends a signed request for a path under the bucket, such as `?list-type=2`. Further arguments go to curl. */
  request: (method: string, path: string, ...args: string[]) => Promise<string>;
  stop: () => Promise<void>;
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), 'close');
  return port;
}

export async function startS3(bucket = 'backups'): Promise<S3> {
  const address = `127.0.0.1:${await freePort()}`;
  const [endpoint, region] = [`http://${address}`, 'us-east-1'];
  const [accessKey, secretKey] = [randomBytes(10).toString('hex'), randomBytes(20).toString('hex')];
  const folder = mkdtempSync(`${process.env.HOME}/s3-`);
  const server = spawn('minio', ['server', '--quiet', '--address', address, `${folder}/data`], {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      MINIO_ROOT_USER: accessKey,
      MINIO_ROOT_PASSWORD: secretKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    },
  });
  await once(server, 'spawn');
  const ended = once(server, 'exit');

  const signing = ['--aws-sigv4', `aws:amz:${region}:s3`, '--user', `${accessKey}:${secretKey}`];
  const unsignedBody = ['--header', 'x-amz-content-sha256: UNSIGNED-PAYLOAD'];
  const request: S3['request'] = (method, path, ...args) =>
    execute('curl', [
      '-sS',
      '--fail-with-body',
      ...signing,
      ...unsignedBody,
      '-X',
      method,
      ...args,
      `${endpoint}/${bucket}/${path}`,
    ]);
  const stop = async (): Promise<void> => {
    server.kill('SIGKILL');
    await ended;
    rmSync(folder, { recursive: true, force: true });
  };

  try {
    await eventually(() => request('PUT', ''));
  } catch (error) {
    await stop();
    throw error;
  }
  return { endpoint, region, bucket, accessKey, secretKey, request, stop };
}
