// Tests are only stripped of their types; `npm run typecheck` covers the source.
const tsconfig = {
  module: 'ESNext',
  isolatedModules: true,
  esModuleInterop: true,
  rewriteRelativeImportExtensions: false,
};

export default {
  roots: ['<rootDir>/__tests__'],
  testMatch: ['**/*.test.ts'],
  maxWorkers: '100%',
  testTimeout: 20_000,
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['ts-jest', { useESM: true, tsconfig }] },
};
