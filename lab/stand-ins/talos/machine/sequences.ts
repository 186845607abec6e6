// The sequences that end a boot. talosctl follows their events, and knows the task stopAllServices by name.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { log, messageOf } from '../../shared/log.ts';
import { run, runtimeFolder } from '../../shared/programs.ts';
import { saveLinkForNextBoot } from '../network/link.ts';
import type { Machine, Stage } from './machine.ts';

type Tasks = Record<string, (() => Promise<void> | void) | undefined>;

interface Steps {
  /** Tasks that run before the services stop. */
  before?: Tasks;
  after?: Tasks;
  powersOff?: boolean;
}

const stages = {
  install: 'installing',
  reboot: 'rebooting',
  reset: 'resetting',
  shutdown: 'shuttingDown',
  upgrade: 'upgrading',
} satisfies Record<string, Stage>;

async function stopServices(machine: Machine): Promise<void> {
  const { kubelet, cri, etcd } = machine.services;
  machine.halted = true;
  await Promise.allSettled(machine.shutdownHooks.map((hook) => hook()));
  await Promise.all([kubelet, cri, ...machine.staticPods.values()].map((service) => service.stopUntilReboot()));
  // etcd gets longer, to hand over its leadership.
  await etcd.stopUntilReboot(3000);
}

async function rebootOrPowerOff(machine: Machine, powersOff: boolean): Promise<void> {
  // The last events and replies are still on their way.
  await sleep(300);
  if (!powersOff) saveLinkForNextBoot(machine.link);
  await run([`${runtimeFolder}/bin/busybox`, powersOff ? 'poweroff' : 'reboot', '-nf']);
}

/** As in Talos, a sequence that fails ends in a reboot. */
async function runSequence(machine: Machine, sequence: string, steps: Steps, actor: string): Promise<void> {
  const { events } = machine;
  const tasks: Tasks = {
    ...steps.before,
    stopServicesEphemeral: () => stopServices(machine),
    ...steps.after,
    stopAllServices: undefined,
  };
  events.publish('SequenceEvent', { sequence, action: 'START' }, actor);
  try {
    for (const [task, perform] of Object.entries(tasks)) {
      log('info', `${sequence} sequence: task ${task}`);
      events.publish('TaskEvent', { task, action: 'START' }, actor);
      await perform?.();
      events.publish('TaskEvent', { task, action: 'STOP' }, actor);
    }
  } catch (failure) {
    const message = `sequence failed: ${messageOf(failure)}`;
    log('error', message);
    events.publish('SequenceEvent', { sequence, action: 'NOOP', error: { code: 'FATAL', message } }, actor);
    await stopServices(machine);
    return rebootOrPowerOff(machine, false);
  }
  return rebootOrPowerOff(machine, steps.powersOff ?? false);
}

/** Returns at once, with the actor ID that the sequence's events carry. */
export function startSequence(machine: Machine, sequence: keyof typeof stages, steps: Steps = {}): string {
  const actor = randomUUID();
  if (machine.stage === 'booting' || machine.stage === 'running') {
    machine.stage = stages[sequence];
    void runSequence(machine, sequence, steps, actor);
  } else {
    const error = { code: 'LOCKED', message: 'sequence not started: locked' };
    machine.events.publish('SequenceEvent', { sequence, action: 'NOOP', error }, actor);
  }
  return actor;
}
