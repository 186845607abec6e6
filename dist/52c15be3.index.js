"use strict";
exports.id = "52c15be3";
exports.ids = ["52c15be3"];
exports.modules = {

/***/ 25475:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  main: () => (/* binding */ main)
});

// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var cluster_kubeconfig = __webpack_require__(40905);
// EXTERNAL MODULE: ./.compiled/commands/clients.js
var commands_clients = __webpack_require__(69328);
// EXTERNAL MODULE: ./.compiled/commands/run-command.js + 53 modules
var run_command = __webpack_require__(29501);
// EXTERNAL MODULE: ./.compiled/report/report.js
var report_report = __webpack_require__(74116);
// EXTERNAL MODULE: ./.compiled/report/text.js
var report_text = __webpack_require__(79437);
// EXTERNAL MODULE: ./.compiled/report/verdict.js
var verdict = __webpack_require__(81333);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var system_errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/files.js
var files = __webpack_require__(2340);
// EXTERNAL MODULE: ./node_modules/commander/esm.mjs
var esm = __webpack_require__(48179);
// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 15 modules
var schemas = __webpack_require__(9691);
// EXTERNAL MODULE: ./.compiled/settings/file.js
var settings_file = __webpack_require__(3181);
// EXTERNAL MODULE: ./.compiled/settings/issues.js
var settings_issues = __webpack_require__(30579);
// EXTERNAL MODULE: ./.compiled/settings/schema.js + 2 modules
var settings_schema = __webpack_require__(86095);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
;// CONCATENATED MODULE: ./.compiled/cli/arguments.js







