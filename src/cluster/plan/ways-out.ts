// The advice that several refusals share.

const LATER = 'this release does not have';

export const RESTORE_OR_REBUILD = `It takes \`restore\` or \`rebuild\`, which ${LATER} yet`;

export const REBUILD_ALL =
  `Put the setting back. A change takes \`rebuild\` with \`nodes: all\`, which ${LATER} yet, ` +
  'or a new cluster under another cluster-name.';

export const UNINSTALL = 'run the uninstall script in its /usr/local/bin, which erases its cluster data';

export function removeByHand(name: string): string {
  return (
    'This release cannot remove a node yet. To do it by hand: ' +
    `\`kubectl drain ${name}\`, \`kubectl delete node ${name}\`, then ${UNINSTALL}.`
  );
}
