// The faults that a test can inject.

export interface Hold {
  /** Resolves once OpenStack has answered the first call, whose reply is withheld. */
  reached: Promise<void>;
  release: () => void;
}

export type CallFault =
  /** Answers in OpenStack's place. A body that is not a string is sent as JSON. */
  | { status: number; headers?: Record<string, string>; body?: unknown }
  /** Lets OpenStack do the work, and drops the connection in place of an answer. */
  | 'lose-reply'
  /** Lets OpenStack do the work, and replies once `until` resolves. */
  | { until: () => Promise<void> };

interface Planned<Fault> {
  pattern: RegExp;
  fault: Fault;
  times: number;
}

function take<Fault>(plans: Planned<Fault>[], subject: string): Fault | undefined {
  const plan = plans.find(({ pattern, times }) => times > 0 && pattern.test(subject));
  if (plan) plan.times -= 1;
  return plan?.fault;
}

export class Faults {
  private calls: Planned<CallFault>[] = [];
  private spawns: Planned<string>[] = [];
  private releases: (() => void)[] = [];

  /** `pattern` is tried on text such as `POST /v2.1/servers`, which has no query. */
  nextCalls(pattern: RegExp, fault: CallFault, times = 1): void {
    this.calls.push({ pattern, fault, times });
  }

  /** Withholds the replies to the next calls until they are released. */
  holdCalls(pattern: RegExp, times = 1): Hold {
    let [arrive, release] = [(): void => undefined, (): void => undefined];
    const reached = new Promise<void>((resolve) => (arrive = resolve));
    const released = new Promise<void>((resolve) => (release = resolve));
    const until = (): Promise<void> => {
      arrive();
      return released;
    };
    this.nextCalls(pattern, { until }, times);
    this.releases.push(release);
    return { reached, release };
  }

  /** The next servers whose names match end in ERROR, with `reason` in their fault. */
  nextSpawns(name: RegExp, reason: string, times = 1): void {
    this.spawns.push({ pattern: name, fault: reason, times });
  }

  clear(): void {
    for (const release of this.releases) release();
    [this.calls, this.spawns, this.releases] = [[], [], []];
  }

  forCall(method: string, path: string): CallFault | undefined {
    return take(this.calls, `${method} ${path}`);
  }

  forSpawn(name: string): string | undefined {
    return take(this.spawns, name);
  }
}
