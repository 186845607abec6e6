"use strict";
exports.id = 432;
exports.ids = [432];
exports.modules = {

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


/***/ }),

/***/ 49110:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $z: () => (/* binding */ groupBy),
/* harmony export */   Am: () => (/* binding */ unique),
/* harmony export */   O9: () => (/* binding */ isDefined),
/* harmony export */   g0: () => (/* binding */ clashes),
/* harmony export */   u4: () => (/* binding */ isRecord)
/* harmony export */ });
function unique(items) {
    return [...new Set(items)];
}
function isDefined(value) {
    return value !== undefined;
}
function isRecord(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}
/** Groups items by key, leaving out those that have none. */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (key === undefined)
            continue;
        const group = groups.get(key);
        if (group)
            group.push(item);
        else
            groups.set(key, [item]);
    }
    return groups;
}
/** The groups of items that share a key with another item. */
function clashes(items, keyOf) {
    return [...groupBy(items, keyOf)].filter(([, group]) => group.length > 1);
}


/***/ }),

/***/ 72804:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   $e: () => (/* binding */ warning),
/* harmony export */   P_: () => (/* binding */ Refusal),
/* harmony export */   TR: () => (/* binding */ refuse),
/* harmony export */   bD: () => (/* binding */ messageOf),
/* harmony export */   lm: () => (/* binding */ notice),
/* harmony export */   up: () => (/* binding */ hasCode)
/* harmony export */ });
/* harmony import */ var _collections_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(49110);

const warning = (subject, message) => ({ severity: 'warning', subject, message });
const notice = (subject, message) => ({ severity: 'notice', subject, message });
/** The run stops before its first change. */
class Refusal extends Error {
    problems;
    constructor(problems) {
        super(problems.map(({ subject, message }) => `${subject}: ${message}`).join('\n'));
        this.problems = problems;
    }
}
function refuse(subject, message) {
    throw new Refusal([{ subject, message }]);
}
function messageOf(error) {
    // Node reports a name whose every address failed as an AggregateError without a message.
    if (error instanceof AggregateError && error.message === '')
        return error.errors.map(messageOf).join('; ');
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_0__/* .isRecord */ .u4)(error) && 'message' in error ? String(error.message) : String(error);
}
function hasCode(error, code) {
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_0__/* .isRecord */ .u4)(error) && error.code === code;
}


/***/ })

};
;