// The text of a comment or an issue: a marker by which the next run finds it, the report, and a link to the run.
import { formatMarkdown } from '../../report/markdown.ts';
import type { Report } from '../../report/report.ts';
import { sha256 } from '../../system/text.ts';

const LONGEST_BODY = 65_536;
const MARKER = /^<!-- homelab-k8s (\w+) cluster=(\w*) file=(\w+) -->/;
const FOOTER = '\n<!-- homelab-k8s footer -->\n';

/** What a comment or an issue is about. */
export interface Topic {
  readonly command: string;
  /** Empty while the settings do not yield the cluster's name. */
  readonly cluster: string;
  readonly file: string;
}

/** The topic holds digests, because a name could end the marker's HTML comment, or be a secret. */
export function topicOf(command: string, cluster: string | undefined, file: string): Topic {
  const digest = (text: string): string => sha256(text).slice(0, 12);
  return { command, cluster: cluster === undefined ? '' : digest(cluster), file: digest(file) };
}

/** Compares the settings files if the topic or the body has no cluster. */
export function isAbout(topic: Topic, body: string | null | undefined): boolean {
  const [, command, cluster, file] = MARKER.exec(body ?? '') ?? [];
  return command === topic.command && (cluster && topic.cluster ? cluster === topic.cluster : file === topic.file);
}

export function formatBody({ command, cluster, file }: Topic, report: Report): string {
  const { GITHUB_SERVER_URL = '', GITHUB_REPOSITORY = '', GITHUB_RUN_ID = '' } = process.env;
  const runUrl = `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
  const marker = `<!-- homelab-k8s ${command} cluster=${cluster} file=${file} -->\n`;
  const footer = `${FOOTER}Last changed by [this run](${runUrl}), whose log has each message in full.`;
  return marker + formatMarkdown(report, LONGEST_BODY - marker.length - footer.length) + footer;
}

/** Ignores the footer, since a newer link is no reason to edit a post. */
export function hasSameContent(one: string | null | undefined, other: string): boolean {
  const content = (body: string): string => body.replaceAll('\r\n', '\n').split(FOOTER)[0] ?? '';
  return content(one ?? '') === content(other);
}
