import { relative, sep } from 'node:path';
import * as core from '@actions/core';
import { resolvePath } from '../settings/file.ts';
import type { Finding, Problem } from '../system/errors.ts';
import { inert } from './display.ts';

/** The runner cuts an annotation to this many characters, in the log too. */
const LONGEST_ANNOTATION = 4096;

export function annotate(
  level: Finding['severity'] | 'error',
  message: string,
  place?: core.AnnotationProperties,
): void {
  const text = inert(message);
  const fits = text.length <= LONGEST_ANNOTATION;
  core[level](fits ? text : (text.split('\n')[0] ?? ''), place);
  if (!fits) core.info(text);
}

export function workspacePath(file: string): string {
  return relative(process.env.GITHUB_WORKSPACE ?? '', resolvePath(process.cwd(), file));
}

/** GitHub can show a problem on its line only if the file is in the repository. */
export function annotationOf({ file, line }: Problem): core.AnnotationProperties {
  if (file === undefined) return {};
  const path = workspacePath(file);
  return path.split(sep)[0] === '..' ? {} : { file: path, startLine: line };
}
