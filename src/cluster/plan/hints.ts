// The advice that several refusals share.

export const RESTORE_OR_REBUILD = '`restore` a backup, or start over with `rebuild` and `nodes: all`';

export const REBUILD_ALL = 'Put the setting back, or make the cluster afresh: `rebuild` with `nodes: all`.';

export const UNINSTALL =
  'run the uninstall script in its /usr/local/bin (on Talos, `talosctl reset`), which erases its cluster data';

export const rebuilding = (names: readonly string[]): string => `\`rebuild\` with \`nodes: ${names.join(',')}\``;

export const ABSENT_IS_NOT_OFF =
  'A mistyped variable looks like this, so nothing is removed: give the setting again. Only false or [] turns one off.';

export const SWAPPED =
  'The addresses seem to have been swapped, as DHCP can do. Give each machine its own address back.';
