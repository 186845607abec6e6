// Backups in memory. The real store's encryption takes a second for each, and has its own tests.
import type { BackupEntry } from '../../../src/backups/store.ts';
import type { Backup, BackupTrigger } from '../../../src/cluster/backup.ts';
import type { World } from '../world.ts';

export class MemoryBackupStore {
  readonly location = 's3://backups/';
  /** Those that commands have taken, the oldest first. */
  readonly added: { trigger: BackupTrigger; backup: Backup; name?: string; taken?: Date }[] = [];
  private readonly given = new Map<string, Backup>();

  constructor(private readonly world: World) {}

  /** Makes a backup available under a name, without listing it. */
  put(name: string, backup: Backup) {
    this.given.set(name, backup);
  }

  async add(backup: Backup, trigger: BackupTrigger) {
    const entry = { name: `backup-${this.added.length + 1}`, trigger, taken: new Date() };
    this.world.act(`backup ${trigger}`, () => this.added.push({ ...entry, backup }));
    return { ...entry, key: entry.name, location: this.location + entry.name };
  }

  async entries(): Promise<BackupEntry[]> {
    return this.added
      .map(({ name = '', taken = new Date(), trigger }) => ({ name, key: name, taken, trigger }))
      .reverse();
  }

  async find(wanted: string) {
    if (this.given.has(wanted)) return { name: wanted, key: wanted, taken: new Date(), trigger: 'on-request' };
    const isWanted = ({ name, trigger }: BackupEntry) =>
      wanted === 'latest' ? trigger !== 'before-restore' : name === wanted;
    return (await this.entries()).find(isWanted);
  }

  read = async ({ key }: BackupEntry) => Buffer.from(key);

  async decrypt(file: Buffer) {
    return this.given.get(String(file)) ?? this.added.find(({ name }) => name === String(file))?.backup;
  }

  pruneAround = async () => [];
}