const FLAGGED_INPUTS = Object.entries(settings_schema/* inputs */.QL).filter(([name]) => name !== 'command');
function optionFor(name, description = '') {
    // A secret has no flag that takes its value, which would show in the list of processes.
    return (0,settings_schema/* isSecretInput */.pX)(name)
        ? new esm/* Option */.c$(`--${name}-file <path>`, `A file that holds ${name}. ${description}`)
        : new esm/* Option */.c$(`--${name} <value>`, description);
}
function helpFor(schema) {
    return (0,settings_schema/* withDefault */.IQ)(schema.description ?? '', schema instanceof schemas/* ZodPrefault */.xgV ? schema.def.defaultValue : undefined);
}
function program() {
    const all = { init: 'write a starter repository into the current folder; command line only', ...settings_schema/* COMMANDS */.Lo };
    const commands = Object.entries(all).map(([name, does]) => `  ${name.padEnd(12)}${does}`);
    const command = new esm/* Command */.uB('homelab-k8s')
        .description('Builds a highly available Kubernetes cluster, and keeps it that way.')
        .usage('[command] [options]\n       homelab-k8s --version')
        .option('--json', 'Print one report object on standard output.')
        .option('--kubeconfig-path <path>', 'Write the kubeconfig to this file.')
        .option('--debug', 'Show stack traces.')
        .addHelpText('after', `\nCommands (default: up):\n${commands.join('\n')}\n`)
        .addHelpText('after', `Each setting --some-name is also the variable ${(0,settings_schema/* variableOf */.Qn)('some-name')}; see docs/settings.md.`)
        .allowUnknownOption()
        .allowExcessArguments()
        .configureOutput({ outputError: () => undefined })
        .exitOverride();
    for (const [name, schema] of FLAGGED_INPUTS)
        command.addOption(optionFor(name, helpFor(schema)));
    return command;
}
/** Resolves to nothing when only help was asked for, which has then been printed. */
function parseArguments(words, environment, folder, moreOptions = []) {
    const command = program();
    for (const option of moreOptions)
        command.addOption(option);
    const given = [];
    const problems = [];
    const seen = [];
    for (const option of command.options.filter(({ required }) => required)) {
        command.on(`option:${option.name()}`, () => seen.push(`--${option.name()}`));
    }
    try {
        command.parse(words, { from: 'user' });
    }
    catch (error) {
        if (error instanceof esm/* CommanderError */.b7 && error.exitCode === 0)
            return undefined;
        problems.push({ subject: 'arguments', message: (0,system_errors/* messageOf */.bD)(error).replace(/^error: /, '') });
    }
    // Keeping only the last --workers would drop nodes without a word.
    for (const [subject] of (0,collections/* clashes */.g0)(seen, (flag) => flag)) {
        problems.push({ subject, message: 'is given more than once; give it once, and separate a list by commas' });
    }
    const options = command.opts();
    for (const [name] of FLAGGED_INPUTS) {
        const option = optionFor(name);
        const [label = '', value] = [option.long, options[option.attributeName()]];
        try {
            if (value)
                given.push({ name, label, text: (0,settings_schema/* isSecretInput */.pX)(name) ? (0,settings_file/* readText */.yR)((0,settings_file/* resolvePath */.o1)(folder, value)) : value });
        }
        catch (error) {
            // The value is not repeated: it may be the secret itself, given by mistake.
            problems.push({
                subject: label,
                message: `expected a file that holds the secret, but ${(0,system_errors/* messageOf */.bD)(error).split(',')[0] ?? ''}`,
            });
        }
    }
    const [first, ...rest] = command.args;
    const named = first !== undefined && !first.startsWith('-');
    if (named)
        given.push({ name: 'command', label: 'command', text: first });
    problems.push(...leftovers(named ? rest : command.args, command));
    const kubeconfigPath = options.kubeconfigPath ? (0,settings_file/* resolvePath */.o1)(folder, options.kubeconfigPath) : undefined;
    const invocation = { inputs: given, problems, environment, folder };
    return { invocation, json: 'json' in options, debug: 'debug' in options, kubeconfigPath, options };
}
function leftovers(words, command) {
    const flags = command.options.map(({ long = '' }) => long);
    // What follows a secret's name is the secret, even if it looks like a flag.
    const followsSecret = (index) => (0,settings_schema/* isSecretInput */.pX)(words[index - 1]?.slice(2) ?? '');
    const unknown = words
        .filter((word, index) => /^--?[a-z]/i.test(word) && !followsSecret(index))
        .map((word) => word.split('=')[0] ?? '');
    if (unknown.length === 0 && words.length > 0) {
        return [
            {
                subject: 'arguments',
                message: 'there are words after the command; separate a list by commas, or put it in quotes',
            },
        ];
    }
    return unknown.map((flag) => ({
        subject: flag,
        message: (0,settings_schema/* isSecretInput */.pX)(flag.slice(2))
            ? `a secret must not be on the command line; use ${flag}-file or ${(0,settings_schema/* variableOf */.Qn)(flag.slice(2))}`
            : (0,settings_issues/* unknownKey */.a)(flag, flags, 'flag'),
    }));
}

// EXTERNAL MODULE: external "node:readline"
var external_node_readline_ = __webpack_require__(80481);
// EXTERNAL MODULE: ./.compiled/system/text.js
var system_text = __webpack_require__(89092);
;// CONCATENATED MODULE: ./.compiled/cli/display.js


const MOST_LIVE_LINES = 12;
/** A plain log; on a terminal, with live lines below it that say what each node is doing. */
function terminalDisplay(stream, environment) {
    let liveLines = 0;
    const print = (lines) => {
        if (liveLines > 0) {
            (0,external_node_readline_.moveCursor)(stream, 0, -liveLines);
            (0,external_node_readline_.clearScreenDown)(stream);
        }
        liveLines = 0;
        stream.write(lines.map((line) => `${line}\n`).join(''));
    };
    const log = {
        beginPhase: (name) => print([`== ${name}`]),
        endPhase: ({ name, seconds }) => print(seconds >= 5 ? [`== ${name} took ${(0,system_text/* formatSeconds */.Xo)(seconds)}`] : []),
        line: (text) => print([text]),
    };
    if (!stream.isTTY || environment.TERM === 'dumb')
        return log;
    return {
        ...log,
        status(lines) {
            const hidden = lines.length - MOST_LIVE_LINES;
            const shown = [...lines.slice(0, MOST_LIVE_LINES), ...(hidden > 0 ? [`and ${hidden} more`] : [])];
            // A line that wraps would throw off the count of lines to erase.
            print(shown.map((line) => `  ${line}`.slice(0, Math.max((stream.columns ?? 0) - 1, 0) || undefined)));
            liveLines = shown.length;
        },
    };
}

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:os"
var external_node_os_ = __webpack_require__(48161);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
;// CONCATENATED MODULE: ./.compiled/cli/package.js
// What the installed package has beside dist/.


