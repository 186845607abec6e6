// Warnings about a node's full disks and expiring certificate authorities.
import { unique } from '../system/collections.ts';
import { daysUntil, expiryIn } from '../system/text.ts';
import { certificatesIn } from '../system/tls.ts';

// From here on the kubelet deletes images, and soon after it evicts pods.
const FULL_FROM_PERCENT = 85;
const AUTHORITY_NOTICE_DAYS = 180;

export interface DiskUse {
  readonly mount: string;
  readonly percent: number;
}

/** `renewal` is the command that renews the authorities, which are PEM texts. */
export function hostWarningsOf(disks: readonly DiskUse[], authorities: string, renewal: string): string[] {
  return unique([
    ...disks
      .filter(({ percent }) => percent >= FULL_FROM_PERCENT)
      .map(({ mount, percent }) => `the disk at ${mount} is ${percent}% full`),
    ...certificatesIn(authorities)
      .map(({ validTo }) => daysUntil(validTo))
      .filter((days) => days < AUTHORITY_NOTICE_DAYS)
      .map((days) => `a certificate authority ${expiryIn(days)}. Renew it with \`${renewal}\`.`),
  ]);
}
