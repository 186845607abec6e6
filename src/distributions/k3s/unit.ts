import type { Role } from '../../cluster/spec.ts';
import { BINARY, CONFIG, environmentOf, HEADER, REGISTRIES, STARTED_WITH, unitOf } from './paths.ts';

/** The service runs this as it starts, and the survey again. A different digest means that the files were not loaded. */
export function digestCommand(role: Role): string {
  return `cat ${unitOf(role)} ${CONFIG} ${REGISTRIES} 2>/dev/null | sha256sum`;
}

export function renderUnit(role: Role, dataDir: string): string {
  return `${HEADER}
[Unit]
Description=k3s (${role})
Documentation=https://docs.k3s.io
Wants=network-online.target
After=network-online.target
RequiresMountsFor=${dataDir}

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/sysconfig/%N
EnvironmentFile=-${environmentOf(role)}
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStartPre=-/bin/sh -c '${digestCommand(role)} >${STARTED_WITH}'
ExecStart=${BINARY} ${role === 'control-plane' ? 'server' : 'agent'}
Restart=always
RestartSec=5s
TimeoutStartSec=0
# Pods keep running while k3s restarts.
KillMode=process
Delegate=yes
LimitNOFILE=1048576
LimitNPROC=infinity
LimitCORE=infinity
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`;
}
