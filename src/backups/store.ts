// One cluster's backups in a folder or bucket: their names, their order, and how many are kept.
import type { Backup, BackupTrigger } from '../cluster/backup.ts';
import { messageOf } from '../system/errors.ts';
import { encryptBackup, decryptBackup } from './archive.ts';
import type { BackupStorage } from './storage.ts';

const EXTENSION = '.backup';
/** Backups that are taken before a restore are kept apart, since the next restore seldom wants them. */
const BEFORE_RESTORE_FOLDER = 'before-restore/';
const CLOCK_SKEW_MS = 3_600_000;

export interface BackupEntry {
  readonly name: string;
  readonly trigger: string;
  readonly key: string;
  readonly taken: Date;
}

interface BackupStoreOptions {
  readonly storage: BackupStorage;
  readonly cluster: string;
  readonly passphrase: string;
  readonly keep: number;
}

const timeIn = (stamp: string): Date => new Date(stamp.replace(/(.{4})(..)(..)T(..)(..)/, '$1-$2-$3T$4:$5:'));

/** Such a backup was taken by a runner with a wrong clock, so its real age is unknown. */
export function isDatedInFuture({ taken }: BackupEntry): boolean {
  return taken.getTime() > Date.now() + CLOCK_SKEW_MS;
}

export class BackupStore {
  constructor(private readonly options: BackupStoreOptions) {}

  get location(): string {
    return this.options.storage.locate('');
  }

  /** Sorted from newest to oldest. Files with other names are not this cluster's backups, and are never touched. */
  async entries(): Promise<BackupEntry[]> {
    const { storage, cluster } = this.options;
    const pattern = new RegExp(`^(${cluster}-(\\d{8}T\\d{6}Z)(?:-(before-[a-z]+))?)\\${EXTENSION}$`);
    const inFolder = async (folder: string): Promise<BackupEntry[]> =>
      (await storage.list(folder)).flatMap((file) => {
        const [, name, time = '', trigger = 'on-request'] = pattern.exec(file) ?? [];
        return name ? [{ name, trigger, key: folder + file, taken: timeIn(time) }] : [];
      });
    return (await Promise.all(['', BEFORE_RESTORE_FOLDER].map(inFolder)))
      .flat()
      .sort((a, b) => (a.name < b.name ? 1 : -1));
  }

  /** `wanted` is `latest`, or a backup's name with or without its folder and extension. */
  async find(wanted: string): Promise<BackupEntry | undefined> {
    const entries = await this.entries();
    if (wanted.toLowerCase() === 'latest') {
      return entries.find((entry) => entry.trigger !== 'before-restore' && !isDatedInFuture(entry));
    }
    return entries.find(({ name, key }) =>
      [name, name + EXTENSION, key, this.options.storage.locate(key)].includes(wanted),
    );
  }

  read({ key }: BackupEntry): Promise<Buffer> {
    return this.options.storage.get(key);
  }

  /** Opens a backup's file, wherever it came from, with this store's passphrase. */
  decrypt(file: Buffer): Promise<Backup> {
    return decryptBackup(file, this.options.passphrase);
  }

  /** The backup counts as written only after it has been read back and decrypted. */
  async add(backup: Backup, trigger: BackupTrigger, now = new Date()): Promise<BackupEntry & { location: string }> {
    const { storage, cluster, passphrase } = this.options;
    const time = now.toISOString().replace(/[-:]|\.\d+/g, '');
    const name = `${cluster}-${time}${trigger === 'on-request' ? '' : `-${trigger}`}`;
    const key = (trigger === 'before-restore' ? BEFORE_RESTORE_FOLDER : '') + name + EXTENSION;

    const file = await encryptBackup(backup, passphrase);
    await storage.put(key, file);
    try {
      if (!file.equals(await storage.get(key))) throw new Error('differs from what was written');
      await decryptBackup(file, passphrase);
    } catch (error) {
      await storage.delete(key).catch(() => undefined);
      throw new Error(`${storage.locate(key)}, read back, ${messageOf(error).split('. ')[0] ?? ''}`, { cause: error });
    }
    return { name, trigger, key, taken: timeIn(time), location: storage.locate(key) };
  }

  /**
   * Each trigger is counted separately, so that nightly backups do not push out the one from before an upgrade.
   * Backups dated in the future are neither counted nor deleted, since this runner's clock may be the wrong one.
   * `inUse` is the name or path of a backup that is being restored.
   */
  async prune(newest: BackupEntry, inUse = ''): Promise<BackupEntry[]> {
    const others = (await this.entries()).filter(
      (entry) => entry.trigger === newest.trigger && entry.name !== newest.name && !isDatedInFuture(entry),
    );
    const surplus = others.slice(this.options.keep - 1).filter(({ name }) => !inUse.includes(name));
    await Promise.all(surplus.map(({ key }) => this.options.storage.delete(key)));
    return surplus;
  }
}
