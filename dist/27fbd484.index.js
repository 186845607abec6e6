"use strict";
exports.id = "27fbd484";
exports.ids = ["27fbd484"];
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


/***/ })

};
;