"use strict";
exports.id = "d390104a";
exports.ids = ["d390104a","27fbd484"];
exports.modules = {

/***/ 84084:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   commandFor: () => (/* binding */ commandFor),
/* harmony export */   openStack: () => (/* binding */ openStack)
/* harmony export */ });
/* harmony import */ var node_fs_promises__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(51455);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(76760);
/* harmony import */ var _pulumi_pulumi_automation_index_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(17965);
/* harmony import */ var _state_file_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(92817);
// Runs an inline program through Pulumi's Automation API.




let command;
/** The SDK starts the CLI to ask its version, which is the same for all workspaces. */
function commandFor({ bin }) {
    return (command ??= _pulumi_pulumi_automation_index_js__WEBPACK_IMPORTED_MODULE_2__.PulumiCommand.get({ root: bin && (0,node_path__WEBPACK_IMPORTED_MODULE_1__.dirname)(bin) }));
}
async function openStack({ workspace, name, exists, program, environment }) {
    if (workspace.stateFolder !== undefined)
        await (0,node_fs_promises__WEBPACK_IMPORTED_MODULE_0__.mkdir)(workspace.stateFolder, { recursive: true, mode: 0o700 });
    await (0,_state_file_js__WEBPACK_IMPORTED_MODULE_3__/* .removeEmptyLocks */ .Y)(workspace, name);
    const local = await _pulumi_pulumi_automation_index_js__WEBPACK_IMPORTED_MODULE_2__.LocalWorkspace.create({
        workDir: workspace.folder,
        envVars: { ...workspace.environment, ...environment },
        pulumiCommand: await commandFor(workspace),
        secretsProvider: 'passphrase',
        program,
    });
    // Every operation names its stack, so one that is known to exist need not be selected by a process of its own.
    if (exists)
        local.selectStack = () => Promise.resolve();
    const stack = await (exists ? _pulumi_pulumi_automation_index_js__WEBPACK_IMPORTED_MODULE_2__.Stack.select(name, local) : _pulumi_pulumi_automation_index_js__WEBPACK_IMPORTED_MODULE_2__.Stack.createOrSelect(name, local));
    // After each operation the SDK would start the CLI three more times, to read what this process has just written.
    stack.outputs = () => Promise.resolve({});
    stack.info = () => Promise.resolve(undefined);
    return stack;
}


/***/ }),

/***/ 1806:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  runBootstrap: () => (/* binding */ runBootstrap)
});

// EXTERNAL MODULE: ./node_modules/@pulumi/pulumi/index.js
var pulumi = __webpack_require__(3561);
// EXTERNAL MODULE: ./.compiled/system/errors.js
var errors = __webpack_require__(72804);
// EXTERNAL MODULE: ./.compiled/stacks/automation.js
var automation = __webpack_require__(84084);
// EXTERNAL MODULE: ./.compiled/stacks/lock.js + 1 modules
var lock = __webpack_require__(97453);
// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./node_modules/@grpc/grpc-js/build/src/index.js
var src = __webpack_require__(83033);
// EXTERNAL MODULE: ./node_modules/@pulumi/pulumi/proto/plugin_pb.js
var plugin_pb = __webpack_require__(2838);
// EXTERNAL MODULE: ./node_modules/@pulumi/pulumi/proto/provider_grpc_pb.js
var provider_grpc_pb = __webpack_require__(10571);
// EXTERNAL MODULE: ./node_modules/@pulumi/pulumi/proto/provider_pb.js
var provider_pb = __webpack_require__(8584);
// EXTERNAL MODULE: ./node_modules/google-protobuf/google/protobuf/empty_pb.js
var empty_pb = __webpack_require__(32577);
// EXTERNAL MODULE: ./node_modules/google-protobuf/google/protobuf/struct_pb.js
var struct_pb = __webpack_require__(21065);
// EXTERNAL MODULE: ./.compiled/stacks/export.js
var stacks_export = __webpack_require__(35081);
;// CONCATENATED MODULE: ./.compiled/stacks/provider.js
// A Pulumi provider served inside this process, so that its resources share the run's connections and credentials.
// Any local user can reach its port, so it answers only with what the caller sent, or with what is no secret.









