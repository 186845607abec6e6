import { beforeEach, expect, jest, test } from '@jest/globals';
import { githubCache } from '../../src/action/remote-cache.ts';
import { printedBy } from '../support/printed.ts';

const library = { isFeatureAvailable: jest.fn(), restoreCache: jest.fn(), saveCache: jest.fn() };
jest.unstable_mockModule('@actions/cache', () => library);

const { signal } = new AbortController();

beforeEach(() => void jest.resetAllMocks());

test.each([
  ['restore', library.restoreCache],
  ['save', library.saveCache],
] as const)("a failure to %s GitHub's cache is only a warning", async (verb, call) => {
  library.isFeatureAvailable.mockReturnValue(true);
  call.mockImplementation(() => Promise.reject(new Error('quota used up')));
  const { stdout } = await printedBy(() => githubCache[verb]('/tools/k3s', 'key', signal));
  expect(call).toHaveBeenCalledWith(['/tools/k3s'], 'key');
  expect(stdout).toBe(`::warning::GitHub's cache could not ${verb} key: quota used up\n`);
});

test('a runner without that cache hears nothing of it', async () => {
  library.isFeatureAvailable.mockReturnValue(false);
  const { stdout } = await printedBy(() => githubCache.restore('/tools/k3s', 'key', signal));
  expect([stdout, library.restoreCache.mock.calls]).toEqual(['', []]);
});

test('a cancelled run does not wait for the cache', async () => {
  library.isFeatureAvailable.mockReturnValue(true);
  library.restoreCache.mockImplementation(() => new Promise(() => undefined));
  const { stdout } = await printedBy(() => githubCache.restore('/tools/k3s', 'key', AbortSignal.abort()));
  expect(stdout).toBe('');
});