function read(path) {
    // npm installs the program as a link.
    return (0,external_node_fs_.readFileSync)((0,external_node_path_.join)((0,external_node_fs_.realpathSync)(process.argv[1] ?? ''), '../..', path), 'utf8');
}
function ownVersion() {
    return JSON.parse(read('package.json')).version;
}
function exampleWorkflow(name) {
    return read(`examples/workflows/${name}`);
}

;// CONCATENATED MODULE: ./.compiled/cli/init/files.js



/** A link counts, wherever it leads. */
function inTheWay(folder, paths) {
    return paths.flatMap((subject) => {
        try {
            const exists = (0,external_node_fs_.lstatSync)((0,external_node_path_.join)(folder, subject), { throwIfNoEntry: false });
            return exists ? [{ subject, message: 'exists, and init overwrites nothing' }] : [];
        }
        catch (error) {
            return [{ subject, message: `cannot be written: ${(0,system_errors/* messageOf */.bD)(error)}` }];
        }
    });
}
/** Writes all of them or none. */
function writeNewFiles(folder, files) {
    const made = [];
    try {
        for (const { path, content } of files) {
            const target = (0,external_node_path_.join)(folder, path);
            const newFolder = (0,external_node_fs_.mkdirSync)((0,external_node_path_.dirname)(target), { recursive: true });
            if (newFolder)
                made.push(newFolder);
            (0,external_node_fs_.writeFileSync)(target, content, { flag: 'wx' });
            made.push(target);
        }
    }
    catch (error) {
        for (const path of made)
            (0,external_node_fs_.rmSync)(path, { recursive: true, force: true });
        throw error;
    }
}

// EXTERNAL MODULE: ./.compiled/system/progress.js
var progress = __webpack_require__(52136);
// EXTERNAL MODULE: ./node_modules/yaml/dist/index.js
var dist = __webpack_require__(38815);
// EXTERNAL MODULE: ./.compiled/system/fields.js + 1 modules
var fields = __webpack_require__(21220);
// EXTERNAL MODULE: ./.compiled/system/shell.js
var shell = __webpack_require__(21181);
;// CONCATENATED MODULE: ./.compiled/cli/init/starter.js
// What a starter repository holds, given the answers.





