import { relative, sep } from 'node:path';
import type { AnnotationProperties } from '@actions/core';
import { resolvePath } from '../settings/file.ts';
import type { Problem } from '../system/errors.ts';

export function workspacePath(file: string): string {
  return relative(process.env.GITHUB_WORKSPACE ?? '', resolvePath(process.cwd(), file));
}

/** GitHub can show a problem on its line only if the file is in the repository. */
export function annotationOf({ file, line }: Problem): AnnotationProperties {
  if (file === undefined) return {};
  const path = workspacePath(file);
  return path.split(sep)[0] === '..' ? {} : { file: path, startLine: line };
}