const LARGEST_REQUEST_BYTES = 64 * 1024 * 1024;
const { DiffChanges } = provider_pb.DiffResponse;
async function serveProvider(types) {
    const typeOf = async (request) => {
        const type = types[request.getUrn().split('::')[2] ?? ''];
        if (!type)
            throw new Error(`unknown resource ${request.getUrn()}`);
        await type.prepare();
        return type;
    };
    // Keepsakes may run to megabytes, and one request holds them three times.
    const server = new src.Server({ 'grpc.max_receive_message_length': LARGEST_REQUEST_BYTES });
    server.addService(provider_grpc_pb.ResourceProviderService, {
        attach: answer(() => new empty_pb.Empty()),
        cancel: answer(() => new empty_pb.Empty()),
        getPluginInfo: answer(() => new plugin_pb.PluginInfo()),
        configure: answer(() => new provider_pb.ConfigureResponse().setAcceptsecrets(true)),
        check: answer((request) => new provider_pb.CheckResponse().setInputs(request.getNews())),
        diff: answer(async (request) => {
            const differs = (await typeOf(request)).differs(plain(request.getOlds()), plain(request.getNews()));
            return new provider_pb.DiffResponse().setChanges(differs ? DiffChanges.DIFF_SOME : DiffChanges.DIFF_NONE);
        }),
        create: answer(async (request) => {
            const outputs = await (await typeOf(request)).apply(plain(request.getProperties()));
            return new provider_pb.CreateResponse().setId(request.getName()).setProperties(encrypted(outputs));
        }),
        update: answer(async (request) => {
            const outputs = await (await typeOf(request)).apply(plain(request.getNews()));
            return new provider_pb.UpdateResponse().setProperties(encrypted(outputs));
        }),
        read: answer((request) => new provider_pb.ReadResponse()
            .setId(request.getId())
            .setProperties(request.getProperties())
            .setInputs(request.getInputs())),
        delete: answer(() => new empty_pb.Empty()),
    });
    const port = await (0,external_node_util_.promisify)(server.bindAsync.bind(server))('127.0.0.1:0', src.ServerCredentials.createInsecure());
    return { port, close: () => server.forceShutdown() };
}
function answer(respond) {
    return ({ request }, reply) => {
        Promise.resolve(request)
            .then(respond)
            .then((response) => reply(null, response), (error) => reply({ code: src.status.UNKNOWN, details: (0,errors/* messageOf */.bD)(error) }));
    };
}
function plain(properties) {
    return (0,stacks_export/* reveal */._c)(properties?.toJavaScript() ?? {});
}
/** Pulumi stores an output in clear unless it is marked, and any text here may hold what the user gave as a secret. */
function encrypted(outputs) {
    const marked = Object.entries(outputs).map(([key, value]) => [
        key,
        typeof value === 'string' ? { [stacks_export/* SIGNATURE */.J2]: stacks_export/* SECRET_MARK */.lD, value } : value,
    ]);
    return struct_pb.Struct.fromJavaScript(Object.fromEntries(marked));
}

// EXTERNAL MODULE: ./.compiled/stacks/pulumi.js
var stacks_pulumi = __webpack_require__(97073);
// EXTERNAL MODULE: ./.compiled/stacks/state-file.js
var state_file = __webpack_require__(92817);
// EXTERNAL MODULE: ./.compiled/stacks/state.js + 1 modules
var stacks_state = __webpack_require__(4345);
// EXTERNAL MODULE: ./.compiled/stacks/watchdog.js
var stacks_watchdog = __webpack_require__(83488);
;// CONCATENATED MODULE: ./.compiled/stacks/bootstrap.js
// The bootstrap stack: the cluster's secrets, the pinned host keys, one Cluster, which carries out the plan, and then
// what has been learnt of the machines and of what they share, such as a network.









