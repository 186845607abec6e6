import { isReady } from '../kubernetes/objects.ts';
import { onChange } from './changes.ts';
import type { Machine, Stage } from './machine.ts';
import type { Service } from './service.ts';

interface Status {
  stage: Stage;
  status: { ready: boolean; unmetConditions: { name: string; reason: string }[] };
}

const problemsOf = (services: Service[]): string[] =>
  services
    .filter(({ healthy }) => !healthy)
    .map(({ id, state }) => `${id} not ${state === 'Running' ? 'healthy' : 'running'}`);

function serviceProblems({ services, isControlPlane }: Machine): string[] {
  const { apid, machined, kubelet, etcd, trustd } = services;
  return problemsOf([apid, machined, kubelet, ...(isControlPlane ? [etcd, trustd] : [])]);
}

function nodeProblems({ node, nodeName }: Machine): string[] {
  if (!node) return [`node "${nodeName}" status is not available yet`];
  return isReady(node) ? [] : [`node "${nodeName}" is not ready`];
}

/** As in Talos, only the stages booting and running have conditions: in every other the machine counts as ready. */
export function statusOf(machine: Machine): Status {
  const { stage } = machine;
  const problems = {
    services: serviceProblems(machine),
    staticPods: problemsOf([...machine.staticPods.values()]),
    nodeReady: nodeProblems(machine),
  };
  const unmetConditions = Object.entries(stage === 'booting' || stage === 'running' ? problems : {})
    .filter(([, reasons]) => reasons.length > 0)
    .map(([name, reasons]) => ({ name, reason: reasons.join(', ') }));
  return { stage, status: { ready: unmetConditions.length === 0, unmetConditions } };
}

/** The boot ends when every service is up, so a control plane is booting until it is a member of etcd. */
export function followStatus(machine: Machine): void {
  const publish = onChange((status: Status) => machine.events.publish('MachineStatusEvent', status));
  machine.control('machine status', 200, () => {
    if (machine.stage === 'booting' && serviceProblems(machine).length === 0) machine.stage = 'running';
    return publish(statusOf(machine));
  });
}
