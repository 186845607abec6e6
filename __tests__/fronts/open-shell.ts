// The end of `homelab-k8s shell` as a process of its own, which a test can send signals to.
import { openShell } from '../../src/cli/shell.ts';

const credentials = { ca: 'ca', cert: 'cert', key: 'key' };
const access = { clusterName: 'homelab', endpoint: 'https://cluster.invalid:6443', credentials };
process.exit(await openShell({ access, talosconfig: process.env.GIVEN_TALOSCONFIG, environment: process.env }));
