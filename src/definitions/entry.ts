// What all entries of the registry have in common.
import type { z } from 'zod';
import type { ClusterSpec, Role, Vip } from '../cluster/spec.ts';
import type { State } from '../engine/state.ts';
import type { Downloads } from '../system/downloads/downloads.ts';
import type { Path } from '../system/fields.ts';
import type { Run } from '../system/run.ts';
import type { SshPool } from '../system/ssh/pool.ts';

/** The schemas of an entry's settings, by where the user may write them. */
export interface Keys {
  /** Keys of the file that are also inputs of the action, flags and variables. */
  readonly inputs?: z.ZodRawShape;
  /** Inputs that are documented with the SSH credentials. */
  readonly credentials?: z.ZodRawShape;
  /** Keys that only the file has. */
  readonly file?: z.ZodRawShape;
  /** Keys of a node. */
  readonly node?: (role: Role) => z.ZodRawShape;
}

/** Each value is optional, because the checks also run while some keys are invalid, and those are left out. */
export type ValuesOf<Shape> = { readonly [Key in keyof Shape]?: z.output<Shape[Key]> };

export type SettingsOf<K extends Keys> = ValuesOf<K['inputs'] & K['credentials'] & K['file']>;

export interface Entry<K extends Keys> {
  readonly keys: K;
  /** Whether this path holds a secret, which must be a reference and is redacted. An input says so in its `meta`. */
  isSecret?(path: Path): boolean;
  /** The parts of a secret that may be printed without the rest, and must be redacted too. */
  secretParts?(path: Path, secret: string): string[];
  /** Whether this path lies in configuration that is passed on unchecked, where only a key's name shows a secret. */
  isFreeForm?(path: Path): boolean;
}

/** The settings that belong to no entry, and that distributions and machine sources read. */
export interface CommonSettings {
  readonly 'cluster-name'?: string;
  readonly distribution?: string;
  readonly 'api-vip'?: Vip | null;
  readonly 'api-names'?: readonly string[];
  readonly 'ssh-jump'?: object;
  readonly 'ssh-user'?: string;
  readonly 'default-storage-class'?: string;
  readonly mirror?: string;
  readonly hooks?: { readonly 'before-join': readonly object[] };
}

/** One node of the settings. A group with a `count` has been expanded into its members. */
export type ExpandedNode = {
  readonly role: Role;
  readonly name?: string;
  readonly address: string;
  readonly port: number;
  readonly user: string;
  readonly 'node-ip'?: string;
  /** Its machine source will report its address. Until then, `address` is a placeholder. */
  readonly leased: boolean;
  /** Its machine has the device that QEMU's guest agent needs. */
  readonly hasGuestAgent: boolean;
  /** Its index in its group. */
  readonly member: number | undefined;
  /** The path of its entry in the settings. */
  readonly path: Path;
};

export type NodeKeysOf<K extends Keys> = ValuesOf<ReturnType<NonNullable<K['node']>>>;
export type NodeOf<K extends Keys> = ExpandedNode & NodeKeysOf<K>;

/** What a distribution or a machine source is opened with. */
export interface OpenContext {
  readonly spec: ClusterSpec;
  readonly state: State;
  readonly run: Run;
  readonly downloads: Downloads;
  readonly ssh: SshPool;
}
