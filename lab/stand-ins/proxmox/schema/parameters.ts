// Proxmox's dialect of JSON Schema. Every value is text, as it is to Perl.
export type Values = Record<string, string>;

export interface Parameter {
  type: 'string' | 'integer' | 'number' | 'boolean';
  required?: boolean;
  /** Another parameter that must come with this one. */
  requires?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  maxLength?: number;
  pattern?: string;
  /** Says what is wrong with a value. */
  format?: (value: string) => string | undefined;
  /** Why Proxmox or the stand-in rejects a value that matches the schema. */
  reserved?: 'for root' | 'not implemented';
}

export type Parameters = Record<string, Parameter>;

export const text: Parameter = { type: 'string' };
export const flag: Parameter = { type: 'boolean' };
export const integer = (minimum?: number, maximum?: number): Parameter => ({ type: 'integer', minimum, maximum });
export const number = (minimum?: number, maximum?: number): Parameter => ({ type: 'number', minimum, maximum });
export const words = (list: string): string[] => list.trim().split(/\s+/);
export const oneOf = (choices: string): Parameter => ({ type: 'string', enum: words(choices) });
export const matching = (pattern: RegExp): Parameter => ({ type: 'string', pattern: pattern.source });
export const required = (parameter: Parameter): Parameter => ({ ...parameter, required: true });
export const forRoot = (parameter: Parameter): Parameter => ({ ...parameter, reserved: 'for root' });
export const missing = (parameter: Parameter): Parameter => ({ ...parameter, reserved: 'not implemented' });
export const each = (names: string, parameter: Parameter): Parameters =>
  Object.fromEntries(words(names).map((name) => [name, parameter]));

const shapes = {
  string: /^/,
  boolean: /^[01]$/,
  integer: /^[+-]?\d+$/,
  number: /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i,
};

function problemWith(value: string, parameter: Parameter): string | undefined {
  const { type, format, pattern, maxLength = Infinity, minimum = -Infinity, maximum = Infinity } = parameter;
  if (!shapes[type].test(value)) return `type check ('${type}') failed - got '${value}'`;
  if (parameter.enum?.includes(value) === false) {
    return `value '${value}' does not have a value in the enumeration '${parameter.enum.join(', ')}'`;
  }
  const malformed = format?.(value);
  if (malformed) return `invalid format - ${malformed}\n`;
  if (pattern && !new RegExp(`^(?:${pattern})$`).test(value)) return 'value does not match the regex pattern';
  if (value.length > maxLength) return `value may only be ${maxLength} characters long`;
  if (Number(value) > maximum) return `value must have a maximum value of ${maximum}`;
  if (Number(value) < minimum) return `value must have a minimum value of ${minimum}`;
  return undefined;
}

export function problemsWith(values: Values, parameters: Parameters): Values {
  const problems: Values = {};
  for (const [name, parameter] of Object.entries(parameters)) {
    if (parameter.required && !(name in values)) problems[name] = 'property is missing and it is not optional';
  }
  for (const [name, value] of Object.entries(values)) {
    const parameter = Object.hasOwn(parameters, name) ? parameters[name] : undefined;
    const problem = parameter
      ? problemWith(value, parameter)
      : 'property is not defined in schema and the schema does not allow additional properties';
    if (problem) problems[name] = problem;
    if (parameter?.requires && !(parameter.requires in values)) {
      problems[parameter.requires] = `missing property - '${name}' requires this property`;
    }
  }
  return problems;
}

export const without = (values: Values, ...names: string[]): Values =>
  Object.fromEntries(Object.entries(values).filter(([name]) => !names.includes(name)));
