// The end of `homelab-k8s shell` as a process of its own, which a test can send signals to.
import { openShell } from '../../src/cli/shell.ts';

const credentials = { ca: 'ca', cert: 'cert', key: 'key' };
const access = { clusterName: 'homelab', endpoint: 'https://cluster.invalid:6443', credentials };
const { GIVEN_TALOSCONFIG: talosconfig, API_IS_DOWN } = process.env;
const setup = { clusterName: 'homelab', access: API_IS_DOWN ? undefined : access, talosconfig };
process.exit(await openShell({ ...setup, environment: process.env }));