const SETTINGS_FILE = 'cluster.yaml';
const WORKFLOWS = ['deploy.yml', 'rebuild.yml', 'drift.yml', 'backup.yml'];
/** As the workflows in examples/ have them. */
const USUAL = { action: 'org/homelab-k8s@v1', runner: 'self-hosted' };
/** Those that the workflows in examples/ pass. */
const USUAL_SECRETS = ['ssh-private-key', 'state-passphrase'];
const LISTS = ['control-planes', 'workers', 'load-balancer-pool'];
function answerTo(key, answers) {
    const text = answers.find(({ name }) => name === key)?.text;
    return text ? (0,fields/* unquote */._n)(text) : undefined;
}
/** It has no SSH, and its state is the only way into its nodes. */
function isTalos(answers) {
    return answerTo('distribution', answers)?.toLowerCase() === 'talos';
}
/** A URL with a password in it must not be committed either. */
function isSecret({ name, text }) {
    if ((0,settings_schema/* isSecretInput */.pX)(name))
        return !(0,settings_schema/* isSwitchedOff */.r5)([name], text);
    return /^\w+:\/\/[^:/@]*:[^/]*@/.test((0,fields/* unquote */._n)(text));
}
function secretNameOf(input) {
    return input === 'ssh-private-key' ? 'SSH_KEY' : input.toUpperCase().replaceAll('-', '_');
}
function otherSecrets(answers) {
    return answers.filter((answer) => isSecret(answer) && !USUAL_SECRETS.includes(answer.name)).map(({ name }) => name);
}
/** Without a file, gh asks for the value. Its prompt takes one line, so a key always comes from a file. */
function secretCommands({ answers }) {
    const needed = isTalos(answers) ? ['state-passphrase'] : USUAL_SECRETS;
    return [...needed, ...otherSecrets(answers)].map((input) => {
        const file = answers.find(({ name }) => name === input)?.file;
        const usual = input === 'ssh-private-key' ? ' < ~/.ssh/id_ed25519' : '';
        return `gh secret set ${secretNameOf(input)}${file === undefined ? usual : ` < ${(0,shell/* quote */.h)(file)}`}`;
    });
}
function starter_valueOf({ name, text }) {
    if (LISTS.includes(name))
        return (0,fields/* listOf */.c3)(schemas/* unknown */.L5J(), settings_schema/* LIMITS */.b1.nodes).parse(text);
    const isSwitch = ['longhorn', 'cert-manager', 'fail-on-drift'].includes(name) || /^false$/i.test(text);
    return isSwitch || (0,settings_schema/* isSwitchedOff */.r5)([name], text) ? (0,fields/* switched */.uE)(text) : (0,fields/* unquote */._n)(text);
}
function settingsFile(wishes) {
    const entries = Object.keys(settings_schema/* settingKeys */.Rf).flatMap((key) => wishes.answers.filter((answer) => answer.name === key && !isSecret(answer)).map((answer) => [key, starter_valueOf(answer)]));
    const header = [
        `yaml-language-server: $schema=https://raw.githubusercontent.com/${wishes.action.replace('@', '/')}/cluster.schema.json`,
        'The workflows need these secrets:',
        ...secretCommands(wishes).flatMap((command) => command.split(/\r\n?|\n/).map((line) => `  ${line}`)),
    ];
    return `${header.map((line) => `# ${line}\n`).join('')}\n${(0,dist/* stringify */.As)(Object.fromEntries(entries), { lineWidth: 0 })}`;
}
/** One of examples/workflows, with the user's action, runner and secrets. */
function workflowFrom(example, { answers, action, runner }) {
    const inputs = otherSecrets(answers).map((name) => `${name}: \${{ secrets.${secretNameOf(name)} }}\n`);
    return (isTalos(answers) ? example.replace(/^ +ssh-private-key: .*\n/gm, '') : example)
        .replaceAll(`uses: ${USUAL.action}`, `uses: ${action}`)
        .replaceAll(`runs-on: ${USUAL.runner}`, `runs-on: ${(0,dist/* stringify */.As)(runner).trim()}`)
        .replace(/^( +)state-passphrase: .*\n/gm, (line, indent) => [line, ...inputs].join(indent));
}

// EXTERNAL MODULE: ./.compiled/settings/lasting-places.js
var lasting_places = __webpack_require__(81728);
;// CONCATENATED MODULE: ./.compiled/cli/init/wishes.js
// What init was told by flags and variables.





