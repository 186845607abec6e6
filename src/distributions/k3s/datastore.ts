// The scripts that set a node's cluster data aside, and that restore a snapshot. Each runs as root, under `set -eu`.
import type { Role } from '../../cluster/spec.ts';
import { sh } from '../../system/shell.ts';
import * as paths from './paths.ts';

export const RESET_UNIT = 'homelab-k8s-reset';

/** Paths under k3s's server folder. The CAs go too, since k3s refuses to start if they are newer than its datastore's. */
const CLUSTER_DATA = ['db/etcd', 'db/state.db*', 'tls', 'cred', 'token', 'agent-token', 'node-token'];

/** The script prints the new folder's path. */
function makeFolder(dataDir: string): string {
  return sh`mkdir -p ${`${dataDir}/aside`}
aside=$(mktemp -d ${`${dataDir}/aside/`}"$(date -u +%Y%m%dT%H%M%SZ)".XXXX)
echo "$aside"`;
}

function eachItem(dataDir: string, command: string): string {
  return `${sh`cd ${`${dataDir}/server`} || exit 0`}
mkdir "$aside/db"
for item in ${CLUSTER_DATA.join(' ')}; do
  if [ -e "$item" ] || [ -L "$item" ]; then ${command} "$item" "$aside/$item"; fi
done
sync`;
}

export function copyAside(role: Role, dataDir: string, withData: boolean): string {
  return `${makeFolder(dataDir)}
${sh`for file in ${[paths.unitOf(role), paths.environmentOf(role), paths.CONFIG]}; do`}
  [ ! -e "$file" ] || cp -p "$file" "$aside"
done
${withData ? eachItem(dataDir, 'cp -a') : ''}`;
}

export function moveAside(dataDir: string): string {
  return `${makeFolder(dataDir)}\n${eachItem(dataDir, 'mv')}`;
}

/**
 * The reset runs in its own systemd unit, so that it survives a lost connection. A snapshot comes on standard input.
 * k3s's reset-flag is deleted first, because it would stop an interrupted restore from being repeated.
 */
export function reset(dataDir: string, snapshotDigest: string | undefined): string {
  const snapshot = `${dataDir}/server/homelab-k8s-restore.db`;
  const receive = sh`(umask 077 && cat >${snapshot})
[ "$(sha256sum <${snapshot} | cut -d ' ' -f 1)" = ${snapshotDigest ?? ''} ] || { echo 'the snapshot arrived damaged' >&2; exit 1; }`;
  const flags = snapshotDigest === undefined ? [] : [`--cluster-reset-restore-path=${snapshot}`, '--etcd-s3=false'];
  return `${sh`snapshot=${snapshot}`}
trap 'rm -f "$snapshot"' EXIT
${snapshotDigest === undefined ? '' : receive}
${sh`rm -f ${`${dataDir}/server/db/reset-flag`}
systemd-run --quiet --wait --collect --unit ${RESET_UNIT} --property ${`EnvironmentFile=-${paths.environmentOf('control-plane')}`} ${[paths.BINARY, 'server', '--cluster-reset', ...flags]} || {
  journalctl --unit ${RESET_UNIT} --lines 300 --output cat --no-pager | grep -v '^{"level":"info"' | cut -c 1-400 | tail -n 12 >&2
  exit 1
}`}`;
}
