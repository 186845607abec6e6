// The endpoint, region and credentials for a bucket.
import { readFile } from 'node:fs/promises';
import type { PutObjectCommandInput, S3ClientConfig, ServerSideEncryption } from '@aws-sdk/client-s3';
import { loadConfig } from '@smithy/core/config';
import type { S3Place, StatePlace } from './s3.ts';

export interface Connection {
  readonly config: S3ClientConfig;
  readonly ca: string | undefined;
  readonly encryption?: Pick<PutObjectCommandInput, 'ServerSideEncryption' | 'SSEKMSKeyId'>;
}

type Section = Readonly<Record<string, string | undefined>>;

const isTrue = (value: string | null): boolean => /^(1|t|true)$/i.test(value ?? '');
const firstSet = (...variables: string[]): string | undefined =>
  variables.map((name) => process.env[name]).find(Boolean);

export async function connectionTo(place: S3Place | StatePlace): Promise<Connection> {
  if ('parameters' in place) return connectionAsInPulumi(place.parameters);
  const { endpoint, region, ca } = place;
  const credentials = { accessKeyId: place['access-key'], secretAccessKey: place['secret-key'] };
  return { ca, config: { endpoint: endpoint?.origin, region, credentials } };
}

/**
 * Pulumi uses AWS's SDK for Go. The SDK for JavaScript could choose another server: it reads fewer variables, ignores
 * the endpoint of a profile that it is given, and prefers AWS_PROFILE to keys in the environment.
 */
async function connectionAsInPulumi(parameters: URLSearchParams): Promise<Connection> {
  const profile = parameters.get('profile') ?? firstSet('AWS_PROFILE', 'AWS_DEFAULT_PROFILE');
  const setting = (
    variables: string[],
    inProfile: (section: Section, file?: Record<string, Section>) => string | undefined,
  ): Promise<string | undefined> =>
    loadConfig(
      { environmentVariableSelector: () => firstSet(...variables), configFileSelector: inProfile, default: undefined },
      { profile },
    )();

  const [endpoint, region, caFile] = await Promise.all([
    endpointIn(parameters) ?? setting(['AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'], endpointInProfile),
    parameters.get('region') ?? setting(['AWS_REGION', 'AWS_DEFAULT_REGION'], (section) => section.region),
    setting(['AWS_CA_BUNDLE'], (section) => section.ca_bundle),
  ]);
  const credentials = parameters.has('profile') ? undefined : keysInEnvironment();
  return {
    config: { profile, endpoint, region: region ?? 'us-east-1', credentials },
    ca: caFile && (await readFile(caFile, 'utf8')),
    encryption: {
      ServerSideEncryption: parameters.get('ssetype')?.replace(/^aes/i, 'AES') as ServerSideEncryption | undefined,
      SSEKMSKeyId: parameters.get('kmskeyid') ?? undefined,
    },
  };
}

function endpointIn(parameters: URLSearchParams): string | undefined {
  const endpoint = parameters.get('endpoint');
  if (!endpoint) return undefined;
  // The older disableSSL only chooses the scheme of an endpoint that has none.
  if (isTrue(parameters.get('disable_https'))) return `http://${endpoint.replace(/^https?:\/\//, '')}`;
  if (endpoint.includes('://')) return endpoint;
  return `${isTrue(parameters.get('disableSSL')) ? 'http' : 'https'}://${endpoint}`;
}

function endpointInProfile(section: Section, file?: Record<string, Section>): string | undefined {
  return file?.[`services.${section.services ?? ''}`]?.['s3.endpoint_url'] ?? section.endpoint_url;
}

function keysInEnvironment(): S3ClientConfig['credentials'] {
  const accessKeyId = firstSet('AWS_ACCESS_KEY_ID', 'AWS_ACCESS_KEY');
  const secretAccessKey = firstSet('AWS_SECRET_ACCESS_KEY', 'AWS_SECRET_KEY');
  if (!accessKeyId || !secretAccessKey) return undefined;
  return { accessKeyId, secretAccessKey, sessionToken: firstSet('AWS_SESSION_TOKEN') };
}
