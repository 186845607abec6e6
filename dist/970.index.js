"use strict";
exports.id = 970;
exports.ids = [970];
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


/***/ })

};
;