// Runs anvil for as long as standard input stays open, so that it ends with the app however the app ends.
// It also saves the chain, because anvil's own saving is not atomic and rewrites an idle chain again and again.
// And it stands in front of anvil, to suggest lower fees than anvil can: see TIP.
// Given the rough proxy's module, it sends every request through that, except those for CONTROL.
//
// Prints the port once the chain is ready. Saves nothing until a line arrives, so a half-seeded chain is never kept.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";

const POLL_MS = 500;
const CONTROL = "/?control";
const BLOCK_GAS = `0x${(30_000_000).toString(16)}`;
// anvil never suggests less than 1 gwei. The agent's tools simulate with no gas limit, so their key must hold a whole
// block's fees: at that price 0.03 ETH, and at this one, 0.001 gwei as on a rollup, what an owner would give it.
const TIP = "0xf4240";
const TIP_METHOD = "eth_maxPriorityFeePerGas";
const host = "127.0.0.1";

const [stateFile, wantedPort, roughModule, program, ...options] = process.argv.slice(1);
process.title = "aegis-owner-practice";
// Views read the newest block's time, so an idle chain still needs blocks. Lag is counted in blocks, and needs more.
const IDLE_BLOCK_MS = roughModule ? 900 : 30_000;

const saved = existsSync(stateFile) ? ["--load-state", stateFile] : [];
const anvil = spawn(program, ["--host", host, "--port", "0", ...options, ...saved], {
  stdio: ["ignore", "pipe", "inherit"],
  windowsHide: true,
});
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
  const call = request({ host, port, method: "POST", headers: { "content-type": "application/json" } });
  call.end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  const [response] = await once(call, "response");
  const { result, error } = await json(response);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

async function relay(incoming, outgoing) {
  const { method, url: path, headers } = incoming;
  const chunks = [];
  const to = path === CONTROL ? port : publicPort;
  const upstream = incoming
    .on("data", (chunk) => chunks.push(chunk))
    .pipe(request({ host, port: to, method, path, headers }));
  const [response] = await once(
    upstream.on("error", () => outgoing.destroy()),
    "response",
  );
  const body = Buffer.concat(chunks);
  if (!body.includes(TIP_METHOD) || response.statusCode !== 200) {
    return pipeline(response, outgoing.writeHead(response.statusCode, response.headers));
  }

  const askingForTip = [JSON.parse(body)].flat().filter(({ method }) => method === TIP_METHOD);
  const replies = await json(response);
  for (const reply of [replies].flat()) {
    if (askingForTip.some(({ id }) => id === reply.id)) reply.result &&= TIP;
  }
  outgoing.setHeader("content-type", "application/json").end(JSON.stringify(replies));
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
// A rough run leaves larger blocks behind.
await rpc("evm_setBlockGasLimit", BLOCK_GAS);
await rpc("evm_mine");

let publicPort = port;
if (roughModule) {
  const { ROUGH, roughProxy } = await import(pathToFileURL(roughModule));
  const proxy = await roughProxy(`http://${host}:${port}`, ROUGH);
  // Only tests read its record of calls.
  setInterval(() => (proxy.calls = []), POLL_MS);
  publicPort = new URL(proxy.url).port;
}

const front = createServer((incoming, outgoing) => relay(incoming, outgoing).catch(() => outgoing.destroy()));
// Closing an idle connection would race with a client that is about to use it again.
front.keepAliveTimeout = 0;
await once(front.listen(Number(wantedPort), host), "listening");
console.log(String(front.address().port));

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
// The next network starts as soon as a request fails, so the port must be free before any does.
front.close();
process.exit(0);
