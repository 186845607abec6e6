"use strict";
exports.id = "e26dfc68";
exports.ids = ["e26dfc68"];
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
/* harmony export */   FB: () => (/* binding */ isAmong),
/* harmony export */   P_: () => (/* binding */ Refusal),
/* harmony export */   TR: () => (/* binding */ refuse),
/* harmony export */   bD: () => (/* binding */ messageOf),
/* harmony export */   lm: () => (/* binding */ notice),
/* harmony export */   up: () => (/* binding */ hasCode),
/* harmony export */   v8: () => (/* binding */ mergedByMessage)
/* harmony export */ });
/* harmony import */ var _collections_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(49110);
/* harmony import */ var _text_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(89092);


const warning = (subject, message) => ({ severity: 'warning', subject, message });
const notice = (subject, message) => ({ severity: 'notice', subject, message });
function isAmong(problems, { subject, message }) {
    return problems.some((other) => other.subject === subject && other.message === message);
}
/** One problem for each message, which names all the subjects that have it. */
function mergedByMessage(problems) {
    return [...(0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .groupBy */ .$z)(problems, ({ message }) => message)].map(([message, group]) => ({
        subject: (0,_text_js__WEBPACK_IMPORTED_MODULE_0__/* .andList */ .cM)(group.map(({ subject }) => subject)),
        message,
    }));
}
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
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .isRecord */ .u4)(error) && 'message' in error ? String(error.message) : String(error);
}
function hasCode(error, code) {
    return (0,_collections_js__WEBPACK_IMPORTED_MODULE_1__/* .isRecord */ .u4)(error) && error.code === code;
}


/***/ }),

/***/ 89092:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   A3: () => (/* binding */ orList),
/* harmony export */   AQ: () => (/* binding */ daysUntil),
/* harmony export */   LS: () => (/* binding */ plural),
/* harmony export */   Xo: () => (/* binding */ formatSeconds),
/* harmony export */   cM: () => (/* binding */ andList),
/* harmony export */   g7: () => (/* binding */ decodeText),
/* harmony export */   pA: () => (/* binding */ nearest),
/* harmony export */   po: () => (/* binding */ expiryIn),
/* harmony export */   sO: () => (/* binding */ DAY_MS),
/* harmony export */   sc: () => (/* binding */ sha256),
/* harmony export */   w$: () => (/* binding */ lastLines),
/* harmony export */   zN: () => (/* binding */ some)
/* harmony export */ });
/* harmony import */ var node_buffer__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(4573);
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(77598);
/* harmony import */ var fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(21916);



const MOST_NAMED = 4;
const conjunction = new Intl.ListFormat('en-GB', { type: 'conjunction' });
const disjunction = new Intl.ListFormat('en-GB', { type: 'disjunction' });
const andList = (items) => conjunction.format(items);
const orList = (items) => disjunction.format(items);
const sha256 = (data) => (0,node_crypto__WEBPACK_IMPORTED_MODULE_1__.createHash)('sha256').update(data).digest('hex');
function plural(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
/** The first few, and how many more there are. */
function some(items, separator = '; ') {
    const rest = items.length - MOST_NAMED;
    return [...items.slice(0, MOST_NAMED), ...(rest > 0 ? [`and ${rest} more`] : [])].join(separator);
}
function formatSeconds(seconds) {
    if (seconds < 10)
        return `${seconds.toFixed(1)} s`;
    const whole = Math.round(seconds);
    return whole < 120 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
const DAY_MS = 24 * 60 * 60 * 1000;
function daysUntil(time) {
    return Math.floor((Date.parse(time) - Date.now()) / DAY_MS);
}
function expiryIn(days) {
    return days < 0 ? 'has expired' : `expires in ${plural(days, 'day')}`;
}
function lastLines(text, count) {
    return text.trim().split('\n').slice(-count).join('\n');
}
/** The candidate that `word` is probably a misspelling of. */
function nearest(word, candidates) {
    const typed = word.slice(0, 80).toLowerCase().replaceAll('_', '-');
    const best = candidates.length > 0 ? (0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__/* .closest */ .kp)(typed, candidates) : undefined;
    return best !== undefined && (0,fastest_levenshtein__WEBPACK_IMPORTED_MODULE_2__/* .distance */ .Io)(typed, best) <= Math.max(2, best.length / 3) ? best : undefined;
}
/** UTF-8, with or without a byte order mark, with any line ending. */
function decodeText(bytes) {
    // NUL is valid UTF-8, but only UTF-16 and binary files have it.
    if (!(0,node_buffer__WEBPACK_IMPORTED_MODULE_0__.isUtf8)(bytes) || bytes.includes(0))
        throw new Error('it is not UTF-8 text; save it as UTF-8');
    return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}


/***/ })

};
;