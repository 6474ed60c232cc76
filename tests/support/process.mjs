// Child processes, ports and waiting. Whatever is started here is stopped when the test file ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

// Only ever reached by a hang: generous enough for a busy two-core machine.
export const PATIENCE_MS = Number(process.env.AEGIS_TEST_PATIENCE_MS ?? 240_000);

const cleanups = [];
const children = new Set();

/** Runs `cleanup` when the test file ends, latest first. */
export function atEnd(cleanup) {
  cleanups.push(cleanup);
}

after(async () => {
  while (cleanups.length > 0) await cleanups.pop()();
});
// A failure outside any test skips `after`.
process.on("exit", () => children.forEach((child) => child.kill()));

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(what, probe) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(50);
  }
}

/** Has `server` listen on a free loopback port until the test file ends, and returns the port. */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return server.address().port;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program. `ended` resolves to `{status, signal, stdout, stderr}`. */
export function start(program, args, { input, ...options } = {}) {
  const child = spawn(program, args, options);
  children.add(child);
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  if (input?.pipe) input.pipe(child.stdin);
  else child.stdin.end(input);
  const ended = once(child, "close")
    .then(([status, signal]) => ({ status, signal, ...output }))
    .finally(() => children.delete(child));

  function stop(signal = "SIGTERM") {
    child.kill(signal);
    return ended;
  }
  atEnd(() => children.has(child) && stop());

  /** Like `until`, but fails at once, with the program's output, if the program ends first. */
  function whileRunning(what, probe) {
    return until(what, async () => {
      const running = children.has(child);
      const found = await probe();
      if (found || running) return found;
      throw new Error(`${program} ended before ${what}:\n${output.stdout}\n${output.stderr}`);
    });
  }
  const printed = (pattern) => whileRunning(`printing ${pattern}`, () => pattern.exec(output.stdout));

  /** Resolves the instant that standard error satisfies `test`, with no polling in between. */
  const said = (test) => new Promise((resolve) => child.stderr.on("data", () => test(output.stderr) && resolve()));

  /** The same, for standard output. */
  const wrote = (test) => new Promise((resolve) => child.stdout.on("data", () => test(output.stdout) && resolve()));

  return { pid: child.pid, output, ended, stop, until: whileRunning, printed, said, wrote };
}

/** Runs a program to its end. */
export function run(program, args, options) {
  return start(program, args, { timeout: PATIENCE_MS, killSignal: "SIGKILL", ...options }).ended;
}

/** A process and all its descendants, as `{pid, name}`. One that ends meanwhile is left out. */
export function family(pid) {
  const read = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
  const childrenOf = (task) => whileAlive(() => read(`task/${task}/children`).match(/\d+/g) ?? []);
  return whileAlive(() => [{ pid, name: read("comm").trim() }, ...readdirSync(`/proc/${pid}/task`).flatMap(childrenOf).flatMap(family)]);
}

function whileAlive(list) {
  try {
    return list();
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ESRCH") return [];
    throw error;
  }
}
