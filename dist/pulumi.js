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

// src/components/cluster.ts
import { ComponentResource, output, runtime, secret, unknown, unsecret } from "@pulumi/pulumi";

// src/components/run.ts
import { log } from "@pulumi/pulumi";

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

// src/components/run.ts
function runFor(component, command, options) {
  const variables = Object.entries(process.env).filter(([name]) => !/^PULUMI_(?!ACCESS_TOKEN$)/.test(name));
  const onEvent = (event) => show(event, component);
  return runInWorker(command, { ...options, env: Object.fromEntries(variables), onEvent });
}
function show(event, component) {
  if (event.type === "log") void log.info(`${event.subject}: ${event.text}`, component, void 0, true);
  if (event.type === "step") {
    const { subject, verb, reason, status } = event.step;
    void log.info(`${subject}: ${verb} (${status}): ${reason}`, component);
  }
  if (event.type === "findings") {
    for (const { severity, subject, message } of event.findings) {
      void (severity === "warning" ? log.warn : log.debug)(`${subject}: ${message}`, component);
    }
  }
}

// src/components/cluster.ts
var Cluster = class extends ComponentResource {
  /** An administrator's kubeconfig, as a secret. A preview knows the outputs only if the cluster needs no change. */
  kubeconfig;
  /** On Talos: talosctl's configuration, as a secret. */
  talosconfig;
  endpoint;
  clusterId;
  nodes;
  // Private, since Pulumi stores the public fields of a component that a stack exports.
  #settings;
  constructor(name, args, options) {
    super("homelab-k8s:index:Cluster", name, {}, options);
    const { settings, sshPrivateKey, statePassphrase, confirm } = args;
    this.#settings = {
      ...settings,
      "ssh-private-key": sshPrivateKey ?? settings["ssh-private-key"],
      "state-passphrase": statePassphrase ?? settings["state-passphrase"]
    };
    const result = output(this.#settings).apply(
      (resolved) => this.#run({ settings: resolved, confirm, skipAddOns: true })
    );
    const report = unsecret(result.apply(({ report: report2 }) => report2));
    this.kubeconfig = secret(result.apply(({ kubeconfig = "" }) => kubeconfig));
    this.talosconfig = secret(result.apply(({ talosconfig }) => talosconfig));
    this.endpoint = report.apply(({ endpoint = "" }) => endpoint);
    this.clusterId = report.apply(({ clusterId = "" }) => clusterId);
    this.nodes = report.apply(({ nodes }) => nodes);
    this.registerOutputs({ clusterId: this.clusterId });
  }
  /** The settings with their credentials, from which `Platform` takes the add-ons. */
  get settings() {
    return this.#settings;
  }
  async #run(options) {
    if (options.settings?.distribution === "none") throw new Error("distribution: a Cluster needs k3s or talos");
    if (!runtime.isDryRun()) return runFor(this, "up", options);
    const { report } = await runFor(this, "preview", options);
    return report.steps.length === 0 ? runFor(this, "kubeconfig", options) : unknown;
  }
};

// src/components/platform.ts
import { Provider } from "@pulumi/kubernetes/provider.js";
import { ComponentResource as ComponentResource2, isSecret, Output, output as output2, runtime as runtime2 } from "@pulumi/pulumi";

