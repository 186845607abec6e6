import { backendUrl } from '../settings/file.ts';
import type { CollectedSettings, RawSetting } from '../settings/collect.ts';
import { loadSettings } from '../settings/load.ts';
import type { StackOutput } from '../settings/references.ts';
import type { Settings } from '../settings/schema.ts';
import { pickOutput, readOutputs, type Outputs } from '../pulumi/stack-references.ts';
import { getOrCreate } from '../system/collections.ts';
import { messageOf, notice, Refusal, type Finding, type Problem } from '../system/errors.ts';
import { stateLocation, type Configuration } from './configuration.ts';

function referencesIn({ given }: CollectedSettings): { source: RawSetting; output: StackOutput }[] {
  return [...given.values()].flatMap((source) => source.stackOutputs.map((output) => ({ source, output })));
}

export function unreadStackOutputs(collected: CollectedSettings): Finding[] {
  return referencesIn(collected).map(({ source, output: { path, reference } }) =>
    notice(source.placeOf(path).subject, `comes from the stack ${reference.stack}, which is not read offline.`),
  );
}

/** Resolves to the settings with every stack reference filled in, and checked again. */
export async function readStackOutputs(
  collected: CollectedSettings,
  offlineSettings: Settings,
  { run, pulumi }: Pick<Configuration, 'run' | 'pulumi'>,
): Promise<Settings> {
  const references = referencesIn(collected);
  if (references.length === 0) return offlineSettings;

  run.progress.enter('Read other stacks');
  const stacks = new Map<string, Promise<Outputs>>();
  const defaults = stateLocation(offlineSettings);
  const values = new Map<StackOutput, unknown>();
  const problems: Problem[] = [];
  await Promise.all(
    references.map(async ({ source, output }) => {
      const { stack, backend, passphrase = defaults.passphrase } = output.reference;
      const location = {
        backend: backend === undefined ? defaults.backend : backendUrl(backend, source.folder),
        passphrase,
      };
      const outputs = getOrCreate(stacks, JSON.stringify([stack, location]), () =>
        readOutputs(pulumi, stack, location),
      );
      try {
        values.set(output, pickOutput(await outputs, stack, output.reference.output, run.redactor));
      } catch (error) {
        problems.push({ ...source.placeOf(output.path), message: messageOf(error) });
      }
    }),
  );
  await pulumi.close();
  if (problems.length > 0) throw new Refusal(problems);
  return loadSettings(collected, values, run.redactor);
}
