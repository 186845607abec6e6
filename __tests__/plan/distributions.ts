// A `test` that runs once for each distribution.
import { test as jestTest } from '@jest/globals';

type DistributionName = 'k3s' | 'talos';
type Body<Row extends unknown[]> = (...row: Row) => Promise<unknown>;
type Cells<Row> = Row extends readonly unknown[] ? [...Row] : [Row];

let current: DistributionName = 'k3s';

/** The value for the distribution under test. */
export const per = <T>(values: Record<DistributionName, T>) => values[current];

function testOn(names: DistributionName[], remark = '') {
  const declareWith =
    <Row extends unknown[]>(declare: (title: string, body: Body<Row>, timeout?: number) => void) =>
    (title: string, body: Body<Row>, timeout?: number) => {
      for (const name of names) {
        const run: Body<Row> = async (...row) => {
          current = name;
          await body(...row);
        };
        declare(`${name}${remark}: ${title}`, run, timeout);
      }
    };
  const each = <Row>(rows: Row[]) => declareWith<Cells<Row>>(jestTest.each(rows as unknown[][]) as never);
  return Object.assign(declareWith<[]>(jestTest as never), { each });
}

export const test = testOn(['k3s', 'talos']);

export const only = (name: DistributionName, because: string) => testOn([name], ` only, as ${because}`);
