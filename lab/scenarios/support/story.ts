import { test } from '@jest/globals';

/** Gives a `test` for tests that build on one another. After one has failed, the rest fail at once. */
export function story() {
  let broken: string | undefined;
  return (title: string, chapter: () => Promise<void>) =>
    test(title, async () => {
      if (broken !== undefined) throw new Error(`it builds on "${broken}", which failed`);
      broken = title;
      await chapter();
      broken = undefined;
    });
}
