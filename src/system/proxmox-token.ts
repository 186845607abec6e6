import { secret } from './fields.ts';

export const proxmoxToken = secret
  .transform((text) => text.trim().replace(/^PVEAPIToken=/, ''))
  .refine((text) => /^[^\s@]\S*@[\w.-]+![\w.-]+=[\w-]+$/.test(text), 'expected USER@REALM!NAME=SECRET')
  .meta({ secret: true });

/** The token's ID is not secret, and appears in messages. */
export function splitToken(token = ''): { id: string; secret: string } {
  const [, id = '', value = ''] = /^(.*)=(.*)$/.exec(token) ?? [];
  return { id, secret: value };
}
