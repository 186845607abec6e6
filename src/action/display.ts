import * as core from '@actions/core';
import type { Display } from '../report/log.ts';

/** The runner obeys a line that starts with "::", and its old "##[…]" form anywhere in a line. */
export function inert(text: string): string {
  return text.replace(/^(\s*):(?=:)/gm, '$1: ').replaceAll('##[', '## [');
}

export const workflowDisplay: Display = {
  beginPhase: (name) => core.startGroup(name),
  endPhase: () => core.endGroup(),
  line: (text) => core.info(inert(text)),
};
