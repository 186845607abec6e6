// Checks a log of calls, one JSON object a line, against Proxmox's API schema. The schema is under the AGPL, and is not included.
import { readFileSync } from 'node:fs';
import { checkCall, parseSchema, type Call } from './proxmox-schema.ts';

const [schemaFile, logFile, ...extra] = process.argv.slice(2);
if (!schemaFile || !logFile || extra.length > 0) {
  console.error('usage: check-proxmox-calls.ts APIDATA.JS CALLS.jsonl');
  process.exit(2);
}

const schema = parseSchema(readFileSync(schemaFile, 'utf8'));
const calls = readFileSync(logFile, 'utf8')
  .split('\n')
  .filter(Boolean)
  .map((line) => JSON.parse(line) as Call);
const problems = new Set(
  calls.flatMap((call) => checkCall(schema, call).map((problem) => `${call.method} ${call.path}: ${problem}`)),
);

for (const problem of problems) console.log(problem);
console.log(`${calls.length} calls, ${problems.size} problems`);
// An empty log proves nothing.
process.exitCode = problems.size > 0 || calls.length === 0 ? 1 : 0;
