import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { log, messageOf } from './log.ts';

/** Logs an error when it is news, and otherwise every five seconds. */
function complainer(context: string): (error: unknown) => void {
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
  const complain = complainer(context);
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      complain(error);
    }
    await sleep(pause);
  }
}

/** Cheaper than a client program, and quicker: one that is refused waits a second before it tries again. */
export async function waitForPort(context: string, host: string, port: number): Promise<void> {
  await retry(context, 50, async () => {
    const socket = connect(port, host);
    await once(socket, 'connect');
    socket.destroy();
  });
}

/** Repeats in the background for as long as the service runs. */
export function repeat(context: string, pause: number, work: () => Promise<void>): void {
  const complain = complainer(context);
  const round = (): void => {
    void work()
      .catch(complain)
      .then(() => setTimeout(round, pause));
  };
  round();
}
