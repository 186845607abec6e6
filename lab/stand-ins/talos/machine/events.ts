import { EventEmitter, once } from 'node:events';
import { unixTime } from '../../shared/files.ts';

interface Event {
  id: string;
  time: number;
  type: 'SequenceEvent' | 'TaskEvent' | 'MachineStatusEvent';
  content: object;
  /** Identifies the call that caused the event. */
  actor: string;
}

export interface EventFilter {
  /** Negative for all. */
  tail: number;
  tailSeconds: number;
  actor: string;
}

/** The events of this boot. */
export class Events {
  readonly #all: Event[] = [];
  readonly #emitter = new EventEmitter().setMaxListeners(0);

  publish(type: Event['type'], content: object, actor = ''): void {
    const time = unixTime();
    // An xid: twelve bytes in base 32, the first four of them the time.
    const id = (((BigInt(time) << 64n) | BigInt(this.#all.length)) << 4n).toString(32).padStart(20, '0');
    this.#all.push({ id, time, type, content, actor });
    this.#emitter.emit('event');
  }

  watch({ tail, tailSeconds, actor }: EventFilter, signal: AbortSignal): AsyncIterable<Event> {
    const recent = tailSeconds ? this.#all.filter(({ time }) => time >= unixTime() - tailSeconds).length : tail;
    return this.#from(recent < 0 ? 0 : Math.max(0, this.#all.length - recent), actor, signal);
  }

  async *#from(first: number, actor: string, signal: AbortSignal): AsyncGenerator<Event> {
    for (let index = first; ; index++) {
      if (index === this.#all.length) await once(this.#emitter, 'event', { signal });
      const event = this.#all[index];
      if (event && (!actor || event.actor === actor)) yield event;
    }
  }
}
