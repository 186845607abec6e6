import { test } from '@jest/globals';

/** Gives a `test` for tests that build on one another. After one has failed, the rest fail at once. */
export function story() {
  let failedTitle: string | undefined;
  return (title: string, scenario: () => Promise<void>) =>
    test(title, async () => {
      if (failedTitle !== undefined) throw new Error(`This test builds on "${failedTitle}", which failed.`);
      failedTitle = title;
      await scenario();
      failedTitle = undefined;
    });
}
