const startTimes = new Map<string, number>();

const secondsSince = (start: number): string => `${Math.round((Date.now() - start) / 1000)} s`;

setInterval(() => {
  const steps = [...startTimes].map(([name, start]) => `${name} (${secondsSince(start)})`);
  if (steps.length > 0) console.error(`lab: still building ${steps.join(', ')}`);
}, 15_000).unref();

export async function withProgress(name: string, work: () => Promise<void>): Promise<void> {
  const start = Date.now();
  console.error(`lab: building ${name}`);
  startTimes.set(name, start);
  try {
    await work();
  } finally {
    startTimes.delete(name);
  }
  console.error(`lab: built ${name} in ${secondsSince(start)}`);
}
