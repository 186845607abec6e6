// Jest's transformer. It only strips types, which `npm run typecheck` checks in the source.
import { transformSync } from 'esbuild';

export default {
  process(source, sourcefile) {
    const { code, map } = transformSync(source, { sourcefile, loader: 'ts', target: 'node20', sourcemap: true });
    return { code, map };
  },
};
