// Locates Helm values and manifests in the settings. Their keys belong to a chart or to Kubernetes, not to this tool.
import { isHelmValues, type Path } from '../system/fields.ts';

const isIndex = (part: PropertyKey | undefined): boolean => typeof part === 'number';

/** Whether a map at this path of the settings is a chart's values, or an object under `manifests`. */
export function isKubeData(path: Path): boolean {
  if (path[0] === 'manifests') return path.length === 1 || (path.length === 2 && isIndex(path[1]));
  return path.length > 1 && isHelmValues(path);
}

/** Whether the path leads into such a map, and not just to it. */
export function isInsideKubeData(path: Path): boolean {
  if (path[0] === 'manifests') return path.length > (isIndex(path[1]) ? 2 : 1);
  return [2, 3].some((length) => path.length > length && isHelmValues(path.slice(0, length)));
}
