import { jest } from '@jest/globals';

/** Runs `work`, and keeps what it prints from the terminal. */
export async function printedBy<T>(work: () => Promise<T>): Promise<{ result: T; stdout: string; stderr: string }> {
  const printed = { stdout: '', stderr: '' };
  const spies = (['stdout', 'stderr'] as const).map((name) =>
    jest.spyOn(process[name], 'write').mockImplementation((text) => {
      printed[name] += String(text);
      return true;
    }),
  );
  try {
    return { result: await work(), ...printed };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
