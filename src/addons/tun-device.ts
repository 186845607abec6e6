import type { AddOnDefinition } from '../definitions/add-on.ts';
import { flag } from '../system/fields.ts';
import { objects, workload } from './parts.ts';

const VERSION = '0.2.0';
const DEVICE = { name: 'tun', groups: [{ count: 1000, paths: [{ path: '/dev/net/tun' }] }] };
const FOLDERS = { 'device-plugins': '/var/lib/kubelet/device-plugins', dev: '/dev' };

const keys = {
  file: {
    'tun-device': flag
      .optional()
      .describe('true lets a pod have /dev/net/tun by asking for the resource squat.ai/tun.'),
  },
};

export const tunDevice: AddOnDefinition<typeof keys> = {
  keys,
  define(settings) {
    if (!settings['tun-device']) return [];
    const container = {
      image: `ghcr.io/squat/generic-device-plugin:${VERSION}`,
      // The default domain differs between the plugin's releases.
      args: ['--domain=squat.ai', '--device', JSON.stringify(DEVICE)],
      securityContext: { privileged: true },
      volumeMounts: Object.entries(FOLDERS).map(([name, mountPath]) => ({ name, mountPath })),
    };
    const pod = {
      priorityClassName: 'system-node-critical',
      tolerations: [{ operator: 'Exists' }],
      volumes: Object.entries(FOLDERS).map(([name, path]) => ({ name, hostPath: { path } })),
    };
    return [
      {
        name: 'tun-device',
        keys: ['tun-device'],
        version: VERSION,
        stages: [objects(workload('DaemonSet', 'tun-device-plugin', container, pod))],
      },
    ];
  },
};
