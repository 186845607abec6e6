// Where a bucket is. The client is in s3-bucket.ts, which is loaded only when it is needed.

/** The settings under backups.s3. */
export interface S3Server {
  readonly endpoint?: string | undefined;
  readonly region: string;
  readonly 'access-key': string;
  readonly 'secret-key': string;
  /** In PEM form. If it is unset, the public authorities are trusted. */
  readonly ca?: string | undefined;
}

interface S3Folder {
  readonly bucket: string;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
}

/** A folder on the server of backups.s3. */
export interface S3Place extends S3Folder, Omit<S3Server, 'endpoint'> {
  /** Unset for Amazon's own S3. */
  readonly endpoint: URL | undefined;
}

/** A folder in the bucket of Pulumi's state. AWS's variables and files supply what the URL's parameters do not. */
export interface StatePlace extends S3Folder {
  readonly parameters: URLSearchParams;
}

export function endpointUrl(endpoint: string): string {
  return endpoint.includes('://') ? endpoint : `https://${endpoint}`;
}

function folderIn(url: string): S3Folder {
  const [bucket = '', ...folders] = url
    .replace(/^s3:\/\//i, '')
    .split('/')
    .filter(Boolean);
  return { bucket, prefix: folders.map((folder) => `${folder}/`).join('') };
}

/** `url` is s3://bucket/path. */
export function s3Place(url: string, server: S3Server): S3Place {
  const endpoint = server.endpoint === undefined ? undefined : new URL(endpointUrl(server.endpoint));
  return { ...server, ...folderIn(url), endpoint };
}

/** `backend` is s3://bucket/path?parameters, and `folder` is inside that path. */
export function statePlace(backend: string, folder: string): StatePlace {
  const [url = '', query] = backend.split('?');
  return { ...folderIn(`${url}/${folder}`), parameters: new URLSearchParams(query) };
}
