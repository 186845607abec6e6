import { env } from 'node:process';
import { TestEnvironment } from 'jest-environment-node';

// Set by `lab/test --within`, in seconds since 1970.
const isTooLate = () => Date.now() / 1000 > Number(env.LAB_DEADLINE || Infinity);

/** Skips what would begin after the deadline, so that jest still names and counts it. */
export default class Environment extends TestEnvironment {
  handleTestEvent(event) {
    if (event.name === 'run_describe_start' && isTooLate()) event.describeBlock.mode = 'skip';
    if (event.name === 'test_start' && isTooLate()) event.test.mode = 'skip';
  }
}
