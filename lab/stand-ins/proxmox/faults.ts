// The faults that a test can inject.

export type TaskFault =
  /** Fails as if another task had kept its storage or VM locked. */
  | 'lock-timeout'
  /** Does its work, and ends with `WARNINGS: 1`. */
  | { warning: string }
  | { error: string; log?: string[] }
  /** Delays the task by this many milliseconds. */
  | { delay: number }
  | { until: () => Promise<void> };

export type CallFault =
  | 'lock-timeout'
  /** Does the work, and drops the connection in place of an answer. */
  | 'lose-reply'
  /** Does nothing, and never answers. */
  | 'hang'
  | { status: number; message: string };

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
  private tasks: Planned<TaskFault>[] = [];
  private calls: Planned<CallFault>[] = [];
  private releases: (() => void)[] = [];

  /** `kind` is a task's type, such as `qmcreate`, or its type and ID, such as `qmstart:101`. */
  nextTasks(kind: string, fault: TaskFault, times = 1): void {
    this.tasks.push({ pattern: new RegExp(`^${kind}(:|$)`), fault, times });
  }

  /** `pattern` is tried on text such as `PUT /nodes/pve/qemu/101/config`. */
  nextCalls(pattern: RegExp, fault: CallFault, times = 1): void {
    this.calls.push({ pattern, fault, times });
  }

  /** Keeps the next tasks of a kind running until they are released. `reached` says that the first has begun. */
  holdTasks(kind: string, times = 1): { reached: Promise<void>; release: () => void } {
    let [arrive, release] = [(): void => undefined, (): void => undefined];
    const reached = new Promise<void>((resolve) => (arrive = resolve));
    const released = new Promise<void>((resolve) => (release = resolve));
    const until = (): Promise<void> => {
      arrive();
      return released;
    };
    this.nextTasks(kind, { until }, times);
    this.releases.push(release);
    return { reached, release };
  }

  clear(): void {
    for (const release of this.releases) release();
    [this.tasks, this.calls, this.releases] = [[], [], []];
  }

  forTask(type: string, id: string): TaskFault | undefined {
    return take(this.tasks, `${type}:${id}`);
  }

  forCall(method: string, path: string): CallFault | undefined {
    return take(this.calls, `${method} ${path}`);
  }
}
