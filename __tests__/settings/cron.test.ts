import { expect, test } from '@jest/globals';
import { ONE_NODE, problemsOf } from '../support/settings.ts';

const problemsWith = (schedule: string) =>
  problemsOf({ file: `${ONE_NODE}longhorn: {backups: {to: 'nfs://nas:/b', schedule: '${schedule}'}}` });

test.each(['0 3 * * 0', '*/15 0-6,22 ? JAN-mar sun-SAT', '5/10 03 31 12 1-5/2'])(
  'the schedule %s is accepted',
  (schedule) => {
    expect(problemsWith(schedule)).toEqual([]);
  },
);

test.each([
  ['0 3 * * 7', 'the weekday as 0 to 6, where Sunday is 0, not "7"'],
  ['0 3 * * 1,5-7', 'the weekday as 0 to 6, where Sunday is 0, not "5-7"'],
  ['0 3 * * sat-sun', 'the weekday'],
  ['0 24 * * *', 'the hour as 0 to 23'],
  ['*/0 3 * * *', 'the minute'],
  ['0 3 L * *', 'the day of the month'],
])('the schedule %s is refused', (schedule, message) => {
  expect(problemsWith(schedule)).toEqual([expect.stringContaining(message)]);
});
