/**
 * The first SIGINT or SIGTERM aborts the signal given to `work`, so that it can stop cleanly and release its locks.
 * The same signal again ends the process at once. GitHub follows SIGINT with SIGTERM, which must not interrupt the saving
 * of the state. The listener stays until then, because the listener of Pulumi's SDK ends the process if it is alone.
 */
export async function cancellableBySignals<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const received = new Set<string>();
  const cancel = (name: string): void => {
    if (received.has(name)) process.exit(1);
    received.add(name);
    controller.abort(new Error(`cancelled by ${name}`));
  };
  process.on('SIGINT', cancel).on('SIGTERM', cancel);
  try {
    return await work(controller.signal);
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
  }
}
