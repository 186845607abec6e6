import { isRecord } from './collections.ts';

/** The object in an answer's body. It is empty if the body is anything else, such as a proxy's error page. */
export function jsonIn(body: string): Record<string, unknown> {
  try {
    const content: unknown = JSON.parse(body);
    return isRecord(content) ? content : {};
  } catch {
    return {};
  }
}
