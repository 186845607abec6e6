"use strict";
exports.id = "4aad81d3";
exports.ids = ["4aad81d3"];
exports.modules = {

/***/ 50970:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   serveForwarder: () => (/* binding */ serveForwarder),
/* harmony export */   startForwarder: () => (/* binding */ startForwarder)
/* harmony export */ });
/* harmony import */ var node_child_process__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(31421);
/* harmony import */ var node_events__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(78474);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(76760);
/* harmony import */ var _system_ssh_forwarding_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(2843);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7922);
// A process of its own that carries connections from a port on loopback, through the jump host, to the API.





const START_TIMEOUT_MS = 30_000;
// A runner that dies never runs the post step. No job on a self-hosted runner outlasts five days.
const LONGEST_LIFE_MS = 5 * 24 * 60 * 60 * 1000;
async function startForwarder(forwarding) {
    // The runner ends what a job has left behind by this variable. The step's other variables hold secrets.
    const env = { RUNNER_TRACKING_ID: process.env.RUNNER_TRACKING_ID };
    const launcher = (0,node_path__WEBPACK_IMPORTED_MODULE_2__.join)((0,node_path__WEBPACK_IMPORTED_MODULE_2__.dirname)(process.argv[1] ?? ''), 'forwarder.js');
    const child = (0,node_child_process__WEBPACK_IMPORTED_MODULE_0__.fork)(launcher, { detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'], env });
    try {
        child.send(forwarding);
        const [port] = (await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_4__/* .within */ .ux)(START_TIMEOUT_MS, undefined, (0,node_events__WEBPACK_IMPORTED_MODULE_1__.once)(child, 'message')));
        child.disconnect();
        child.unref();
        return { pid: child.pid ?? 0, port };
    }
    catch (error) {
        child.kill();
        throw new Error('the forwarder to the API did not start', { cause: error });
    }
}
async function serveForwarder() {
    const [forwarding] = (await (0,node_events__WEBPACK_IMPORTED_MODULE_1__.once)(process, 'message'));
    process.send?.(await (0,_system_ssh_forwarding_js__WEBPACK_IMPORTED_MODULE_3__/* .forward */ .s)(forwarding));
    await new Promise((resolve) => setTimeout(resolve, LONGEST_LIFE_MS));
}


/***/ }),

/***/ 32882:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  main: () => (/* binding */ main)
});

// EXTERNAL MODULE: external "node:fs/promises"
var promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./node_modules/@actions/core/lib/core.js + 7 modules
var core = __webpack_require__(33838);
// EXTERNAL MODULE: ./.compiled/commands/run-command.js + 53 modules
var run_command = __webpack_require__(29501);
// EXTERNAL MODULE: ./.compiled/system/progress.js
var progress = __webpack_require__(52136);
// EXTERNAL MODULE: ./.compiled/report/tables.js
var tables = __webpack_require__(37711);
// EXTERNAL MODULE: ./.compiled/report/text.js
var report_text = __webpack_require__(79437);
// EXTERNAL MODULE: ./.compiled/report/verdict.js
var verdict = __webpack_require__(81333);
;// CONCATENATED MODULE: ./.compiled/report/markdown.js




