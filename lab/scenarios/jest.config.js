import base from '../../jest.config.js';

// There is one lab, so scenarios take turns on it.
export default {
  ...base,
  rootDir: '../..',
  roots: ['<rootDir>/lab/scenarios'],
  maxWorkers: 1,
  testTimeout: 900_000,
  verbose: true,
};
