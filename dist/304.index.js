"use strict";
exports.id = 304;
exports.ids = [304,970];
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
/* harmony import */ var _system_ssh_access_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(77560);
/* harmony import */ var _system_tunnel_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(50197);
/* harmony import */ var _system_wait_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(7922);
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
        const [port] = (await (0,_system_wait_js__WEBPACK_IMPORTED_MODULE_5__/* .within */ .ux)(START_TIMEOUT_MS, undefined, (0,node_events__WEBPACK_IMPORTED_MODULE_1__.once)(child, 'message')));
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
    const [{ ssh, target }] = (await (0,node_events__WEBPACK_IMPORTED_MODULE_1__.once)(process, 'message'));
    const pool = (0,_system_ssh_access_js__WEBPACK_IMPORTED_MODULE_3__/* .openPool */ .x)(ssh);
    process.send?.((await (0,_system_tunnel_js__WEBPACK_IMPORTED_MODULE_4__/* .openTunnel */ .X)(() => pool.dial(target))).port);
    await new Promise((resolve) => setTimeout(resolve, LONGEST_LIFE_MS));
}


/***/ }),

/***/ 11304:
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
// EXTERNAL MODULE: ./.compiled/commands/run-command.js + 37 modules
var run_command = __webpack_require__(48345);
// EXTERNAL MODULE: ./.compiled/report/report.js
var report_report = __webpack_require__(74116);
// EXTERNAL MODULE: ./.compiled/report/tables.js
var tables = __webpack_require__(37711);
// EXTERNAL MODULE: ./.compiled/report/text.js
var report_text = __webpack_require__(79437);
;// CONCATENATED MODULE: ./.compiled/report/markdown.js



