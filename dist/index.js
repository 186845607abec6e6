var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// node_modules/fastest-levenshtein/mod.js
var require_mod = __commonJS({
  "node_modules/fastest-levenshtein/mod.js"(exports) {
    "use strict";
    exports.__esModule = true;
    exports.distance = exports.closest = void 0;
    var peq = new Uint32Array(65536);
    var myers_32 = function(a, b) {
      var n = a.length;
      var m = b.length;
      var lst = 1 << n - 1;
      var pv = -1;
      var mv = 0;
      var sc = n;
      var i = n;
      while (i--) {
        peq[a.charCodeAt(i)] |= 1 << i;
      }
      for (i = 0; i < m; i++) {
        var eq = peq[b.charCodeAt(i)];
        var xv = eq | mv;
        eq |= (eq & pv) + pv ^ pv;
        mv |= ~(eq | pv);
        pv &= eq;
        if (mv & lst) {
          sc++;
        }
        if (pv & lst) {
          sc--;
        }
        mv = mv << 1 | 1;
        pv = pv << 1 | ~(xv | mv);
        mv &= xv;
      }
      i = n;
      while (i--) {
        peq[a.charCodeAt(i)] = 0;
      }
      return sc;
    };
    var myers_x = function(b, a) {
      var n = a.length;
      var m = b.length;
      var mhc = [];
      var phc = [];
      var hsize = Math.ceil(n / 32);
      var vsize = Math.ceil(m / 32);
      for (var i = 0; i < hsize; i++) {
        phc[i] = -1;
        mhc[i] = 0;
      }
      var j = 0;
      for (; j < vsize - 1; j++) {
        var mv_1 = 0;
        var pv_1 = -1;
        var start_1 = j * 32;
        var vlen_1 = Math.min(32, m) + start_1;
        for (var k = start_1; k < vlen_1; k++) {
          peq[b.charCodeAt(k)] |= 1 << k;
        }
        for (var i = 0; i < n; i++) {
          var eq = peq[a.charCodeAt(i)];
          var pb = phc[i / 32 | 0] >>> i & 1;
          var mb = mhc[i / 32 | 0] >>> i & 1;
          var xv = eq | mv_1;
          var xh = ((eq | mb) & pv_1) + pv_1 ^ pv_1 | eq | mb;
          var ph = mv_1 | ~(xh | pv_1);
          var mh = pv_1 & xh;
          if (ph >>> 31 ^ pb) {
            phc[i / 32 | 0] ^= 1 << i;
          }
          if (mh >>> 31 ^ mb) {
            mhc[i / 32 | 0] ^= 1 << i;
          }
          ph = ph << 1 | pb;
          mh = mh << 1 | mb;
          pv_1 = mh | ~(xv | ph);
          mv_1 = ph & xv;
        }
        for (var k = start_1; k < vlen_1; k++) {
          peq[b.charCodeAt(k)] = 0;
        }
      }
      var mv = 0;
      var pv = -1;
      var start = j * 32;
      var vlen = Math.min(32, m - start) + start;
      for (var k = start; k < vlen; k++) {
        peq[b.charCodeAt(k)] |= 1 << k;
      }
      var score = m;
      for (var i = 0; i < n; i++) {
        var eq = peq[a.charCodeAt(i)];
        var pb = phc[i / 32 | 0] >>> i & 1;
        var mb = mhc[i / 32 | 0] >>> i & 1;
        var xv = eq | mv;
        var xh = ((eq | mb) & pv) + pv ^ pv | eq | mb;
        var ph = mv | ~(xh | pv);
        var mh = pv & xh;
        score += ph >>> m - 1 & 1;
        score -= mh >>> m - 1 & 1;
        if (ph >>> 31 ^ pb) {
          phc[i / 32 | 0] ^= 1 << i;
        }
        if (mh >>> 31 ^ mb) {
          mhc[i / 32 | 0] ^= 1 << i;
        }
        ph = ph << 1 | pb;
        mh = mh << 1 | mb;
        pv = mh | ~(xv | ph);
        mv = ph & xv;
      }
      for (var k = start; k < vlen; k++) {
        peq[b.charCodeAt(k)] = 0;
      }
      return score;
    };
    var distance2 = function(a, b) {
      if (a.length < b.length) {
        var tmp = b;
        b = a;
        a = tmp;
      }
      if (b.length === 0) {
        return a.length;
      }
      if (a.length <= 32) {
        return myers_32(a, b);
      }
      return myers_x(a, b);
    };
    exports.distance = distance2;
    var closest2 = function(str, arr) {
      var min_distance = Infinity;
      var min_index = 0;
      for (var i = 0; i < arr.length; i++) {
        var dist = distance2(str, arr[i]);
        if (dist < min_distance) {
          min_distance = dist;
          min_index = i;
        }
      }
      return arr[min_index];
    };
    exports.closest = closest2;
  }
});

