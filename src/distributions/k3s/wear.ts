// What runs out on a node over the years.
import { unique } from '../../system/collections.ts';
import { daysUntil, expiryIn } from '../../system/text.ts';
import type { Inspection } from './inspection.ts';
import { certificatesIn } from './tokens.ts';

// From here on the kubelet deletes images, and soon after it evicts pods.
const FULL_FROM_PERCENT = 85;
const AUTHORITY_NOTICE_DAYS = 180;

export function wearOf({ readings, installedAs }: Inspection): string[] {
  const disks = [...readings.diskUse.matchAll(/^ *(\d+)% (.+)$/gm)]
    .filter(([, percent]) => Number(percent) >= FULL_FROM_PERCENT)
    .map(([, percent = '', mount = '']) => `the disk at ${mount} is ${percent}% full`);
  const authorities = (installedAs === 'control-plane' ? certificatesIn(readings.authority) : [])
    .map(({ validTo }) => daysUntil(validTo))
    .filter((days) => days < AUTHORITY_NOTICE_DAYS)
    .map((days) => `the certificate authority ${expiryIn(days)}. Renew it with \`k3s certificate rotate-ca\`.`);
  return unique([...disks, ...authorities]);
}
