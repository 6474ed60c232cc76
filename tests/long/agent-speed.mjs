// Times `aegis-agent` beside the vendor's tools, through an RPC that adds 100 ms to each round trip. Run it with scripts/bench.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { test } from "node:test";

import { installAgent, mcpServer } from "../support/agent.mjs";
import { transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { agentProgram, tools } from "../support/paths.mjs";
import { run, start } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { hireTool } from "../support/tool.mjs";
import { median, timed } from "./timing.mjs";

const RUNS = 5;
const BROADCAST = "eth_sendRawTransaction";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const proxy = await rpcProxy(chain.rpcUrl);
await owner.ok(["network", "set", "practice", "--agent-rpc-url", proxy.url]);
const tool = await hireTool(owner, "timed");

async function repeat(measure) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure());
  return Object.fromEntries(["trips", "ms", "mib"].filter((key) => key in runs[0]).map((key) => [key, median(runs.map((it) => it[key]))]));
}

/** Until it has listed its tools. Its memory is taken after `call`, if there is one. */
async function serve(program, args, call) {
  const [input, began] = [new PassThrough(), performance.now()];
  const server = start(program, args, { env: tool.home.env, input });
  const send = (message) => input.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const answer = (id) => server.wrote((text) => text.includes(`"id":${id},`));
  send({ id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } } });
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/list" });
  await answer(2);
  const ms = Math.round(performance.now() - began);
  if (call) await answer(3, send({ id: 3, method: "tools/call", params: call }));
  const [, kib] = /^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"));
  await server.stop();
  return { ms, mib: Math.round(kib / 1024) };
}

test("a payment, from the command to its broadcast", async () => {
  const ours = await repeat(() => timed(proxy, () => tool.ok("pay", PAYEE, "1 USDC"), BROADCAST));
  const agent = await installAgent(tool.zip);
  const theirs = await repeat(() => timed(proxy, () => agent.attempt([transfer(tokens.USDC, PAYEE, usdc("1"))]), BROADCAST));
  console.table({ "aegis-agent pay": ours, "aegis action run": theirs });
  assert.ok(ours.trips <= 2);
  assert.ok(ours.ms * 10 <= theirs.ms);
});

test("the server's start, and its memory after a payment", async () => {
  const ours = await repeat(() => serve(agentProgram, ["mcp"], { name: "pay", arguments: { to: PAYEE, amount: "1 USDC" } }));
  const sdk = await repeat(async () => {
    const began = performance.now();
    assert.equal((await run(join(tools, "agent/bin/aegis"), ["--help"], { env: tool.home.env })).status, 0);
    return { ms: Math.round(performance.now() - began) };
  });
  console.table({ "aegis-agent mcp": ours, "aegis --help": sdk, "the vendor's MCP server": await repeat(() => serve(process.execPath, [mcpServer])) });
  assert.ok(ours.ms * 10 <= sdk.ms);
  assert.ok(ours.mib < 20);
});