const INIT_OPTIONS = [
    new esm/* Option */.c$('--action <owner/name@ref>', `For init: the action that the workflows use. Default: ${USUAL.action}.`),
    new esm/* Option */.c$('--runner <label>', `For init: the label of the runner. Default: ${USUAL.runner}.`),
];
/** The workflows bring GitHub's own token. */
const isTaken = (name) => name in settings_schema/* inputKeys */.nA && name !== 'github-token';
function wishesIn({ invocation, options }) {
    const { environment, inputs, folder } = invocation;
    const variables = Object.keys(settings_schema/* inputKeys */.nA).map((name) => {
        const label = (0,settings_schema/* variableOf */.Qn)(name);
        return { name, label, text: environment[label] ?? '' };
    });
    const flags = inputs.map((input) => {
        const file = input.label.endsWith('-file') ? options[new esm/* Option */.c$(input.label).attributeName()] : undefined;
        return { ...input, file: file && (0,settings_file/* resolvePath */.o1)(folder, file) };
    });
    const given = [...variables, ...flags].filter(({ name, text }) => isTaken(name) && text.trim() !== '');
    const answers = [...new Map(given.map((answer) => [answer.name, answer])).values()];
    return { answers, action: options.action ?? USUAL.action, runner: options.runner ?? USUAL.runner };
}
const problem = (subject, wrong, message) => (wrong ? [{ subject, message }] : []);
/** What is wrong for init alone. The settings themselves are left to `validate`. */
function objectionsTo({ invocation, kubeconfigPath }, { action, runner }) {
    return [
        ...invocation.problems,
        ...invocation.inputs.flatMap(({ name, label }) => problem(label, name !== 'command' && (name in settings_schema/* runInputs */.HM || !isTaken(name)), 'is not for init')),
        ...problem('--kubeconfig-path', kubeconfigPath, 'is not for init'),
        ...problem('--action', !/^\w[\w.-]*\/[\w.-]+@\w[\w./-]*$/.test(action), `expected a name such as ${USUAL.action}`),
        ...problem('--runner', !/^\w[\w.-]*$/.test(runner), 'expected one label of letters, digits, ".", "-" and "_"'),
    ];
}
/** `validate` reads no state, so it would pass a place that no workflow can use. */
function objectionsToState(answers, checkout) {
    const backend = answerTo('state-backend', answers);
    return backend === undefined
        ? problem('state-backend', isTalos(answers), 'is required on Talos: the state holds the only way into the nodes')
        : (0,lasting_places/* objectionsToBackend */.a)(backend, checkout, [checkout]).map((message) => ({ subject: 'state-backend', message }));
}

;// CONCATENATED MODULE: ./.compiled/cli/init/questions.js







const QUESTIONS = {
    'cluster-name': "The cluster's name [homelab]",
    distribution: 'The distribution, k3s or talos [k3s]',
    'control-planes': 'The control planes, such as 192.0.2.11, 192.0.2.12, 192.0.2.13',
    workers: 'The workers [none]',
    'api-vip': "A free address on the control planes' subnet, for the API [none]",
    'ssh-user': 'The user on every node [ubuntu]',
    'state-backend': "Where to keep the state, as a Pulumi backend's URL or a folder that outlives the runner's disk",
    longhorn: 'Install Longhorn, for replicated storage? [no]',
    nfs: 'An NFS share, as host:/path [none]',
    'load-balancer-pool': 'Free addresses for LoadBalancer Services, such as 192.0.2.50-192.0.2.99 [none]',
    'letsencrypt-email': "An email address for Let's Encrypt [none]",
};
/** Asks for what is not `known`, each until its answer is valid. It never asks for a secret. */
async function ask(known, checkout, input, output) {
    const terminal = (0,external_node_readline_.createInterface)({ input, output });
    const lines = terminal[Symbol.asyncIterator]();
    // Lines that were read ahead outlast the input, but a prompt then throws.
    let isOpen = true;
    terminal.once('close', () => (isOpen = false));
    const askFor = async (name, earlier) => {
        for (;;) {
            terminal.setPrompt(`${QUESTIONS[name]}: `);
            if (isOpen)
                terminal.prompt();
            else
                output.write(terminal.getPrompt());
            const line = await lines.next();
            if (line.done)
                (0,system_errors/* refuse */.TR)(name, 'was not answered');
            const text = spelledOut(name, line.value.trim());
            const { issues } = (0,settings_issues/* check */.z6)(settings_schema/* inputKeys */.nA[name], text || undefined, [name]);
            const objections = name === 'state-backend' ? objectionsToState([...earlier, { name, text }], checkout) : [];
            if (issues.length + objections.length === 0)
                return text;
            for (const { message } of [...issues, ...objections])
                output.write(`  ${(0,progress/* printable */.g$)(message)}\n`);
        }
    };
    try {
        const answers = [];
        for (const name of Object.keys(QUESTIONS)) {
            const earlier = [...known, ...answers];
            if (isToAsk(name, earlier))
                answers.push({ name, text: await askFor(name, earlier) });
        }
        return answers.filter(({ text }) => text !== '');
    }
    finally {
        terminal.close();
    }
}
function isToAsk(name, earlier) {
    const needless = isTalos(earlier) ? 'ssh-user' : 'state-backend';
    return name !== needless && !earlier.some((answer) => answer.name === name);
}
/** "none" is what the question offers, and would otherwise pass for a host's name. */
function spelledOut(name, text) {
    if (name === 'longhorn')
        return text.replace(/^y$/i, 'yes').replace(/^no?$/i, '');
    return name === 'distribution' ? text : text.replace(/^none$/i, '');
}

