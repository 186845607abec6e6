import { expect, test } from '@jest/globals';
import { checkCall, parseSchema } from '../../scripts/proxmox-schema.ts';

const properties = {
  shelf: { type: 'integer', minimum: 1, maximum: '9' },
  colour: { type: 'string', enum: ['red', 'blue'] },
  'box[n]': {
    optional: 1,
    format: { size: { default_key: 1, pattern: '(?^:\\d+G)' }, open: { type: 'boolean', optional: 1 } },
  },
};
const tree = [
  { path: '/shelves', children: [{ path: '/shelves/{shelf}', info: { PUT: { parameters: { properties } } } }] },
];
const schema = parseSchema(`const apiSchema = ${JSON.stringify(tree, null, 1)}\n;\nlet more = [];`);

test.each([
  ['PUT /shelves/1', { colour: 'red', box0: '8G,open=1' }, []],
  ['GET /shelves/1', {}, ['no such operation']],
  ['PUT /shelves/10', { color: 'red' }, ['colour is required', 'color is unknown', 'shelf is above 9']],
  ['PUT /shelves/1', { colour: 'green' }, ['colour is not one of red, blue']],
  ['PUT /shelves/1', { colour: 'red', box1: 'open=yes' }, ['box1 size is required', 'box1 open is no boolean']],
])('%s with %j has the problems %j', (line, parameters, problems) => {
  const [method, path] = line.split(' ');
  expect(checkCall(schema, { method, path, parameters })).toEqual(problems);
});
