// One agent can't slow another, the owner's view or a stop, on an RPC that allows 20 `eth_call`s in 30 seconds.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { eth, transfer, usdc } from "../support/chain.mjs";
import { emulatedWallet } from "../support/devices.mjs";
import { statusOf } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { ROUGH, roughProxy } from "../support/rough.mjs";
import { sepoliaLike } from "../support/sepolia.mjs";

const [chain, trezor] = await Promise.all([sepoliaLike(), emulatedWallet("trezor", { model: "one" })]);
await chain.setBalance({ address: trezor.address, value: eth("10") });
await chain.giveUsdc(trezor.address, usdc("1000"));
// The owner's commands don't wait, so they fail if the gateway has used the RPC up.
const owner = await newOwner({ ...trezor.env, AEGIS_OWNER_RPC_PATIENCE: "2" });
const rpc = await roughProxy(chain.rpcUrl);
await owner.ok(["network", "set", "sepolia", "--rpc-url", rpc.url]);
const hire = (name) => owner.hire(name, { network: "sepolia", wallet: "trezor" });
const [greedy, quiet] = [await hire("greedy"), await hire("quiet")];
const payment = transfer(chain.USDC, PAYEE, usdc("1"));
const keyOf = (who) => who.settings.AEGIS_RUNTIME_API_KEY;

/** A gateway that has counted nothing yet. */
async function freshGateway(t) {
  const { url, server } = await owner.gatewayUp();
  t.after(() => server.stop());

  async function ask(who, path, body) {
    const options = { method: body ? "POST" : "GET", headers: { "x-api-key": keyOf(who) }, body: JSON.stringify(body) };
    const reply = await fetch(`${url}/api/v1/${path}`, options);
    return { http: reply.status, header: reply.headers.get("retry-after"), ...(await reply.json()) };
  }

  /** Opens a connection, sends `text`, and then nothing more. */
  async function stall(text) {
    const socket = connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {});
    t.after(() => socket.destroy());
    const held = { socket, heard: "" };
    socket.on("data", (more) => (held.heard += more));
    await once(socket, "connect");
    socket.write(text);
    return held;
  }

  return {
    stall,
    holdings: (who) => ask(who, `agents/${who.settings.AEGIS_AGENT_UUID}/holdings`),
    doctor: (who) => ask(who, `agents/${who.settings.AEGIS_AGENT_UUID}/doctor`),
    explain: (who) => ask(who, "validate/explain", who.request(payment)),
    report: (who) => ask(who, "audit/denied", { action: who.request(payment) }),
  };
}

async function inTurn(count, action) {
  const results = [];
  while (results.length < count) results.push(await action());
  return results;
}

const served = (replies) => replies.filter(({ http }) => http === 200).length;
const stillOpen = (held) => held.filter(({ socket }) => !socket.destroyed).length;

test("130 stalled uploads take only their own key's connections", async (t) => {
  const gateway = await freshGateway(t);
  const head = `POST /api/v1/validate/explain HTTP/1.1\r\nHost: 127.0.0.1\r\nX-API-Key: ${keyOf(greedy)}\r\nContent-Length: 100\r\n\r\n{`;
  const uploads = await inTurn(130, () => gateway.stall(head));
  await until("the excess to be refused", () => stillOpen(uploads) <= 32);
  assert.ok(uploads.some(({ heard }) => /^HTTP\/1.1 429.*retry-after: 5\r\n.*TOO_MANY_CONNECTIONS/s.test(heard)));

  assert.equal((await gateway.explain(quiet)).policyDecision, "allowed");
  assert.equal(stillOpen(uploads), 32, "it was served while they still stalled");
});

test("connections that show no key make way for one that does", async (t) => {
  const gateway = await freshGateway(t);
  await gateway.holdings(quiet);
  const idle = await Promise.all(Array.from({ length: 300 }, (_, index) => gateway.stall(index % 2 ? "" : "GET /api")));
  assert.equal((await gateway.holdings(quiet)).http, 200);
  assert.ok(stillOpen(idle) > 100, "it was served before they timed out");
});

test("an agent sees its own payment at once", async (t) => {
  const gateway = await freshGateway(t);
  const balance = async () => (await gateway.holdings(quiet)).holdings.find(({ symbol }) => symbol === "USDC").balance.text;
  assert.equal(await balance(), "100 USDC");
  await quiet.does(payment);
  assert.equal(await balance(), "99 USDC");
});

test("an agent that uses its whole allowance leaves the RPC to another agent, the owner's status and a stop", async (t) => {
  const gateway = await freshGateway(t);
  Object.assign(rpc, { calls: [] }).switches.throttle = { ...ROUGH.throttle };
  const flood = (count, ask) => inTurn(count, () => ask(greedy));
  const [holdings, ...others] = await Promise.all([
    ...[flood(120, gateway.holdings), flood(120, gateway.explain)],
    ...[flood(30, gateway.doctor), flood(29, gateway.report)],
  ]);
  const calls = rpc.calls.filter(({ method }) => method === "eth_call").length;
  t.diagnostic(`${calls} eth_calls, and ${rpc.calls.length} calls in all`);
  assert.equal(served(holdings), 120);
  const { http, code, header, retryAfter } = others.flat().findLast(({ http }) => http !== 200);
  assert.deepEqual([http, code, header, retryAfter], [429, "RPC_BUDGET", "30", 30]);
  await assert.rejects(greedy.sdk("report_denial", { action: greedy.request(payment) }), /AegisError: .*ask again in 30 seconds/);

  assert.equal((await gateway.explain(quiet)).policyDecision, "allowed");
  assert.deepEqual((await owner.ok(["status"])).agents.map(({ state }) => state), ["active", "active"]);
  await owner.ok(["freeze", "greedy"]);
  assert.equal((await statusOf(chain, greedy.account)).frozen, true);
  assert.deepEqual(rpc.calls.filter(({ refused }) => refused), []);
});

test("once the RPC has complained, a key's share is smaller", async (t) => {
  const gateway = await freshGateway(t);
  Object.assign(rpc, { calls: [] }).switches.throttle = { ...ROUGH.throttle, calls: 0 };
  const slowed = gateway.holdings(quiet);
  await until("the complaint", () => rpc.calls.some(({ method }) => method === "eth_call"));
  rpc.switches.throttle = undefined;
  await slowed;
  await until("the rest to end", async () => (await sleep(500).then(() => gateway.explain(quiet))).http === 200);
  const more = served(await inTurn(10, () => gateway.explain(quiet)));
  assert.ok(more === 1 || more === 2, `${more} more of its three`);
});
