// Reads Jest's JSON report, and prints "PASSED FAILED SECONDS FILE" for each test file.
// Jest exits with 0 when tests are skipped. Here every test that did not pass counts as failed.
// Usage: count-tests.ts REPORT SELECTION [MORE_REPORTS…], where SELECTION is one of:
//   FOLDER         every test file in it must have run
//   --some-files   the run was limited to some files
//   --some-titles  the run was limited to some titles, and Jest reports the other tests as skipped
import { readdirSync, readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';

interface FileResult {
  name: string;
  status: string;
  startTime: number;
  endTime: number;
  assertionResults: { fullName: string; status: string }[];
}

// console.log would colour the numbers under FORCE_COLOR.
const print = (...fields: (number | string)[]): void => console.log(fields.join(' '));

const [report = '', selection = '', ...moreReports] = process.argv.slice(2);
const testResults = [report, ...moreReports].flatMap(
  (file) => (JSON.parse(readFileSync(file, 'utf8')) as { testResults: FileResult[] }).testResults,
);
let testsThatRan = 0;

for (const { name, status, startTime, endTime, assertionResults } of testResults) {
  const file = relative('.', name);
  const tests = assertionResults.filter((test) => selection !== '--some-titles' || test.status !== 'pending');
  const notPassed = tests.filter((test) => test.status !== 'passed');
  for (const test of notPassed) console.error(`${test.status}: ${file}: ${test.fullName}`);
  // A file that does not load, or whose afterAll throws, fails without a failed test.
  const failed = notPassed.length || Number(status === 'failed');
  const passed = tests.length - notPassed.length;
  if (passed + failed > 0) print(passed, failed, Math.round((endTime - startTime) / 1000), file);
  testsThatRan += tests.length;
}

if (!selection.startsWith('--')) {
  const files = readdirSync(selection, { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.test\.[cm]?[jt]s$/.test(file))
    .map((file) => resolve(selection, file));
  for (const file of files.filter((path) => !testResults.some(({ name }) => name === path))) {
    print(0, 1, 0, `${relative('.', file)} did not run`);
  }
}
if (testsThatRan === 0) print(0, 1, 0, 'no test ran');
