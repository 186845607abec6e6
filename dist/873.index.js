"use strict";
exports.id = 873;
exports.ids = [873];
exports.modules = {

/***/ 85873:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  main: () => (/* binding */ main)
});

// EXTERNAL MODULE: ./.compiled/cluster/kubeconfig.js
var cluster_kubeconfig = __webpack_require__(40905);
// EXTERNAL MODULE: ./.compiled/commands/run-command.js + 37 modules
var run_command = __webpack_require__(48345);
// EXTERNAL MODULE: ./.compiled/report/report.js
var report_report = __webpack_require__(74116);
// EXTERNAL MODULE: ./.compiled/report/text.js
var report_text = __webpack_require__(79437);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/system/files.js
var files = __webpack_require__(2340);
// EXTERNAL MODULE: ./node_modules/commander/esm.mjs
var esm = __webpack_require__(48179);
// EXTERNAL MODULE: ./.compiled/settings/file.js
var file = __webpack_require__(3181);
// EXTERNAL MODULE: ./.compiled/settings/issues.js
var issues = __webpack_require__(30579);
// EXTERNAL MODULE: ./.compiled/settings/schema.js + 1 modules
var schema = __webpack_require__(72657);
// EXTERNAL MODULE: ./.compiled/system/collections.js
var collections = __webpack_require__(49110);
;// CONCATENATED MODULE: ./.compiled/cli/arguments.js






const FLAGGED_INPUTS = Object.entries(schema/* inputs */.QL).filter(([name]) => name !== 'command');
function optionFor(name, description = '') {
    // A secret has no flag that takes its value, which would show in the list of processes.
    return (0,schema/* isSecretInput */.pX)(name)
        ? new esm/* Option */.c$(`--${name}-file <path>`, description)
        : new esm/* Option */.c$(`--${name} <value>`, description);
}
function program() {
    const commands = Object.entries(schema/* COMMANDS */.Lo).map(([name, does]) => `  ${name.padEnd(12)}${does}`);
    const command = new esm/* Command */.uB('homelab-k8s')
        .description('Builds a highly available Kubernetes cluster, and keeps it that way.')
        .usage('[command] [options]')
        .option('--json', 'Print one report object on standard output.')
        .option('--kubeconfig-path <path>', 'Write the kubeconfig to this file.')
        .option('--debug', 'Show stack traces.')
        .addHelpText('after', `\nCommands (default: up):\n${commands.join('\n')}\n`)
        .addHelpText('after', `Each setting --some-name is also the variable ${(0,schema/* variableOf */.Qn)('some-name')}; see docs/settings.md.`)
        .allowUnknownOption()
        .allowExcessArguments()
        .configureOutput({ outputError: () => undefined })
        .exitOverride();
    for (const [name, schema] of FLAGGED_INPUTS)
        command.addOption(optionFor(name, schema.description));
    return command;
}
/** Resolves to nothing when only help was asked for, which has then been printed. */
function parseArguments(words, environment, folder) {
    const command = program();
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
        problems.push({ subject: 'arguments', message: (0,errors/* messageOf */.bD)(error).replace(/^error: /, '') });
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
                given.push({ name, label, text: (0,schema/* isSecretInput */.pX)(name) ? (0,file/* readText */.yR)((0,file/* resolvePath */.o1)(folder, value)) : value });
        }
        catch (error) {
            // The value is not repeated: it may be the secret itself, given by mistake.
            problems.push({
                subject: label,
                message: `expected a file that holds the secret, but ${(0,errors/* messageOf */.bD)(error).split(',')[0] ?? ''}`,
            });
        }
    }
    const [first, ...rest] = command.args;
    const named = first !== undefined && !first.startsWith('-');
    if (named)
        given.push({ name: 'command', label: 'command', text: first });
    problems.push(...leftovers(named ? rest : command.args, command));
    const kubeconfigPath = options.kubeconfigPath ? (0,file/* resolvePath */.o1)(folder, options.kubeconfigPath) : undefined;
    const invocation = { inputs: given, problems, environment, folder };
    return { invocation, json: 'json' in options, debug: 'debug' in options, kubeconfigPath };
}
function leftovers(words, command) {
    const flags = command.options.map(({ long = '' }) => long);
    // What follows a secret's name is the secret, even if it looks like a flag.
    const followsSecret = (index) => (0,schema/* isSecretInput */.pX)(words[index - 1]?.slice(2) ?? '');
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
        message: (0,schema/* isSecretInput */.pX)(flag.slice(2))
            ? `a secret must not be on the command line; use ${flag}-file or ${(0,schema/* variableOf */.Qn)(flag.slice(2))}`
            : (0,issues/* unknownKey */.a)(flag, flags, 'flag'),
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

;// CONCATENATED MODULE: ./.compiled/cli/main.js








/** Resolves to the exit code. */
async function main(words) {
    const parsed = parseArguments(words, process.env, process.cwd());
    if (!parsed)
        return report_report/* EXIT */.dc.done;
    const { invocation, json, debug, kubeconfigPath } = parsed;
    let kubeconfig = '';
    const report = await (0,run_command/* runCommand */.d)({
        invocation,
        debug,
        display: terminalDisplay(process.stderr, process.env),
        wantsKubeconfig: kubeconfigPath !== undefined,
        async publish({ access }, { settings, outcome }) {
            if (kubeconfigPath)
                await (0,files/* writePrivateFile */.P)(kubeconfigPath, `${(0,cluster_kubeconfig/* formatKubeconfig */.h)(access)}\n`);
            else
                kubeconfig = `${(0,cluster_kubeconfig/* formatKubeconfig */.h)(access)}\n`;
            if (settings['ssh-jump']) {
                outcome.findings.push((0,errors/* notice */.lm)('ssh-jump', `the kubeconfig names ${access.endpoint}; kubectl needs its own way there.`));
            }
        },
    });
    if (json)
        process.stdout.write(`${JSON.stringify(report, null, 2)}\n`);
    else if (report.command === 'kubeconfig')
        process.stdout.write(kubeconfig);
    else if (report.files)
        process.stdout.write((0,report_text/* formatFiles */.HL)(report.files));
    else
        process.stdout.write(lines((0,report_text/* formatTables */.jM)(report)));
    process.stderr.write(lines(closingLines(report)));
    return report.exitCode;
}
function closingLines(report) {
    return [
        '',
        ...report.findings.map((finding) => `${finding.severity}: ${(0,report_text/* formatProblem */.Vw)(finding)}`),
        ...report.errors.map((error) => `error: ${(0,report_text/* formatProblem */.Vw)(error)}`),
        (0,report_report/* verdictOf */.Vj)(report),
    ];
}
function lines(texts) {
    return texts.map((text) => `${text}\n`).join('');
}


/***/ })

};
;