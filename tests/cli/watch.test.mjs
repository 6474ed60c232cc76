// A server that never sees the wallet watches an agent, with a guardian of its own.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { bareChain, eth } from "../support/chain.mjs";
import { guardedFleet, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { listen, run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { pays, strays } from "../support/watch.mjs";

const server = await newOwner({ AEGIS_OWNER_PASSPHRASE: undefined });
const chain = await bareChain(31001);
const proxy = await rpcProxy(chain.rpcUrl);
const { accounts, guardian } = await guardedFleet(server, chain, { network: "far", count: 3, rpcUrl: proxy.url });
const [spender, strayer, unwired] = accounts;
await chain.jumpToHour(6);

await server.ok(["tripwires", "agent-1", "--burst", "freeze", "--stray", "freeze"]);
await server.ok(["tripwires", "agent-2", "--stray", "notify"]);
await server.ok(["tripwires", "agent-3", "--all", "off"]);

const posted = [];
const hook = createServer(async (request, response) => {
  posted.push(await json(request));
  response.end();
});
const webhook = `http://127.0.0.1:${await listen(hook)}/hook-credential`;
const watch = server.start(["watch", "--every", "1"], { AEGIS_OWNER_WEBHOOK: webhook });
const printed = () => watch.output.stdout.trim().split("\n").map(JSON.parse);
await watch.printed(/\n/);

test("it says when it is ready, and watches only the agents that have tripwires", () => {
  assert.deepEqual(printed(), [{ watching: 2 }]);
});

test("a key's stray transaction is reported, and ordinary spending isn't", async () => {
  await pays(chain, spender, "0.5");
  await pays(chain, unwired, "1");
  await strays(chain, unwired);
  const { transactionHash } = await strays(chain, strayer);

  await watch.until("an alert", () => posted.length > 0);
  const [{ message, ...alert }] = posted;
  assert.deepEqual(alert, { agent: "agent-2", network: "far", account: strayer, tripwire: "stray", frozen: false });
  assert.match(message, new RegExp(transactionHash));
  assert.equal((await statusOf(chain, strayer)).frozen, false);
});

test("a burst while the RPC was down freezes that agent alone once it is back", async () => {
  proxy.on.any = () => Promise.reject(new Error("down"));
  await watch.until("it says so", () => watch.output.stderr.includes("Can't watch for now"));
  await pays(chain, spender, "0.25");
  proxy.on = {};

  await watch.until("a second alert", () => posted.length > 1);
  assert.match(posted[1].message, /agent-1 spent 0.75 ETH of its 1 ETH a day.*now frozen/);
  const frozen = await Promise.all(accounts.map(async (account) => (await statusOf(chain, account)).frozen));
  assert.deepEqual(frozen, [true, false, false]);
});

test("a freeze that fails is reported once, and tried until it works", async () => {
  await server.ok(["tripwires", "agent-2", "--stray", "freeze"]);
  let looks = 0;
  proxy.on.eth_call = (_, forward) => ((looks += 1), forward());
  await watch.until("two more looks", () => looks >= 2);
  await chain.setBalance({ address: guardian, value: 0n });
  await strays(chain, strayer);
  await watch.until("a third alert", () => posted.length > 2);
  assert.match(posted[2].message, /NOT frozen yet.*too little gas/);

  await chain.setBalance({ address: guardian, value: eth("1") });
  await watch.until("a fourth alert", () => posted.length > 3);
  assert.deepEqual([posted[3].frozen, (await statusOf(chain, strayer)).frozen], [true, true]);
});

test("it prints each alert once, never the webhook's URL, and ends cleanly when asked", async () => {
  const { status, stdout, stderr } = await watch.stop();
  assert.equal(status, 0);
  assert.deepEqual(printed().slice(1), posted);
  assert.equal(posted.length, 4);
  assert.doesNotMatch(stdout + stderr, /hook-credential/);
});

test("status says since when an agent has gone unwatched", async () => {
  assert.equal((await server.status("agent-2")).unwatchedSince, null);
  const longAgo = "UPDATE agents SET watched_at = '2020-01-02T03:04:05Z'";
  const execute = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  await run("python3", ["-c", execute, join(server.dataDir, "journal.sqlite"), longAgo]);
  assert.equal((await server.status("agent-2")).unwatchedSince, "2020-01-02T03:04:05Z");
  assert.equal((await server.status("agent-3")).unwatchedSince, null);
});