// GitHub drops a summary of more than 1 MiB whole.
const MOST_ROWS = 600;
const LONGEST_BLOCK = 100_000;
function formatMarkdown(report) {
    const title = `## homelab-k8s ${markdown_escape(report.command)}${report.cluster ? `: ${markdown_escape(report.cluster)}` : ''}`;
    const endpoint = report.endpoint ? ` The API is at ${markdown_escape(report.endpoint)}.` : '';
    const sections = [
        title,
        (0,report_report/* verdictOf */.Vj)(report) + endpoint,
        problems('Errors', report.errors),
        problems('Findings', report.findings),
        ...[tables/* nodeTable */.fO, tables/* addOnTable */.xv, tables/* backupTable */.Jy, tables/* stepTable */.Ph, tables/* phaseTable */.m0].map((tableOf) => table(tableOf(report))),
    ];
    return `${sections.filter((section) => section !== '').join('\n\n')}\n`;
}
/** Character references are never read as Markdown, HTML or a table's border. */
function markdown_escape(text) {
    return text
        .replace(/\s+/g, ' ')
        .replace(/[^\p{L}\p{N} .,;'"/=+-]/gu, (character) => `&#${character.codePointAt(0) ?? 0};`);
}
function table({ title, heading, rows }) {
    if (rows.length === 0)
        return '';
    const line = (cells) => `| ${cells.join(' | ')} |`;
    const shown = rows.slice(0, MOST_ROWS).map((row) => line(row.map((cell) => markdown_escape(cell.slice(0, 300)))));
    const rest = rows.length > MOST_ROWS ? ['', `The report has ${rows.length - MOST_ROWS} more.`] : [];
    return [`### ${title}`, '', line(heading), line(heading.map(() => '---')), ...shown, ...rest].join('\n');
}
function problems(title, list) {
    if (list.length === 0)
        return '';
    const text = list.map(report_text/* formatProblem */.Vw).join('\n').slice(0, LONGEST_BLOCK);
    const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
    return `### ${title}\n\n${fence}text\n${text}\n${fence}`;
}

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

;// CONCATENATED MODULE: ./.compiled/action/outputs.js

const OUTPUTS = {
    kubeconfig: 'The kubeconfig as one line of JSON, masked.',
    'kubeconfig-path': 'A file that holds it, also exported as KUBECONFIG, and removed when the job ends.',
    endpoint: "The API's URL.",
    'cluster-id': 'The UID of the kube-system namespace, which changes only when the cluster is made anew.',
    nodes: 'A JSON list with the name, role, address, version, machineId and ready of each node.',
    changed: 'true if the run changed a node or the cluster, else false.',
    'report-path': 'A file that holds the report as JSON.',
};
function setOutput(name, value) {
    core.setOutput(name, value);
}

// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: ./node_modules/semver/index.js
var semver = __webpack_require__(62088);
// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var cluster_kubeconfig = __webpack_require__(40905);
// EXTERNAL MODULE: ./.compiled/cluster/spec.js
var spec = __webpack_require__(6857);
// EXTERNAL MODULE: ./.compiled/commands/site.js + 30 modules
var site = __webpack_require__(23475);
// EXTERNAL MODULE: ./.compiled/system/address.js
var system_address = __webpack_require__(92583);
// EXTERNAL MODULE: ./.compiled/system/downloads/tools.js
var downloads_tools = __webpack_require__(11150);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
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
async function publish(live, context) {
    context.run.progress.enter('Publish');
    const [access] = await Promise.all([reachable(live, context), addTools(live, context)]);
    const kubeconfig = (0,cluster_kubeconfig/* formatKubeconfig */.h)(access);
    // The key is masked by itself too, in the forms in which a later step might print it.
    const { key } = access.credentials;
    const keyLines = key.split('\n').filter((line) => line !== '' && !line.startsWith('-----'));
    for (const secret of [kubeconfig, (0,cluster_kubeconfig/* base64 */.K)(key), ...keyLines])
        core.setSecret(secret);
    const folder = await newTemporaryFolder();
    const path = (0,external_node_path_.join)(folder, 'kubeconfig');
    core.saveState(post.SAVED.folder, folder);
    await (0,files/* writePrivateFile */.P)(path, `${kubeconfig}\n`);
    core.exportVariable('KUBECONFIG', path);
    setOutput('kubeconfig', kubeconfig);
    setOutput('kubeconfig-path', path);
    context.run.progress.say('kubeconfig', 'is in KUBECONFIG until the job ends');
}
/** Behind a jump host, kubectl goes through a forwarder that lives until the post step. */
async function reachable({ access, pins }, context) {
    if (!context.settings['ssh-jump'])
        return access;
    const address = (0,system_address/* addressIn */._Q)(access.endpoint) ?? '';
    const { pid, port } = await (0,forwarder.startForwarder)({ ssh: (0,site/* sshAccessOf */.om)(context, pins), target: { address, port: spec/* API_PORT */.lL } });
    core.saveState(post.SAVED.forwarder, String(pid));
    return { ...access, endpoint: (0,system_address/* httpsUrl */.N3)({ address: '127.0.0.1', port }), serverName: address };
}
async function addTools({ registrations }, { downloads, outcome }) {
    const version = semver.clean(registrations.find(({ role }) => role === 'control-plane')?.version ?? '');
    const tools = [(0,downloads_tools/* helm */.Fs)(process), ...(version ? [(0,downloads_tools/* kubectl */.Lr)(process, version)] : [])];
    await Promise.all(tools.map((tool) => (0,downloads_tools/* install */.ai)(downloads, tool).then(core.addPath, (error) => {
        outcome.findings.push((0,errors/* warning */.$e)(tool.name, `is not put on PATH: ${(0,errors/* messageOf */.bD)(error)}`));
    })));
}

// EXTERNAL MODULE: ./.compiled/system/wait.js
var wait = __webpack_require__(7922);
;// CONCATENATED MODULE: ./.compiled/action/remote-cache.js



const CACHE_TIMEOUT_MS = 120_000;
async function tryCache(doing, use) {
    try {
        // It is large, and a runner that keeps its tool cache never needs it.
        const cache = await __webpack_require__.e(/* import() */ 720).then(__webpack_require__.bind(__webpack_require__, 11720));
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











/** Resolves to the exit code. */
async function main() {
    const report = await (0,run_command/* runCommand */.d)({
        invocation: { inputs: inputsIn(process.env), problems: [], environment: process.env, folder: process.cwd() },
        display: workflowDisplay,
        debug: core.isDebug(),
        wantsKubeconfig: false,
        remoteCache: githubCache,
        publish: publish,
    });
    log(report);
    await setOutputs(report);
    if (process.env.GITHUB_STEP_SUMMARY)
        await core.summary.addRaw(formatMarkdown(report)).write();
    return report.exitCode;
}
/** All of them, known or not: the runner only warns about a misspelt input. */
function inputsIn(environment) {
    return Object.entries(environment).flatMap(([variable, text = '']) => {
        const name = /^INPUT_(.+)/.exec(variable)?.[1]?.toLowerCase();
        return name ? [{ name, text, label: `input ${name}` }] : [];
    });
}
function log(report) {
    core.info(inert(report.files ? (0,report_text/* formatFiles */.HL)(report.files) : (0,report_text/* formatTables */.jM)(report).join('\n')));
    for (const finding of report.findings)
        core[finding.severity](inert((0,report_text/* formatProblem */.Vw)(finding)));
    for (const error of report.errors)
        core.error(inert((0,report_text/* formatProblem */.Vw)(error)));
    core.info((0,report_report/* verdictOf */.Vj)(report));
}
async function setOutputs(report) {
    const path = (0,external_node_path_.join)(await newTemporaryFolder(), 'report.json');
    await (0,promises_.writeFile)(path, `${JSON.stringify(report, null, 2)}\n`);
    setOutput('report-path', path);
    setOutput('changed', String(report.changed));
    setOutput('nodes', JSON.stringify(report.nodes));
    setOutput('endpoint', report.endpoint ?? '');
    setOutput('cluster-id', report.clusterId ?? '');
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