// The advice that several refusals share.

export const RESTORE_OR_REBUILD = '`restore` a backup, or start over with `rebuild` and `nodes: all`';

export const REBUILD_ALL = 'Put the setting back, or make the cluster afresh: `rebuild` with `nodes: all`.';

export const UNINSTALL =
  'run the uninstall script in its /usr/local/bin (on Talos, `talosctl reset`), which erases its cluster data';

export const rebuilding = (names: readonly string[]): string => `\`rebuild\` with \`nodes: ${names.join(',')}\``;
