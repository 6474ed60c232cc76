// Runs anvil for as long as standard input stays open, so that it ends with the app however the app ends.
// It also saves the chain, because anvil's own saving is not atomic and rewrites an idle chain again and again.
//
// Prints the port once the chain is ready. Saves nothing until a line arrives, so a half-seeded chain is never kept.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";

const POLL_MS = 500;
// Views read the newest block's time, so an idle chain still needs blocks.
const IDLE_BLOCK_MS = 30_000;

const [stateFile, program, ...options] = process.argv.slice(1);
process.title = "aegis-owner-practice";

const saved = existsSync(stateFile) ? ["--load-state", stateFile] : [];
const anvil = spawn(program, [...options, ...saved], { stdio: ["ignore", "pipe", "inherit"], windowsHide: true });
anvil.on("exit", () => process.exit(1));
process.on("exit", () => anvil.kill("SIGKILL"));

let seeded = false;
const stopping = new AbortController();
process.stdin.on("data", () => (seeded = true));
process.stdin.on("end", () => (seeded ? stopping.abort() : process.exit(0)));
process.on("SIGTERM", () => stopping.abort());

const port = await new Promise((resolve) => {
  createInterface(anvil.stdout).on("line", (line) => {
    const listening = /^Listening on 127\.0\.0\.1:(\d+)/.exec(line);
    if (listening) resolve(listening[1]);
  });
});

async function rpc(method, ...params) {
  const call = request({ host: "127.0.0.1", port, method: "POST", headers: { "content-type": "application/json" } });
  call.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  const [response] = await once(call, "response");
  const { result, error } = await json(response);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

const height = async () => Number(await rpc("eth_blockNumber"));

// Returns the height that was saved.
async function save() {
  for (;;) {
    const before = await height();
    const dump = await rpc("anvil_dumpState");
    if (before !== (await height())) continue;
    writeFileSync(`${stateFile}.new`, gunzipSync(Buffer.from(dump.slice(2), "hex")), { flush: true });
    renameSync(`${stateFile}.new`, stateFile);
    return before;
  }
}

// A loaded chain would carry on from the moment at which it was saved.
const newest = await rpc("eth_getBlockByNumber", "latest", false);
await rpc("evm_setTime", Math.max(Math.ceil(Date.now() / 1000), Number(newest.timestamp)));
await rpc("evm_mine");
console.log(port);

let savedHeight = await height();
let lastBlockAt = Date.now();
while (!stopping.signal.aborted) {
  await sleep(POLL_MS, undefined, { signal: stopping.signal }).catch(() => {});
  if (!seeded) continue;
  if ((await height()) !== savedHeight) {
    savedHeight = await save();
    lastBlockAt = Date.now();
  } else if (Date.now() - lastBlockAt >= IDLE_BLOCK_MS) {
    // An empty block isn't worth a save.
    await rpc("evm_mine");
    savedHeight += 1;
    lastBlockAt = Date.now();
  }
}
if (seeded) await save();
anvil.removeAllListeners("exit").kill("SIGKILL");
await once(anvil, "exit");
process.exit(0);