;// CONCATENATED MODULE: ./.compiled/cli/init/init.js
// Writes a starter repository into the current folder.















const placeOf = (workflow) => `.github/workflows/${workflow}`;
function isInit(words) {
    return words.find((word) => !['--json', '--debug'].includes(word)) === 'init';
}
/** Resolves to the exit code. */
async function init(words) {
    const parsed = parseArguments(words, process.env, process.cwd(), INIT_OPTIONS);
    if (!parsed)
        return report_report/* EXIT */.dc.done;
    const report = { ...(await start(parsed).catch(failure)), command: 'init' };
    const remarks = [
        ...report.findings.map((finding) => `${finding.severity}: ${(0,report_text/* formatProblem */.Vw)(finding)}`),
        ...report.errors.map((error) => `error: ${(0,report_text/* formatProblem */.Vw)(error)}`),
        ...(report.files ?? []).map(({ path }) => `wrote ${path}`),
        report.changed
            ? 'Set these secrets in a private repository, and push. Keep the passphrase elsewhere too: backups need it.'
            : (0,verdict/* verdictOf */.V)(report),
    ];
    process.stderr.write(`${remarks.join('\n')}\n`);
    const printed = parsed.json ? [JSON.stringify(report, null, 2)] : (report.secretCommands ?? []);
    process.stdout.write(printed.map((line) => `${line}\n`).join(''));
    return report.exitCode;
}
async function start(parsed) {
    const { folder } = parsed.invocation;
    const given = wishesIn(parsed);
    const problems = [...objectionsTo(parsed, given), ...inTheWay(folder, [SETTINGS_FILE, ...WORKFLOWS.map(placeOf)])];
    const canAsk = process.stdin.isTTY && process.stderr.isTTY && !parsed.json && problems.length === 0;
    const mustAsk = !given.answers.some(({ name }) => name === 'control-planes');
    const asked = canAsk && mustAsk ? await ask(given.answers, folder, process.stdin, process.stderr) : [];
    const answers = [...given.answers, ...asked.map((answer) => ({ ...answer, label: answer.name }))];
    const report = await validate(parsed, external_node_os_.devNull, answers, [...problems, ...objectionsToState(answers, folder)]);
    if (report.exitCode !== report_report/* EXIT */.dc.done)
        return report;
    const wishes = { ...given, answers };
    const settings = settingsFile(wishes);
    await refuseSecretsIn(settings, parsed, answers);
    const files = [
        { path: SETTINGS_FILE, content: settings },
        ...WORKFLOWS.map((name) => ({ path: placeOf(name), content: workflowFrom(exampleWorkflow(name), wishes) })),
    ];
    writeNewFiles(folder, files);
    const written = files.map((file) => ({ node: 'repository', ...file }));
    return { ...report, changed: true, files: written, secretCommands: secretCommands(wishes) };
}
function validate({ invocation, debug }, config, inputs, problems = []) {
    const run = Object.entries({ command: 'validate', config }).map(([name, text]) => ({ name, text, label: name }));
    return (0,run_command/* runCommand */.d)({
        invocation: { inputs: [...run, ...inputs], problems, environment: {}, folder: invocation.folder },
        debug,
        display: terminalDisplay(process.stderr, process.env),
        wantsKubeconfig: false,
        publish: () => Promise.resolve(),
    });
}
/** An input may hold a secret deep inside, such as in a node's k3s keys, which the file may not. */
async function refuseSecretsIn(settings, parsed, answers) {
    const scratch = (0,external_node_fs_.mkdtempSync)((0,external_node_path_.join)((0,external_node_os_.tmpdir)(), 'homelab-k8s-'));
    try {
        const draft = (0,external_node_path_.join)(scratch, SETTINGS_FILE);
        (0,external_node_fs_.writeFileSync)(draft, settings);
        const { errors } = await validate(parsed, draft, answers);
        const problems = errors.map(({ subject, message }) => ({ subject: subject.replace(`${scratch}/`, ''), message }));
        if (problems.length > 0)
            throw new system_errors/* Refusal */.P_(problems);
    }
    finally {
        (0,external_node_fs_.rmSync)(scratch, { recursive: true });
    }
}
function failure(error) {
    const refused = error instanceof system_errors/* Refusal */.P_;
    return {
        format: 1,
        command: 'init',
        exitCode: refused ? report_report/* EXIT */.dc.refused : report_report/* EXIT */.dc.failed,
        changed: false,
        ...{ nodes: [], addOns: [], backups: [], steps: [], findings: [], phases: [] },
        errors: refused ? error.problems : [{ subject: 'init', message: (0,system_errors/* messageOf */.bD)(error) }],
    };
}

