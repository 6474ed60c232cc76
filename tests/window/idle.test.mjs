// What the app asks of an RPC while nothing happens. Base's public one allows about 20 calls in 30 seconds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { bareChain } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { roughProxy } from "../support/rough.mjs";
import { newDesktop } from "./support/desktop.mjs";

const [owner, chain] = [await newOwner(), await bareChain(31001)];
const rpc = await roughProxy(chain.rpcUrl);
await guardedFleet(owner, chain, { network: "far", count: 12, rpcUrl: rpc.url });
await chain.request({ method: "evm_setIntervalMining", params: [1] });
for (let number = 1; number <= 12; number += 1) {
  await owner.ok(["tripwires", `agent-${number}`, "--burst", "freeze", "--stray", "freeze"]);
}
await owner.activity();
// So that the app's gateway gets a port of this test's own.
await (await owner.gatewayUp()).server.stop();
const app = await (await newDesktop(owner)).openApp();

test("the window, the watch and the gateway together use under half of that", async (t) => {
  await app.driver.executeAsyncScript(`window.__TAURI_INTERNALS__.invoke("switch_gateway", { enabled: true }).then(arguments[0])`);
  await app.part("agent-1").see("Watched");
  await app.part("agent-1").click("Spending and health");
  await app.see("spent nothing");
  // What is asked once, at the start, is over when a second passes in silence.
  await until("the start to be over", async () => {
    const before = rpc.requests;
    return (await sleep(1000, before)) === rpc.requests;
  });

  // A slow machine only asks less.
  Object.assign(rpc, { calls: [], requests: 0 });
  await sleep(30_000);
  const methods = rpc.calls.map(({ method }) => method);
  t.diagnostic(methods.join(" "));
  assert.ok(methods.includes("eth_call") && methods.length < 10, methods.join(" "));
});
