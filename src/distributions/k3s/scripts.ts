// The scripts that change a node. Each runs as root, under `set -eu`.
import { dirname } from 'node:path';
import { hookId, type Hook, type Role } from '../../cluster/spec.ts';
import { quote, sh } from '../../system/shell.ts';
import { RESET_UNIT } from './datastore.ts';
import * as paths from './paths.ts';
import type { NodeFiles } from './render.ts';

// k3s reads only *.yaml in its folders, so it ignores the drafts.
const draftOf = (path: string): string => `${path}.homelab-k8s-draft`;

/** Every file is written out in full before any is moved into place, so a full disk leaves the node as it was. */
export function writeFiles(files: NodeFiles, remove: readonly string[]): string {
  const drafts = [...files.keys()].map(draftOf);
  return [
    `trap ${quote(sh`rm -f ${drafts}`)} EXIT`,
    ...[...files].flatMap(([path, { mode, content }]) => [
      sh`mkdir -p ${dirname(path)}`,
      // printf is built into the shell, so the content is in no process's arguments.
      sh`(umask 077 && printf %s ${content} >${draftOf(path)})`,
      sh`chmod ${mode} ${draftOf(path)}`,
      sh`sync ${draftOf(path)}`,
    ]),
    ...[...files.keys()].map((path) => sh`mv -f ${draftOf(path)} ${path}`),
    sh`rm -f ${remove}`,
  ].join('\n');
}

export function writeMarker(path: string, content: string): string {
  return writeFiles(new Map([[path, { mode: '644', content }]]), []);
}

export function makeDataFolder(dataDir: string): string {
  return sh`mkdir -p ${dataDir} && install -d -m 700 ${`${dataDir}/server`}`;
}

export interface Upload {
  readonly path: string;
  readonly mode: string;
  readonly version: string;
  readonly sha256: string;
  /** The file in which the node records the version and digest that it was sent. */
  readonly receipt: string;
}

/** The file comes on standard input. */
export function receiveFile({ path, mode, version, sha256, receipt }: Upload): string {
  return sh`draft=${draftOf(path)}
trap 'rm -f "$draft"' EXIT
mkdir -p ${[dirname(path), dirname(receipt)]}
cat >"$draft"
[ "$(sha256sum <"$draft" | cut -d ' ' -f 1)" = ${sha256} ] || { echo 'the upload arrived damaged' >&2; exit 1; }
chmod ${mode} "$draft"
sync "$draft"
mv -f "$draft" ${path}
echo ${[version, sha256]} >${receipt}`;
}

export const FINISH_BINARY = `
[ ! -e /sys/fs/selinux/enforce ] || chcon -u system_u -r object_r -t container_runtime_exec_t ${paths.BINARY} ||
  [ "$(cat /sys/fs/selinux/enforce)" = 0 ]
for alias in kubectl crictl ctr; do
  command -v "$alias" >/dev/null || ln -sf k3s "/usr/local/bin/$alias"
done`;

/** Grows the root file system now, as cloud-init would at the next boot. */
export const FILL_DISK = `command -v cloud-init >/dev/null || { echo 'it has no cloud-init' >&2; exit 1; }
for module in growpart resizefs; do cloud-init single --name "$module" --frequency always >&2; done`;

/** The hook's text comes on standard input. bash reads the file itself, so a noexec mount does not matter. */
export function runHook(hook: Hook): string {
  return sh`hook=$(mktemp -p /run)
trap 'rm -f "$hook"' EXIT
cat >"$hook"
DEBIAN_FRONTEND=noninteractive bash -eo pipefail "$hook" </dev/null >&2
mkdir -p ${paths.HOOKS_DONE}
touch ${`${paths.HOOKS_DONE}/${hookId(hook)}`}`;
}

export function enable(role: Role): string {
  return sh`rm -f ${paths.holdOf(role)}
systemctl enable --quiet ${paths.serviceOf(role)}`;
}

export function hold(role: Role): string {
  return sh`[ -e ${paths.unitOf(role)} ] || exit 0
mkdir -p ${dirname(paths.holdOf(role))}
printf '[Service]\nRestart=no\n' >${paths.holdOf(role)}
systemctl disable --quiet ${paths.serviceOf(role)}`;
}

/** A reset that an earlier run began may still be going on. */
export function stop(role: Role): string {
  return sh`for unit in ${[paths.serviceOf(role), RESET_UNIT]}; do
  [ "$(systemctl show --value -p LoadState "$unit")" = not-found ] || systemctl stop "$unit"
done`;
}

/** Does not block, since a server has not started until it has a quorum. `reset-failed` sets NRestarts to zero. */
export function start(role: Role): string {
  const service = paths.serviceOf(role);
  return sh`rm -f ${paths.holdOf(role)}
systemctl daemon-reload
systemctl reset-failed ${service} 2>/dev/null || true
systemctl start --no-block ${service}`;
}

/** Prints the time at which the service was stopped. It prints last, so a lost connection cannot keep it stopped. */
export function restart(role: Role): string {
  return `${sh`systemctl stop ${paths.serviceOf(role)} 2>/dev/null || true`}
stopped=$(date +%s)
${start(role)}
echo "$stopped"`;
}

/** Waits up to two seconds on the node, which is cheaper than asking again through sudo. */
export function serviceState(role: Role): string {
  const service = paths.serviceOf(role);
  return sh`for _ in 1 2 3 4 5 6 7 8; do
  ! systemctl is-active --quiet ${service} || break
  sleep 0.25
done
systemctl show -p ActiveState -p SubState -p NRestarts ${service}`;
}

/** Earlier fatal errors come first, since restarts push them out of the last lines. etcd's info lines are left out. */
export function journal(role: Role): string {
  return sh`lines=$(journalctl --unit ${paths.serviceOf(role)} --lines 3000 --output cat --no-pager | grep -v '^{"level":"info"' | cut -c 1-400)
printf '%s\n' "$lines" | head -n -12 | grep -E 'level=fatal|^F[0-9]{4} |^Error: |command failed' | tail -n 4
printf '%s\n' "$lines" | tail -n 12`;
}
