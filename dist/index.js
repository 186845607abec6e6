// src/library/client.ts
import { fork } from "node:child_process";
import { on, once } from "node:events";

// src/report/report.ts
var EXIT = { done: 0, failed: 1, drift: 2, refused: 3 };

// src/system/launchers.ts
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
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
  const { cwd, env, signal, onEvent, ...request } = options;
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
    send({ ...request, command });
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
