// The watch with many agents, where RPCs fail, a freeze is slow and the webhook is silent.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";

import { bareChain } from "../support/chain.mjs";
import { guardedFleet, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { listen, run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";
import { pays, startWatch, strays } from "../support/watch.mjs";

test("of 50 agents, with a tenth of all requests failing, no breach is missed, and one that can't be read is unwatched", async () => {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const proxy = await rpcProxy(chain.rpcUrl);
  const rpc = await roughProxy(proxy.url);
  const { accounts } = await guardedFleet(owner, chain, { network: "far", count: 50, rpcUrl: rpc.url });
  await (await startWatch(owner)).stop();
  const backdate = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  const longAgo = "UPDATE agents SET watched_at = '2020-01-02T03:04:05Z'";
  await run("python3", ["-c", backdate, join(owner.dataDir, "journal.sqlite"), longAgo]);

  const hidden = (await statusOf(chain, accounts[9])).signer.toLowerCase();
  proxy.on.eth_getTransactionCount = ({ params }, forward) =>
    params[0].toLowerCase() === hidden ? { error: { code: -32000, message: "not today" } } : forward();
  const fails = () => createHash("sha256").update(String(rpc.requests)).digest()[0] < 26;
  Object.defineProperty(rpc.switches, "down", { get: fails, enumerable: true });
  const watch = await startWatch(owner);
  for (const index of [9, 19, 29]) await strays(chain, accounts[index]);
  for (const index of [39, 49]) await pays(chain, accounts[index], "0.8");
  for (const number of [20, 30, 40, 50]) await watch.alerted({ agent: `agent-${number}` });

  const unwatched = async () => (await owner.ok(["status"])).agents.filter((it) => it.unwatchedSince).map((it) => it.name);
  await watch.until("all but one are watched", async () => (await unwatched()).join() === "agent-10");
  proxy.on = {};
  await watch.alerted({ agent: "agent-10", tripwire: "stray" });
  assert.deepEqual(await unwatched(), []);
  await watch.stop();
  assert.equal(watch.alerts().length, 5);
});

test("five bursts share one freeze, and neither that nor a silent webhook holds up another alert", async (t) => {
  const [owner, slow, other] = [await newOwner(), await bareChain(31001), await bareChain(31002)];
  const gate = await rpcProxy(slow.rpcUrl);
  const { accounts, guardian } = await guardedFleet(owner, slow, { network: "slow", count: 6, rpcUrl: gate.url });
  const [elsewhere] = (await guardedFleet(owner, other, { network: "other", count: 1 })).accounts;
  for (const number of [1, 2, 3, 4, 5]) await owner.ok(["tripwires", `agent-${number}`, "--burst", "freeze"]);
  await (await startWatch(owner)).stop();
  for (const account of accounts.slice(0, 5)) await pays(slow, account, "0.8");

  // The stop is taken, and goes nowhere until it is let through.
  let open;
  const [held, opened] = [[], new Promise((resolve) => (open = resolve))];
  gate.on.eth_sendRawTransaction = (request, forward) => (held.push(request), opened.then(forward));
  let posts = 0;
  const silent = createServer(() => (posts += 1));
  t.after(() => silent.closeAllConnections());
  const watch = owner.start(["watch", "--every", "1"], { AEGIS_OWNER_WEBHOOK: `http://127.0.0.1:${await listen(silent)}/` });
  await watch.until("the stop is sent", () => held.length > 0);

  await pays(slow, accounts[5], "0.8");
  await watch.until("the webhook is called", () => posts > 0);
  await pays(other, elsewhere, "0.8");
  await watch.printed(/agent-6 spent/);
  await watch.printed(/agent-7 spent/);
  assert.doesNotMatch(watch.output.stdout, /now frozen/);

  open();
  await watch.until("five are frozen", () => watch.output.stdout.match(/now frozen/g)?.length === 5);
  await watch.stop();
  assert.equal(await slow.nonceOf(guardian), 1);
});

test("a look at 200 idle agents is one request", async (t) => {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const rpc = await roughProxy(chain.rpcUrl, { batchLimit: 10 });
  await guardedFleet(owner, chain, { network: "far", count: 200, rpcUrl: rpc.url });
  const watch = await startWatch(owner);
  Object.assign(rpc, { calls: [], requests: 0 });
  const asked = (name) => rpc.calls.filter(({ method }) => method === name).length;
  await watch.until("a look that checks a nonce too", () => asked("eth_call") >= 12 && asked("eth_getTransactionCount") > 0);
  await watch.stop();
  t.diagnostic(`${rpc.requests} requests for ${asked("eth_call")} looks: ${rpc.calls.map(({ method }) => method).join(" ")}`);
  // A look every five seconds is 720 an hour. A slow machine may take in the reading of the fees, every two minutes.
  assert.ok(rpc.requests <= asked("eth_call") + 2 && rpc.calls.length < 2 * asked("eth_call"));
});