// src/library/client.ts
import { fork } from "node:child_process";
import { on, once } from "node:events";

// src/report/report.ts
var EXIT = { done: 0, failed: 1, drift: 2, refused: 3 };

// src/system/child-process.ts
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// src/system/text.ts
var import_fastest_levenshtein = __toESM(require_mod(), 1);
var conjunction = new Intl.ListFormat("en-GB", { type: "conjunction" });
var disjunction = new Intl.ListFormat("en-GB", { type: "disjunction" });
var DAY_MS = 24 * 60 * 60 * 1e3;

// src/system/child-process.ts
function launcherPath(name) {
  return join(dirname(fileURLToPath(import.meta.url)), `${name}.js`);
}

// src/library/client.ts
var CommandError = class extends Error {
  name = "CommandError";
  // Private, so that printing the error does not print the credentials.
  #result;
  constructor(result) {
    super(result.report.errors.map(({ subject, message }) => `${subject}: ${message}`).join("\n"));
    this.#result = result;
  }
  /** The report, and the credentials if the command got far enough to have them. */
  get result() {
    return this.#result;
  }
};
async function runInWorker(command, options = {}) {
  const { cwd, env, signal, onEvent, ...rest } = options;
  const request = structuredClone({ ...rest, command });
  signal?.throwIfAborted();
  const worker = fork(launcherPath("library-worker"), {
    cwd,
    env,
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "inherit", "ipc"]
  });
  await once(worker, "spawn");
  const exited = new Promise((resolve) => worker.once("exit", (code, name) => resolve(name ?? code)));
  const send = (message) => worker.send(message, () => void 0);
  const cancel = () => send("cancel");
  try {
    send(request);
    signal?.addEventListener("abort", cancel);
    if (signal?.aborted) cancel();
    const messages = on(worker, "message", { close: ["disconnect"] });
    for await (const [message] of messages) {
      if ("type" in message) onEvent?.(message);
      else if (message.report.exitCode === EXIT.done || message.report.exitCode === EXIT.drift) return message;
      else throw new CommandError(message);
    }
    throw new Error(`${command}: the worker process ended without a result (${String(await exited)})`);
  } finally {
    signal?.removeEventListener("abort", cancel);
    cancel();
    await exited;
  }
}

// src/index.ts
var validate = (options) => runInWorker("validate", options);
var preview = (options) => runInWorker("preview", options);
var drift = (options) => runInWorker("drift", options);
var up = (options) => runInWorker("up", options);
var backup = (options) => runInWorker("backup", options);
var restore = (options) => runInWorker("restore", options);
var rebuild = (options) => runInWorker("rebuild", options);
var destroy = (options) => runInWorker("destroy", options);
var kubeconfig = (options) => runInWorker("kubeconfig", options);
export {
  CommandError,
  backup,
  destroy,
  drift,
  kubeconfig,
  preview,
  rebuild,
  restore,
  up,
  validate
};