// EXTERNAL MODULE: ./.compiled/system/ssh/forwarding.js
var forwarding = __webpack_require__(2843);
;// CONCATENATED MODULE: ./.compiled/cli/shell-setup.js




async function prepareShell(context) {
    const { run, spec, environment } = context;
    const { live, system } = context.outcome;
    run.progress.enter('Set up the shell');
    const clients = await (0,commands_clients/* installClients */.mW)(context);
    run.signal.throwIfAborted();
    const access = live && (await (0,commands_clients/* reachableAccess */.Wz)(live, context, forwarding/* forward */.s));
    const PATH = [...clients, environment.PATH].filter(Boolean).join(external_node_path_.delimiter);
    return {
        clusterName: spec.name,
        access,
        talosconfig: system?.talosconfig,
        environment: { ...withoutSecrets(environment, run.redactor), PATH },
    };
}
/** Of this tool's variables, only harmless settings stay: a misspelt one, or a URL, may hold a secret too. */
function withoutSecrets(environment, redactor) {
    const open = Object.keys(settings_schema/* inputs */.QL)
        .filter((name) => !(0,settings_schema/* isSecretInput */.pX)(name))
        .map(settings_schema/* variableOf */.Qn);
    const stays = ([name, value = '']) => !name.startsWith((0,settings_schema/* variableOf */.Qn)('')) || (open.includes(name) && redactor.foundIn(value).length === 0);
    return Object.fromEntries(Object.entries(environment).filter(stays));
}

// EXTERNAL MODULE: external "node:child_process"
var external_node_child_process_ = __webpack_require__(31421);
// EXTERNAL MODULE: external "node:events"
var external_node_events_ = __webpack_require__(78474);
;// CONCATENATED MODULE: ./.compiled/cli/shell.js
// The user's own shell, set up for the cluster for as long as it runs.








