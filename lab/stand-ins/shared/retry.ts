import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { log, messageOf } from './log.ts';

/** Logs a new error at once, and a repeated one every five seconds. */
function errorLogger(context: string): (error: unknown) => void {
  let last = { message: '', time: 0 };
  return (error) => {
    const message = messageOf(error);
    if (message === last.message && Date.now() - last.time < 5000) return;
    last = { message, time: Date.now() };
    log('info', `${context}: ${message}`);
  };
}

/** Tries without a deadline, as k3s and Talos do. */
export async function retry<T>(context: string, pause: number, attempt: () => Promise<T>): Promise<T> {
  const logError = errorLogger(context);
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      logError(error);
    }
    await sleep(pause);
  }
}

/** This is quicker than retrying a client program, which waits a second after a refused connection. */
export async function waitForPort(context: string, host: string, port: number): Promise<void> {
  await retry(context, 50, async () => {
    const socket = connect(port, host);
    await once(socket, 'connect');
    socket.destroy();
  });
}

/** Repeats in the background for as long as the service runs. */
export function repeat(context: string, pause: number, work: () => Promise<void>): void {
  const logError = errorLogger(context);
  const round = (): void => {
    void work()
      .catch(logError)
      .then(() => setTimeout(round, pause));
  };
  round();
}
