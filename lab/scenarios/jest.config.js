import base from '../../jest.config.js';

// There is one lab, so scenarios take turns on it.
export default {
  ...base,
  rootDir: '../..',
  roots: ['<rootDir>/lab/scenarios'],
  maxWorkers: 1,
  testSequencer: '<rootDir>/lab/scenarios/sequencer.js',
  testTimeout: 900_000,
  verbose: true,
};
