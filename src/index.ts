// The bundle's entry. Each launcher in dist/ calls `launch` with its own name, and loads only what that needs.

const programs = {
  'homelab-k8s': async () => (await import('./cli/main.ts')).main(process.argv.slice(2)),
  action: async () => (await import('./action/main.ts')).main(),
  called: async () => (await import('./action/called.ts')).called(),
  post: async () => (await import('./action/post.ts')).post().then(() => 0),
  forwarder: async () => (await import('./action/forwarder.ts')).serveForwarder().then(() => 0),
} satisfies Record<string, () => Promise<number>>;

export const PROGRAMS = Object.keys(programs);

export async function launch(name: keyof typeof programs): Promise<void> {
  // A reader that has seen enough, such as `head`, must not end a run half-way.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const exitCode = await programs[name]();
  // An attempt to reach a dead host may still be pending, and would keep the process alive.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit(exitCode);
}