const SECRET_OUTPUTS = ['kubeconfig', 'talosconfig', 'talos-secrets'];
async function runBootstrap(bootstrap) {
    const { run, workspace, name, state } = bootstrap;
    const watchdog = new stacks_watchdog/* Watchdog */.I(run.timeoutMs, workspace);
    let working;
    const work = () => (working ??= watchdog.excusing(bootstrap.work));
    // Pulumi calls the provider only under the lock. So every record is compared there, before any is written.
    let comparing;
    const compare = () => (comparing ??= (0,stacks_state/* assertUnchanged */.Wu)(workspace, name, state));
    // Cluster comes after the secrets, so a write that fails from then on falls back to a copy that holds them.
    const file = new state_file/* StateFile */.i(workspace, name);
    let preparing;
    const prepareWork = () => (preparing ??= compare().then(() => file.keepCopy()));
    const keptAsGiven = {
        prepare: compare,
        differs: (olds, news) => olds.content !== news.content,
        apply: (news) => Promise.resolve(news),
    };
    // A node's failure is an output, not a failed resource, so that the state records the rest.
    const carryOut = async () => {
        const { record = state.record, failures } = await work();
        return {
            format: stacks_state/* STATE_FORMAT */.Al,
            content: JSON.stringify(record ?? null),
            failures: JSON.stringify(run.redactor.redactData(failures)),
        };
    };
    const provider = await serveProvider({
        [stacks_state/* TYPES */.QE.secrets]: keptAsGiven,
        [stacks_state/* TYPES */.QE.hostKeys]: keptAsGiven,
        [stacks_state/* TYPES */.QE.keepsakes]: keptAsGiven,
        [stacks_state/* TYPES */.QE.machines]: keptAsGiven,
        [stacks_state/* TYPES */.QE.facilities]: keptAsGiven,
        [stacks_state/* TYPES */.QE.cluster]: {
            prepare: prepareWork,
            differs: (olds) => bootstrap.outdated || olds.failures !== '[]',
            apply: carryOut,
        },
    });
    try {
        const stack = await (0,automation.openStack)({
            workspace,
            name,
            exists: state.exists,
            program: () => program(bootstrap, work),
            environment: { PULUMI_DEBUG_PROVIDERS: `homelab:${provider.port}` },
        });
        const operate = (operation) => (0,lock/* whenUnlocked */.A)(run, workspace, name, () => watchdog.watch((signal) => file.protect(() => operation(signal))));
        if (state.hasPendingOperations)
            await operate((signal) => stack.refresh({ clearPendingCreates: true, signal }));
        await operate((signal) => stack.up({ signal }));
    }
    catch (error) {
        // Pulumi may have gone, but the work on the nodes has to end properly.
        await working;
        run.signal.throwIfAborted();
        // Pulumi only quotes what the provider threw.
        await comparing;
        if (error instanceof errors/* Refusal */.P_)
            throw error;
        if (!working)
            (0,stacks_state/* refuseState */.gk)(workspace, (0,stacks_pulumi/* complaintIn */.J)(error));
        throw new Error(`the state could not be saved: ${(0,stacks_pulumi/* complaintIn */.J)(error)}. The next \`up\` saves it.`, { cause: error });
    }
    finally {
        provider.close();
    }
}
class Resource extends pulumi.CustomResource {
}
function program({ run, state, secrets, pins, keepsakes, machines, facilities }, work) {
    const keep = (type, name, content) => new Resource(type, name, { format: stacks_state/* STATE_FORMAT */.Al, content: (0,pulumi.secret)(content) });
    const dependsOn = [
        keep(stacks_state/* TYPES */.QE.secrets, 'secrets', JSON.stringify(secrets)),
        keep(stacks_state/* TYPES */.QE.hostKeys, 'host-keys', JSON.stringify(pins)),
        keep(stacks_state/* TYPES */.QE.keepsakes, 'keepsakes', JSON.stringify(keepsakes)),
    ];
    const cluster = new Resource(stacks_state/* TYPES */.QE.cluster, 'cluster', { format: stacks_state/* STATE_FORMAT */.Al }, { dependsOn });
    const worked = cluster.id.apply(work);
    const afterwards = (read) => worked.apply(() => JSON.stringify(read() ?? null));
    keep(stacks_state/* TYPES */.QE.machines, 'machines', afterwards(machines));
    keep(stacks_state/* TYPES */.QE.facilities, 'facilities', afterwards(facilities));
    const outputs = worked.apply((result) => result.outputs ?? state.outputs);
    const exported = (key) => outputs.apply(({ [key]: value }) => value !== undefined && (SECRET_OUTPUTS.includes(key) || run.redactor.foundIn(JSON.stringify(value)).length > 0)
        ? (0,pulumi.secret)(value)
        : value);
    return Promise.resolve(Object.fromEntries([...SECRET_OUTPUTS, 'endpoint', 'cluster-id', 'nodes', 'admin-host'].map((key) => [key, exported(key)])));
}


/***/ }),

/***/ 83488:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   I: () => (/* binding */ Watchdog)
/* harmony export */ });
/* harmony import */ var _system_text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);

// Starting Pulumi takes a while on a small runner, however short the user's time-out is.
const SHORTEST_LIMIT_MS = 60_000;
// On a full disk Pulumi retries each write for over a minute, and the state can be repaired only once it has ended.
const SHORTEST_LIMIT_IN_FOLDER_MS = 300_000;
/** Ends a Pulumi operation whose backend has stalled. The work that runs inside the operation has its own limits. */
class Watchdog {
    limitMs;
    controller = new AbortController();
    timer;
    constructor(timeoutMs, { stateFolder }) {
        this.limitMs = Math.max(timeoutMs, stateFolder ? SHORTEST_LIMIT_IN_FOLDER_MS : SHORTEST_LIMIT_MS);
    }
    async watch(operation) {
        const { signal } = this.controller;
        const stalled = new Promise((_resolve, reject) => {
            signal.addEventListener('abort', () => reject(signal.reason));
        });
        this.arm();
        try {
            return await Promise.race([operation(signal), stalled]);
        }
        finally {
            clearTimeout(this.timer);
        }
    }
    async excusing(work) {
        clearTimeout(this.timer);
        try {
            return await work();
        }
        finally {
            this.arm();
        }
    }
    /** Starts the time anew, as after a sign of life. */
    arm() {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.controller.abort(new Error(`no answer within ${(0,_system_text_js__WEBPACK_IMPORTED_MODULE_0__/* .formatSeconds */ .Xo)(this.limitMs / 1000)}`)), this.limitMs).unref();
    }
}


/***/ })

};
;