// src/pulumi/platform-program.ts
import { Release } from "@pulumi/kubernetes/helm/v3/release.js";
import { all, CustomResource, secret as secret2 } from "@pulumi/pulumi";
var ANNOTATIONS = {
  // The engine checks the add-on's health afterwards, and can name the pod that fails.
  "pulumi.com/skipAwait": "true",
  "pulumi.com/patchForce": "true",
  // Pulumi's default manager is random for each state. After a lost state, the old manager would keep its fields.
  "pulumi.com/patchFieldManager": "homelab-k8s"
};
var resourceName = (id) => id.replaceAll(":", "%3A");
var AnyObject = class extends CustomResource {
};
function declareAddOns(program) {
  const lastStages = /* @__PURE__ */ new Map();
  for (const { addOn, parts, step } of program.addOns) {
    let earlier = (addOn.after ?? []).flatMap((name) => lastStages.get(name) ?? []);
    const ready = step && addOn.prerequisite && all(earlier.map(({ urn }) => urn)).apply(() => program.awaitPrerequisite?.(addOn));
    for (const stage of addOn.stages) {
      const previous = earlier;
      const dependsOn = ready ? ready.apply(() => previous) : previous;
      const resources = parts.filter(({ part }) => stage.includes(part)).flatMap((planned) => declarePart(program, planned, { dependsOn }) ?? []);
      if (resources.length > 0) earlier = resources;
    }
    lastStages.set(addOn.name, earlier);
  }
}
function declarePart(program, planned, order) {
  const { provider, namePrefix = "", optionsFor, declareHook } = program;
  const { id, part, change } = planned;
  const name = namePrefix + resourceName(id);
  const options = { retainOnDelete: true, ...optionsFor?.(planned), ...order };
  switch (part.type) {
    case "release":
      return new Release(name, releaseInputs(program, planned, part), { ...options, provider });
    case "object":
      return declareObject(program, name, part.object, { ...options, provider });
    case "hook":
      return change === void 0 ? void 0 : declareHook?.(name, part.run, options);
  }
}
function releaseInputs({ charts }, { id, entry }, { name, namespace, values }) {
  return {
    name,
    namespace,
    chart: charts.get(id) ?? "",
    values: secret2(values),
    allowNullValues: true,
    resetValues: true,
    maxHistory: 10,
    // Reuses the name of a release that was uninstalled with --keep-history.
    replace: true,
    timeout: entry.timeout,
    // Pulumi sees no difference in a release that failed or was changed by hand. A new description forces the upgrade.
    description: `homelab-k8s, repairs: ${entry.repairs ?? 0}`
  };
}
function declareObject({ holdsSecret }, name, { apiVersion, kind, metadata, ...body }, options) {
  const conceal = (fields, ...path) => Object.fromEntries(
    Object.entries(fields).map(([field, value]) => {
      const isData = kind === "Secret" && path.length === 0 && /data$/i.test(field);
      const isValues = kind === "HelmChartConfig" && path.length === 0;
      return [field, isData || isValues || holdsSecret(value, [...path, field]) ? secret2(value) : value];
    })
  );
  const { labels, annotations } = metadata;
  const properties = {
    apiVersion,
    kind,
    metadata: {
      ...metadata,
      labels: labels && conceal(labels, "metadata", "labels"),
      annotations: { ...conceal(annotations ?? {}, "metadata", "annotations"), ...ANNOTATIONS }
    },
    ...conceal(body)
  };
  const type = `kubernetes:${apiVersion.includes("/") ? apiVersion : `core/${apiVersion}`}:${kind}`;
  return new AnyObject(type, name, properties, options);
}

// src/components/platform.ts
var NOT_YET_KNOWN = { stack: "organization/this/preview", output: "unknown" };
var STAGES = ["", "alpha1", "alpha2", "alpha3", "beta1", "beta2", "beta3"];
var API_VERSIONS = ["v1", "v2", "v3"].flatMap((major) => STAGES.map((stage) => major + stage));
var Platform = class extends ComponentResource2 {
  /** Reaches the cluster. The caller's own resources can use it too. */
  provider;
  /** The names of the add-ons. */
  addOns;
  constructor(name, { cluster }, options) {
    super("homelab-k8s:index:Platform", name, {}, options);
    const providerArgs = {
      kubeconfig: cluster.kubeconfig,
      // Without a fixed identifier, a new or unknown kubeconfig would replace every resource.
      clusterIdentifier: name,
      enableConfigMapMutable: true,
      enableSecretMutable: true
    };
    this.provider = new Provider(name, providerArgs, { parent: this });
    this.addOns = output2(this.#declare(name, cluster));
    this.registerOutputs({ addOns: this.addOns });
  }
  // An `apply` would be skipped in a preview with an unknown input, and Pulumi would then plan to delete every add-on.
  async #declare(name, cluster) {
    const isReady = await knownValues(cluster.kubeconfig) !== NOT_YET_KNOWN;
    const { resolved } = await runFor(this, isReady ? "kubeconfig" : "validate", {
      settings: await knownValues(cluster.settings),
      resolveAddOns: runtime2.isDryRun() ? "preview" : "prepare"
    });
    if (!resolved) throw new Error("the add-ons were not resolved");
    declareAddOns({
      ...resolved,
      provider: this.provider,
      namePrefix: `${name}-`,
      // Any value in the settings may have come from one of the caller's secrets.
      holdsSecret: () => true,
      optionsFor: ({ id, part }) => ({
        parent: this,
        aliases: part.type === "object" ? otherVersionsOf(part.object) : [],
        retainOnDelete: false,
        ...resolved.protectedParts.has(id) && { protect: true }
      })
    });
    return resolved.addOns.map(({ addOn }) => addOn.name);
  }
};
function otherVersionsOf({ apiVersion, kind }) {
  const [group = "", version] = apiVersion.split("/");
  const others = version === void 0 ? [] : API_VERSIONS.filter((one) => one !== version);
  return others.map((one) => ({ type: `kubernetes:${group}/${one}:${kind}` }));
}
async function knownValues(input) {
  const value = await input;
  if (Output.isInstance(value)) {
    let known = NOT_YET_KNOWN;
    await isSecret(value.apply((found) => void (known = found)));
    return known;
  }
  if (Array.isArray(value)) return Promise.all(value.map(knownValues));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(async ([key, item]) => [key, await knownValues(item)]);
  return Object.fromEntries(await Promise.all(entries));
}
export {
  Cluster,
  Platform
};