const HANG_UP_MS = 5000;
/** Resolves to the shell's exit code. */
async function openShell({ clusterName, access, talosconfig, environment }) {
    const program = [environment.SHELL].find(Boolean) ?? 'sh';
    let shell;
    let folder;
    const removeCredentials = () => {
        if (folder)
            (0,external_node_fs_.rmSync)(folder, { recursive: true, force: true });
    };
    // No listener runs before the shell has started, since nothing is awaited until then.
    const stopListening = listen(() => {
        removeCredentials();
        hangUp(shell);
    });
    try {
        // The runtime folder is in memory, and is emptied at logout even if this process is killed.
        folder = (0,external_node_fs_.mkdtempSync)((0,external_node_path_.join)([environment.XDG_RUNTIME_DIR].find(Boolean) ?? (0,external_node_os_.tmpdir)(), 'homelab-k8s-'));
        const KUBECONFIG = (0,external_node_path_.join)(folder, 'kubeconfig');
        // An empty file keeps kubectl from falling back on the user's own kubeconfig, which is for another cluster.
        (0,external_node_fs_.writeFileSync)(KUBECONFIG, access ? `${(0,cluster_kubeconfig/* formatKubeconfig */.hS)(access)}\n` : '', { mode: 0o600 });
        const TALOSCONFIG = (0,external_node_path_.join)(folder, 'talosconfig');
        if (talosconfig)
            (0,external_node_fs_.writeFileSync)(TALOSCONFIG, `${talosconfig}\n`, { mode: 0o600 });
        process.stderr.write(`This shell is set up for ${clusterName}. Leaving it removes the credentials.\n`);
        shell = (0,external_node_child_process_.spawn)(program, {
            stdio: 'inherit',
            env: { ...environment, KUBECONFIG, ...(talosconfig && { TALOSCONFIG }) },
        });
        const [code, signal] = (await (0,external_node_events_.once)(shell, 'exit'));
        return code ?? 128 + external_node_os_.constants.signals[signal];
    }
    catch (error) {
        process.stderr.write(`error: shell: ${program} cannot be opened: ${(0,system_errors/* messageOf */.bD)(error)}\n`);
        return report_report/* EXIT */.dc.failed;
    }
    finally {
        removeCredentials();
        stopListening();
    }
}
/** The terminal sends Ctrl-C and Ctrl-\ to this process too, but they are meant for what runs in the shell. */
function listen(end) {
    const ignore = () => undefined;
    const listeners = Object.entries({ SIGINT: ignore, SIGQUIT: ignore, SIGHUP: end, SIGTERM: end });
    for (const [signal, listener] of listeners)
        process.on(signal, listener);
    return () => {
        for (const [signal, listener] of listeners)
            process.off(signal, listener);
    };
}
/** An interactive shell ignores SIGTERM. */
function hangUp(shell) {
    shell?.kill('SIGHUP');
    setTimeout(() => shell?.kill('SIGKILL'), HANG_UP_MS).unref();
}

;// CONCATENATED MODULE: ./.compiled/cli/main.js














/** Resolves to the exit code. */
async function main(words) {
    if (isInit(words))
        return init(words);
    // Only on its own: beside a command it is a slip for --k3s-version, which must not pass for a run.
    if (words.join(' ') === '--version') {
        process.stdout.write(`${ownVersion()}\n`);
        return report_report/* EXIT */.dc.done;
    }
    const parsed = parseArguments(words, process.env, process.cwd());
    if (!parsed)
        return report_report/* EXIT */.dc.done;
    const { invocation, json, debug, kubeconfigPath } = parsed;
    let kubeconfig = '';
    let shell;
    const report = await (0,run_command/* runCommand */.d)({
        invocation,
        debug,
        display: terminalDisplay(process.stderr, process.env),
        wantsKubeconfig: kubeconfigPath !== undefined,
        async publish(context) {
            const { outcome, request } = context;
            if (request.command === 'shell')
                shell = await prepareShell(context);
            if (!outcome.live)
                return;
            const { access } = outcome.live;
            const jump = (0,commands_clients/* jumpBefore */.Ii)(outcome.live, context);
            if (kubeconfigPath)
                await (0,files/* writePrivateFile */.Pl)(kubeconfigPath, `${(0,cluster_kubeconfig/* formatKubeconfig */.hS)(access)}\n`);
            else
                kubeconfig = `${(0,cluster_kubeconfig/* formatKubeconfig */.hS)(access)}\n`;
            if (jump && !shell) {
                outcome.findings.push((0,system_errors/* notice */.lm)(jump, `the kubeconfig names ${access.endpoint}; kubectl needs its own way there.`));
            }
        },
    });
    if (json)
        process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
    else if (report.command === 'kubeconfig')
        process.stdout.write(kubeconfig);
    else if (report.files)
        process.stdout.write((0,report_text/* formatFiles */.HL)(report.files));
    else if (!shell)
        process.stdout.write(lines((0,report_text/* formatTables */.jM)(report)));
    process.stderr.write(lines(closingLines(report)));
    return shell ? openShell(shell) : report.exitCode;
}
function closingLines(report) {
    return [
        '',
        ...report.findings.map((finding) => `${finding.repair ? 'drift' : finding.severity}: ${(0,report_text/* formatFinding */.tf)(finding)}`),
        ...report.errors.map((error) => `error: ${(0,report_text/* formatProblem */.Vw)(error)}`),
        (0,verdict/* verdictOf */.V)(report),
    ];
}
function lines(texts) {
    return texts.map((text) => `${text}\n`).join('');
}


/***/ })

};
;