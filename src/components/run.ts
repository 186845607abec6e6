import { log, type Resource } from '@pulumi/pulumi';
import type { Event } from '../engine/events.ts';
import { runInWorker } from '../library/client.ts';
import type { WorkerOptions, WorkerResult } from '../library/types.ts';
import type { CommandName } from '../settings/schema.ts';

/** Runs a command for a component, and shows its progress in Pulumi's output. */
export function runFor(component: Resource, command: CommandName, options: WorkerOptions): Promise<WorkerResult> {
  // The other PULUMI_ variables describe the caller's stack, and would mislead the Pulumi that the command runs.
  const variables = Object.entries(process.env).filter(([name]) => !/^PULUMI_(?!ACCESS_TOKEN$)/.test(name));
  const onEvent = (event: Event): void => show(event, component);
  return runInWorker(command, { ...options, env: Object.fromEntries(variables), onEvent });
}

function show(event: Event, component: Resource): void {
  if (event.type === 'log') void log.info(`${event.subject}: ${event.text}`, component, undefined, true);
  if (event.type === 'step') {
    const { subject, verb, reason, status } = event.step;
    void log.info(`${subject}: ${verb} (${status}): ${reason}`, component);
  }
  if (event.type === 'findings') {
    for (const { severity, subject, message } of event.findings) {
      void (severity === 'warning' ? log.warn : log.debug)(`${subject}: ${message}`, component);
    }
  }
}
