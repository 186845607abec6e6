// k3s and Longhorn both read schedules with robfig/cron, which is stricter than the system's cron.
const FIELDS = [
  { name: 'minute', min: 0, max: 59, words: '' },
  { name: 'hour', min: 0, max: 23, words: '' },
  { name: 'day of the month', min: 1, max: 31, words: '' },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'weekday', min: 0, max: 6, words: 'sun mon tue wed thu fri sat', hint: ', where Sunday is 0' },
];

type Field = (typeof FIELDS)[number];

/** One item of a field's list: a star, a value or a range, with an optional step. */
function isValid(item: string, { min, max, words }: Field): boolean {
  const match = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/0*[1-9]\d*)?$/.exec(item.toLowerCase());
  if (!match) return false;
  const numberOf = (word: string): number => (/^\d+$/.test(word) ? Number(word) : min + words.split(' ').indexOf(word));
  const [, from = String(min), to = from] = match;
  return min <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= max;
}

/** Takes a schedule of five fields, and throws if one of them is wrong. */
export function checkCron(schedule: string): string {
  const given = schedule.split(/ +/);
  for (const [index, field] of FIELDS.entries()) {
    const wrong = given[index]?.split(',').find((item) => item !== '' && !isValid(item, field));
    if (wrong === undefined) continue;
    const { name, min, max, hint = '' } = field;
    throw new Error(`expected the ${name} as ${min} to ${max}${hint}, not ${JSON.stringify(wrong)}`);
  }
  return schedule;
}
