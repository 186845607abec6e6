// The programs in dist/. Each has a launcher there that calls `launch` with its name, and loads only its own code.

const programs = {
  'homelab-k8s': async () => (await import('./cli/main.ts')).main(process.argv.slice(2)),
  action: async () => (await import('./action/main.ts')).main(),
  called: async () => (await import('./action/called.ts')).called(),
  post: async () => (await import('./action/post.ts')).post().then(() => 0),
  forwarder: async () => (await import('./action/forwarder.ts')).serveForwarder().then(() => 0),
  'library-worker': async () => (await import('./library/worker.ts')).serveWorker(),
  'state-provider': async () => (await import('./pulumi/state-provider.ts')).serveStateProvider(),
} satisfies Record<string, () => Promise<number>>;

export const PROGRAMS = Object.keys(programs);

export async function launch(name: keyof typeof programs): Promise<void> {
  const streams = [process.stdout, process.stderr];
  // A reader that closes its pipe early, such as `head`, must not end a run half-way.
  for (const stream of streams) stream.on('error', () => undefined);
  const exitCode = await programs[name]();
  await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
  // A connection attempt to a dead host may still be pending, and would keep the process alive.
  process.exit(exitCode);
}