// GitHub drops a larger summary whole.
const LARGEST_SUMMARY = 1024 * 1024;
const MOST_ROWS = 600;
const LONGEST_CELL = 500;
const LONGEST_PROBLEM = 10_000;
// Mentions, references, commits, links, emoji and formulas. GitHub finds these in the rendered text, except in code.
const ACTIVE = /[@$]|#\d|\bGH-\d|\b[\da-f]{7,40}\b|www\.|:\/\/|:[\w+-]+:/i;
const REPAIRS = { up: 'yes', consent: 'with confirm', manual: 'no' };
/** Long lists are cut short, as far as it takes to stay within `bytes`. */
function formatMarkdown(report, bytes = LARGEST_SUMMARY) {
    for (let most = MOST_ROWS;; most = Math.floor(most * 0.8)) {
        const markdown = withRowsUpTo(most, report);
        if (most === 0 || Buffer.byteLength(markdown) <= bytes)
            return markdown;
    }
}
function withRowsUpTo(most, report) {
    const title = `## homelab-k8s ${markdown_escape(report.command)}${report.cluster ? `: ${markdown_escape(report.cluster)}` : ''}`;
    const endpoint = report.endpoint ? ` The API is at ${markdown_escape(report.endpoint)}.` : '';
    const otherFindings = report.findings.filter(({ layer }) => layer === undefined);
    const sections = [
        title,
        (0,verdict/* verdictOf */.V)(report) + endpoint,
        ...problems('Errors', report.errors, most),
        ...table(driftTable(report.findings), most),
        ...problems('Findings', otherFindings, most),
        ...[tables/* nodeTable */.fO, tables/* addOnTable */.xv, tables/* backupTable */.Jy, tables/* stepTable */.Ph, tables/* phaseTable */.m0].flatMap((tableOf) => table(tableOf(report), most)),
    ];
    return `${sections.join('\n\n')}\n`;
}
function driftTable(findings) {
    return {
        title: 'Drift',
        heading: ['Layer', 'Subject', 'What differs', '`up` repairs it'],
        rows: findings.flatMap(({ layer, subject, message, repair }) => layer ? [[layer, subject, message, repair ? REPAIRS[repair] : '']] : []),
    };
}
/** One line that reads as it is written. Character references are never taken for Markdown, HTML or a table's border. */
function markdown_escape(text) {
    const words = (0,progress/* printable */.g$)(text).trim().split(/\s+/);
    const encode = (character) => `&#${character.codePointAt(0) ?? 0};`;
    return words
        .map((word) => (ACTIVE.test(word) ? code(word) : word.replace(/[^\p{L}\p{N}.,;'"/=+-]/gu, encode)))
        .join(' ');
}
function code(word) {
    const fence = fenceFor(word, 1);
    return [fence, word, fence].join(word.includes('`') ? ' ' : '');
}
function fenceFor(text, shortest) {
    return '`'.repeat((text.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length + 1), shortest));
}
function clip(text, longest) {
    return text.length > longest ? `${text.slice(0, longest).replace(/\p{Cs}$/u, '')}…` : text;
}
function table({ title, heading, rows }, most) {
    const line = (cells) => `| ${cells.join(' | ')} |`;
    // A bar ends a cell even within code.
    const cell = (text) => markdown_escape(clip(text, LONGEST_CELL)).replaceAll('|', '\\|');
    const lines = [heading, heading.map(() => '---'), ...rows.slice(0, most).map((row) => row.map(cell))].map(line);
    return section(title, lines.join('\n'), rows.length, most);
}
function problems(title, list, most) {
    const shown = list.slice(0, most).map((problem) => clip((0,report_text/* formatProblem */.Vw)(problem), LONGEST_PROBLEM));
    const text = shown.join('\n');
    const fence = fenceFor(text, 3);
    return section(title, `${fence}text\n${text}\n${fence}`, list.length, most);
}
function section(title, content, count, most) {
    if (count === 0)
        return [];
    return [`### ${title}`, content, ...(count > most ? [`The report has ${count - most} more.`] : [])];
}

// EXTERNAL MODULE: ./.compiled/report/shareable.js
var shareable = __webpack_require__(15491);
// EXTERNAL MODULE: ./.compiled/system/redaction.js
var redaction = __webpack_require__(68406);
// EXTERNAL MODULE: ./.compiled/settings/file.js
var settings_file = __webpack_require__(3181);
;// CONCATENATED MODULE: ./.compiled/action/display.js

/** The runner obeys a line that starts with "::", and its old "##[…]" form anywhere in a line. */
function inert(text) {
    return text.replace(/^(\s*):(?=:)/gm, '$1: ').replaceAll('##[', '## [');
}
const workflowDisplay = {
    beginPhase: (name) => core.startGroup(name),
    endPhase: () => core.endGroup(),
    line: (text) => core.info(inert(text)),
};

;// CONCATENATED MODULE: ./.compiled/action/annotations.js




/** The runner cuts an annotation to this many characters, in the log too. */
const LONGEST_ANNOTATION = 4096;
function annotate(level, message, place) {
    const text = inert(message);
    const fits = text.length <= LONGEST_ANNOTATION;
    core[level](fits ? text : (text.split('\n')[0] ?? ''), place);
    if (!fits)
        core.info(text);
}
function workspacePath(file) {
    return (0,external_node_path_.relative)(process.env.GITHUB_WORKSPACE ?? '', (0,settings_file/* resolvePath */.o1)(process.cwd(), file));
}
/** GitHub can show a problem on its line only if the file is in the repository. */
function annotationOf({ file, line }) {
    if (file === undefined)
        return {};
    const path = workspacePath(file);
    return path.split(external_node_path_.sep)[0] === '..' ? {} : { file: path, startLine: line };
}

// EXTERNAL MODULE: ./.compiled/settings/load.js + 2 modules
var load = __webpack_require__(81855);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
;// CONCATENATED MODULE: ./.compiled/action/github/body.js
// The text of a comment or an issue: a marker by which the next run finds it, the report, and a link to the run.


const LONGEST_BODY = 65_536;
const MARKER = /^<!-- homelab-k8s (\w+) cluster=(\w*) file=(\w+) -->/;
const FOOTER = '\n<!-- homelab-k8s footer -->\n';
/** Digests, because a name could end the marker, or be a secret. */
function topicOf(command, cluster, file) {
    const digest = (text) => (0,system_text/* sha256 */.sc)(text).slice(0, 12);
    return { command, cluster: cluster === undefined ? '' : digest(cluster), file: digest(file) };
}
/** Where either cannot name its cluster, the settings file stands for it. */
function isAbout(topic, body) {
    const [, command, cluster, file] = MARKER.exec(body ?? '') ?? [];
    return command === topic.command && (cluster && topic.cluster ? cluster === topic.cluster : file === topic.file);
}
function formatBody({ command, cluster, file }, report, runUrl) {
    const marker = `<!-- homelab-k8s ${command} cluster=${cluster} file=${file} -->\n`;
    const footer = `${FOOTER}Last changed by [this run](${runUrl}), whose log has the whole of each message.`;
    return marker + formatMarkdown(report, LONGEST_BODY - marker.length - footer.length) + footer;
}
/** A newer link is no reason to edit. */
function saysTheSame(one, other) {
    const content = (body) => body.replaceAll('\r\n', '\n').split(FOOTER)[0] ?? '';
    return content(one ?? '') === content(other);
}

// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
;// CONCATENATED MODULE: ./.compiled/action/github/repository.js


async function openRepository(token, signal) {
    // It is large, and most runs have nothing to say to GitHub.
    const { context, getOctokit } = await __webpack_require__.e("06373c05").then(__webpack_require__.bind(__webpack_require__, 92785));
    const octokit = getOctokit(token, { baseUrl: process.env.GITHUB_API_URL ?? context.apiUrl });
    // A signal among a request's options would not reach the further pages of a list.
    octokit.hook.before('request', (options) => {
        options.request = { ...options.request, signal };
    });
    return { octokit, name: context.repo };
}
/**
 * Anyone can copy a marker, so the author counts too: the token's own user, or an app. GITHUB_TOKEN is an app's, and
 * may not ask which; but only those who run the repository can install one.
 */
async function oursAmong({ octokit }, posts) {
    const isApps = ({ user }) => user?.type === 'Bot';
    const login = posts.every(isApps) ? undefined : await loginOf(octokit);
    return posts.filter((post) => isApps(post) || (login !== undefined && post.user?.login === login));
}
async function loginOf(octokit) {
    try {
        return (await octokit.rest.users.getAuthenticated()).data.login;
    }
    catch (error) {
        if (lacksPermission(error))
            return undefined;
        throw error;
    }
}
const statusOf = (error) => ((0,collections/* isRecord */.u4)(error) ? error.status : undefined);
/** A rate limit and a locked conversation are 403 too. A private repository that a token cannot see is 404. */
function lacksPermission(error) {
    return statusOf(error) === 404 || (statusOf(error) === 403 && (0,errors/* messageOf */.bD)(error).includes('not accessible by'));
}

;// CONCATENATED MODULE: ./.compiled/action/github/comment.js


/** Leaves the pull request with one comment on the topic, and resolves to a line for the log. */
async function keepComment(repository, pullRequest, topic, body) {
    const { octokit, name } = repository;
    const { listComments, createComment, updateComment, deleteComment } = octokit.rest.issues;
    const thread = { ...name, issue_number: pullRequest };
    const comments = await octokit.paginate(listComments, { ...thread, per_page: 100 });
    const marked = comments.filter((comment) => isAbout(topic, comment.body));
    const [kept, ...others] = await oursAmong(repository, marked);
    if (!kept)
        return `Commented at ${(await createComment({ ...thread, body })).data.html_url}`;
    const isCurrent = saysTheSame(kept.body, body);
    if (!isCurrent)
        await updateComment({ ...name, comment_id: kept.id, body });
    // Two runs at once may each have written one. Without a cluster's name, the others may be other clusters'.
    for (const { id } of topic.cluster ? others : [])
        await deleteComment({ ...name, comment_id: id });
    return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}

;// CONCATENATED MODULE: ./.compiled/action/github/issue.js



/** Leaves one issue on the topic open, and resolves to a line for the log. Its title is the user's to change. */
async function keepIssue(repository, topic, title, body) {
    const { octokit, name } = repository;
    const [kept, ...others] = await openIssues(repository, topic);
    if (!kept)
        return `Opened ${(await octokit.rest.issues.create({ ...name, title, body })).data.html_url}`;
    const isCurrent = saysTheSame(kept.body, body);
    if (!isCurrent)
        await octokit.rest.issues.update({ ...name, issue_number: kept.number, body });
    // Two runs at once may each have opened one.
    await issue_close(repository, others, 'not_planned');
    return `${isCurrent ? 'Nothing to change in' : 'Updated'} ${kept.html_url}`;
}
/** The text stays, as a record of what was found. */
async function closeIssue(repository, topic) {
    const issues = await openIssues(repository, topic);
    await issue_close(repository, issues, 'completed');
    return issues.length > 0 ? `Closed ${(0,system_text/* andList */.cM)(issues.map(({ html_url }) => html_url))}` : 'No drift issue is open.';
}
/** Oldest first, so that an issue opened meanwhile does not shift the pages. */
async function openIssues(repository, topic) {
    const { octokit, name } = repository;
    const query = { ...name, state: 'open', direction: 'asc', per_page: 100 };
    const listed = await octokit.paginate(octokit.rest.issues.listForRepo, query);
    const marked = listed.filter(({ pull_request, body }) => !pull_request && isAbout(topic, body));
    return oursAmong(repository, marked);
}
async function issue_close({ octokit, name }, issues, reason) {
    for (const { number } of issues) {
        await octokit.rest.issues.update({ ...name, issue_number: number, state: 'closed', state_reason: reason });
    }
}

;// CONCATENATED MODULE: ./.compiled/action/github/tell.js
// Decides what a run has to say in the repository. Failing to say it never fails the run.













const LONGEST_WAIT_MS = 60_000;
function senderOf(gathered, settings) {
    const setting = (key) => settings ? settings[key] : (0,load/* salvageSetting */.I)(gathered, key);
    const token = setting('github-token')?.trim();
    if (!token)
        return undefined;
    const timeoutMs = Math.min(setting('timeout') ?? Infinity, LONGEST_WAIT_MS);
    return { token, cluster: setting('cluster-name'), file: workspacePath(gathered.file), timeoutMs };
}
/** The runner masks nothing in a comment or an issue, so what it would hide is redacted here. */
async function tellGitHub(report, sender, masked) {
    // A run is often cancelled for a newer one, whose comment it must not replace.
    if (!sender || report.errors.some(({ message }) => /^(Error: )?cancelled by SIG/.test(message)))
        return [];
    const redactor = new redaction/* Redactor */.pO();
    for (const secret of [sender.token, ...masked])
        redactor.add(secret);
    const patience = new AbortController();
    try {
        const errand = await errandFor(report, sender, redactor);
        if (!errand)
            return [];
        const repository = await openRepository(sender.token, patience.signal);
        core.info(inert(await (0,wait/* within */.ux)(sender.timeoutMs, undefined, errand(repository))));
        return [];
    }
    catch (error) {
        // A token that is no valid header is quoted in the complaint.
        return [(0,errors/* warning */.$e)('github-token', redactor.redact(explain(error, report.command)))];
    }
    finally {
        patience.abort();
    }
}
async function errandFor(report, { cluster, file }, redactor) {
    const topic = topicOf(report.command, cluster, file);
    const shown = (0,shareable/* shareable */.UR)(report, redactor);
    const body = () => formatBody(topic, shown, runUrl());
    if (report.command === 'preview') {
        const pullRequest = await pullRequestOfEvent();
        return pullRequest ? (repository) => keepComment(repository, pullRequest, topic, body()) : undefined;
    }
    if (report.drift)
        return (repository) => keepIssue(repository, topic, `Drift in ${shown.cluster ?? ''}`, body());
    // Only a check that saw everything can say that the drift is gone.
    const isClean = report.drift === false && report.errors.length === 0;
    return isClean ? (repository) => closeIssue(repository, topic) : undefined;
}
/** The event of a comment on a pull request calls it an issue. */
async function pullRequestOfEvent() {
    const path = process.env.GITHUB_EVENT_PATH;
    if (!path)
        return undefined;
    const { pull_request, issue } = JSON.parse(await (0,promises_.readFile)(path, 'utf8'));
    return pull_request?.number ?? (issue?.pull_request && issue.number);
}
function runUrl() {
    const { GITHUB_SERVER_URL = '', GITHUB_REPOSITORY = '', GITHUB_RUN_ID = '' } = process.env;
    return `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`;
}
function explain(error, command) {
    const [post, scope] = command === 'preview' ? ["the pull request's comment", 'pull-requests'] : ['the drift issue', 'issues'];
    const failure = `${post} could not be kept up to date`;
    if (lacksPermission(error))
        return `${failure}: the token needs the permission "${scope}: write" in this repository.`;
    if (statusOf(error) === 401)
        return `${failure}: GitHub does not accept the token, which may have expired.`;
    if (statusOf(error) === 410)
        return `${failure}: issues are switched off. Turn them on in the repository's settings.`;
    // A proxy or an outage answers with a whole page.
    return `${failure}: ${(0,errors/* messageOf */.bD)(error).replace(/\s+/g, ' ').slice(0, 300)}`;
}

// EXTERNAL MODULE: ./.compiled/settings/schema.js + 2 modules
var schema = __webpack_require__(86095);
// EXTERNAL MODULE: ./.compiled/system/fields.js + 1 modules
var fields = __webpack_require__(21220);
;// CONCATENATED MODULE: ./.compiled/action/invocation.js


const COMMAND_LINE_ONLY = {
    init: 'run `homelab-k8s init` in a clone of your repository',
    shell: 'use `command: kubeconfig`, and then a `run` step',
};
/** All of them, known or not: the runner only warns about a misspelt input. */
function inputsIn(environment) {
    return Object.entries(environment).flatMap(([variable, text = '']) => {
        const name = /^INPUT_(.+)/.exec(variable)?.[1]?.toLowerCase();
        return name ? [{ name, text, label: `input ${name}` }] : [];
    });
}
function invocationIn(environment, folder) {
    const cleanedFolders = [environment.GITHUB_WORKSPACE, environment.RUNNER_TEMP].flatMap((path) => path ?? []);
    const invocation = { inputs: inputsIn(environment), problems: [], environment, folder, cleanedFolders };
    const given = [environment.INPUT_COMMAND, environment[(0,schema/* variableOf */.Qn)('command')]].find((text) => text?.trim());
    const command = (0,fields/* bare */.$B)(given ?? '').toLowerCase();
    if (!Object.hasOwn(COMMAND_LINE_ONLY, command))
        return invocation;
    // The other settings are still checked, so that all that is wrong is reported at once.
    const message = `${command} is for the command line only; ${COMMAND_LINE_ONLY[command] ?? ''}`;
    const inputs = [...invocation.inputs, { name: 'command', text: 'validate', label: 'input command' }];
    return { ...invocation, inputs, problems: [{ subject: 'input command', message }] };
}

;// CONCATENATED MODULE: ./.compiled/action/outputs.js

const OUTPUTS = {
    kubeconfig: 'The kubeconfig as one line of JSON, masked.',
    'kubeconfig-path': 'A file that holds it, also exported as KUBECONFIG, and removed when the job ends.',
    talosconfig: "On Talos: talosctl's configuration as one line of JSON, masked.",
    'talosconfig-path': 'A file that holds it, also exported as TALOSCONFIG, and removed when the job ends.',
    endpoint: "The API's URL.",
    'cluster-id': 'The UID of the kube-system namespace, which changes only when the cluster is made anew.',
    nodes: 'A JSON list with the name, role, address, version, machineId and ready of each node, and its vm if it is one.',
    'admin-host': "On OpenStack: the admin host's floating IP.",
    changed: 'true if the run changed a node or the cluster, else false.',
    drift: 'true if drift found some, false if it found none. Empty if it could not look, and for other commands.',
    repairable: 'true if up repairs some of that drift without consent, else false. Empty whenever drift is.',
    'report-path': 'A file that holds the report as JSON.',
};
function setOutput(name, value) {
    core.setOutput(name, value);
}
/** A check that could not look must not read as "false". */
function driftOutputs({ drift, findings }) {
    if (drift === undefined)
        return { drift: '', repairable: '' };
    return { drift: String(drift), repairable: String(findings.some(({ repair }) => repair === 'up')) };
}

// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var cluster_kubeconfig = __webpack_require__(40905);
// EXTERNAL MODULE: ./.compiled/commands/clients.js
var commands_clients = __webpack_require__(69328);
// EXTERNAL MODULE: ./.compiled/system/files.js
var files = __webpack_require__(2340);
// EXTERNAL MODULE: ./.compiled/action/forwarder.js
var forwarder = __webpack_require__(50970);
// EXTERNAL MODULE: ./.compiled/action/post.js
var post = __webpack_require__(64432);
;// CONCATENATED MODULE: ./.compiled/action/publish.js
// Sets the job's later steps up to use the cluster.










function newTemporaryFolder() {
    return (0,promises_.mkdtemp)((0,external_node_path_.join)(process.env.RUNNER_TEMP ?? (0,external_node_os_.tmpdir)(), 'homelab-k8s-'));
}
async function publish(context) {
    const { progress } = context.run;
    const { live, system } = context.outcome;
    progress.enter('Publish');
    const [access, clients] = await Promise.all([
        live && (0,commands_clients/* reachableAccess */.Wz)(live, context, forwardForJob),
        (0,commands_clients/* installClients */.mW)(context),
    ]);
    for (const folder of clients)
        core.addPath(folder);
    const folder = await newTemporaryFolder();
    core.saveState(post.SAVED.folder, folder);
    if (system) {
        await publishTalosconfig(system.talosconfig, folder);
        progress.say('talosconfig', 'is in TALOSCONFIG until the job ends');
    }
    if (access) {
        await publishKubeconfig(access, folder);
        progress.say('kubeconfig', 'is in KUBECONFIG until the job ends');
    }
}
async function publishKubeconfig(access, folder) {
    const kubeconfig = (0,cluster_kubeconfig/* formatKubeconfig */.hS)(access);
    // The key is masked by itself too, in the forms in which a later step might print it.
    const { key } = access.credentials;
    const keyLines = key.split('\n').filter((line) => line !== '' && !line.startsWith('-----'));
    for (const secret of [kubeconfig, (0,cluster_kubeconfig/* base64 */.K3)(key), ...keyLines])
        core.setSecret(secret);
    const path = (0,external_node_path_.join)(folder, 'kubeconfig');
    await (0,files/* writePrivateFile */.Pl)(path, `${kubeconfig}\n`);
    core.exportVariable('KUBECONFIG', path);
    setOutput('kubeconfig', kubeconfig);
    setOutput('kubeconfig-path', path);
}
async function publishTalosconfig(talosconfig, folder) {
    const path = (0,external_node_path_.join)(folder, 'talosconfig');
    for (const secret of [talosconfig, /"key":"([^"]+)"/.exec(talosconfig)?.[1] ?? talosconfig])
        core.setSecret(secret);
    await (0,files/* writePrivateFile */.Pl)(path, `${talosconfig}\n`);
    core.exportVariable('TALOSCONFIG', path);
    setOutput('talosconfig', talosconfig);
    setOutput('talosconfig-path', path);
}
/** The forwarder lives until the post step. */
async function forwardForJob(forwarding) {
    const { pid, port } = await (0,forwarder.startForwarder)(forwarding);
    core.saveState(post.SAVED.forwarder, String(pid));
    return port;
}

;// CONCATENATED MODULE: ./.compiled/action/remote-cache.js



const CACHE_TIMEOUT_MS = 120_000;
async function tryCache(doing, use) {
    try {
        // It is large, and a runner that keeps its tool cache never needs it.
        const cache = await Promise.all(/* import() */[__webpack_require__.e("f609d6b4"), __webpack_require__.e("adc7d992")]).then(__webpack_require__.bind(__webpack_require__, 11720));
        if (cache.isFeatureAvailable())
            await (0,wait/* within */.ux)(CACHE_TIMEOUT_MS, undefined, use(cache));
    }
    catch (error) {
        core.warning(`GitHub's cache could not ${doing}: ${(0,errors/* messageOf */.bD)(error)}`);
    }
}
/** GitHub's cache, for runners that start empty. It is given single downloaded files, and never state or a secret. */
const githubCache = {
    restore: (path, key) => tryCache(`restore ${key}`, (cache) => cache.restoreCache([path], key)),
    save: (path, key) => tryCache(`save ${key}`, (cache) => cache.saveCache([path], key)),
};

;// CONCATENATED MODULE: ./.compiled/action/main.js
















/** Resolves to the exit code. `masked` is what the runner has been told to hide in the log. */
async function main(masked = []) {
    let sender;
    const result = await (0,run_command/* runCommand */.d)({
        invocation: invocationIn(process.env, process.cwd()),
        display: workflowDisplay,
        debug: core.isDebug(),
        wantsKubeconfig: false,
        // A self-hosted runner keeps its tool cache, and would wait for uploads over a home's line.
        remoteCache: process.env.RUNNER_ENVIRONMENT === 'github-hosted' ? githubCache : undefined,
        onSettings: (gathered, settings) => (sender = senderOf(gathered, settings)),
        publish: publish,
    });
    const report = { ...result, findings: [...result.findings, ...(await tellGitHub(result, sender, masked))] };
    log(report);
    await setOutputs(report);
    if (process.env.GITHUB_STEP_SUMMARY)
        await summarise(report, masked);
    return report.exitCode;
}
function log(report) {
    core.info(inert(report.files ? (0,report_text/* formatFiles */.HL)(report.files) : (0,report_text/* formatTables */.jM)(report).join('\n')));
    for (const finding of report.findings)
        annotate(finding.severity, (0,report_text/* formatFinding */.tf)(finding));
    for (const error of report.errors)
        annotate('error', (0,report_text/* formatProblem */.Vw)(error), annotationOf(error));
    core.info((0,verdict/* verdictOf */.V)(report));
}
/** The runner masks a summary too, but would not know a value once Markdown has escaped it. */
async function summarise(report, masked) {
    const redactor = new redaction/* Redactor */.pO();
    for (const value of masked)
        redactor.add(value);
    await core.summary.addRaw(formatMarkdown((0,shareable/* redacted */.pc)(report, redactor))).write();
}
async function setOutputs(report) {
    const path = (0,external_node_path_.join)(await newTemporaryFolder(), 'report.json');
    await (0,promises_.writeFile)(path, `${JSON.stringify(report, null, 2)}\n`);
    setOutput('report-path', path);
    setOutput('changed', String(report.changed));
    const { drift, repairable } = driftOutputs(report);
    setOutput('drift', drift);
    setOutput('repairable', repairable);
    setOutput('nodes', JSON.stringify(report.nodes));
    setOutput('endpoint', report.endpoint ?? '');
    setOutput('cluster-id', report.clusterId ?? '');
    setOutput('admin-host', report.adminHost ?? '');
}


/***/ }),

/***/ 64432:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   SAVED: () => (/* binding */ SAVED),
/* harmony export */   post: () => (/* binding */ post)
/* harmony export */ });
/* harmony import */ var node_fs_promises__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(51455);
/* harmony import */ var _actions_core__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(33838);
/* harmony import */ var _system_errors_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(72804);



/** What the main step leaves for the post step to clean up. */
const SAVED = { folder: 'credentials', forwarder: 'forwarder' };
async function post() {
    const folder = _actions_core__WEBPACK_IMPORTED_MODULE_1__.getState(SAVED.folder);
    if (folder) {
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_0__.rm)(folder, { recursive: true, force: true });
        _actions_core__WEBPACK_IMPORTED_MODULE_1__.info('The kubeconfig is removed.');
    }
    const forwarder = Number(_actions_core__WEBPACK_IMPORTED_MODULE_1__.getState(SAVED.forwarder));
    try {
        if (forwarder > 0)
            process.kill(forwarder);
    }
    catch (error) {
        if (!(0,_system_errors_js__WEBPACK_IMPORTED_MODULE_2__/* .hasCode */ .up)(error, 'ESRCH'))
            throw error;
    }
}


/***/ })

};
;