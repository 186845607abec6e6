import { expect, test } from '@jest/globals';
import { ONE_NODE, problemsOf } from '../support/settings.ts';

const problems = (secrets: string) =>
  problemsOf({ file: `${ONE_NODE}secrets: ${secrets}`, variables: { KEY: 'word' } });

test.each(['[{name: app, data: {key: VALUE}}]', '{name: app, data: {key: VALUE}}'])(
  'in secrets: %s, the value must be a reference',
  (secrets) => {
    expect(problems(secrets.replace('VALUE', '{env: KEY}'))).toEqual([]);
    expect(problems(secrets.replace('VALUE', 'hunter2'))).toEqual([expect.stringContaining('must not be written')]);
  },
);
