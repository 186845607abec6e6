// k3s and Longhorn both read schedules with robfig/cron, which is stricter than the system's cron.
const FIELDS = [
  { name: 'minute', least: 0, most: 59, words: '' },
  { name: 'hour', least: 0, most: 23, words: '' },
  { name: 'day of the month', least: 1, most: 31, words: '' },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'weekday', least: 0, most: 6, words: 'sun mon tue wed thu fri sat', hint: ', where Sunday is 0' },
];

type Field = (typeof FIELDS)[number];

/** One item of a field's list: a star, a value or a range, with an optional step. */
function isValid(item: string, { least, most, words }: Field): boolean {
  const match = /^(?:[*?]|(\w+)(?:-(\w+))?)(?:\/0*[1-9]\d*)?$/.exec(item.toLowerCase());
  if (!match) return false;
  const numberOf = (word: string): number =>
    /^\d+$/.test(word) ? Number(word) : least + words.split(' ').indexOf(word);
  const [, from = String(least), to = from] = match;
  return least <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= most;
}

/** Takes a schedule of five fields, and throws if one of them is wrong. */
export function checkCron(schedule: string): string {
  const given = schedule.split(/ +/);
  for (const [index, field] of FIELDS.entries()) {
    const wrong = given[index]?.split(',').find((item) => item !== '' && !isValid(item, field));
    if (wrong === undefined) continue;
    const { name, least, most, hint = '' } = field;
    throw new Error(`expected the ${name} as ${least} to ${most}${hint}, not ${JSON.stringify(wrong)}`);
  }
  return schedule;
}
