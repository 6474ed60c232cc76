// Who may ask the gateway, what, and how often.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { installAgent } from "../support/agent.mjs";
import { DAY, transfer, usdc } from "../support/chain.mjs";
import { filesUnder } from "../support/home.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const owner = await newOwner();
const { chain, tokens, rpcUrl } = await owner.practiceUp();
const policy = payerPolicy({ limit: { askFrom: "1 USDC" } });
const [agent, other] = [await owner.hire("first", { policy }), await owner.hire("second", { policy })];
const { url, server } = await owner.gatewayUp();
const pay = (units) => transfer(tokens.USDC, PAYEE, units);
const holdingsOf = ({ settings }) => `agents/${settings.AEGIS_AGENT_UUID}/holdings`;

/** Returns the reply's JSON, with its `http` status. */
function ask(who, path, { body, headers, method = body ? "POST" : "GET" } = {}) {
  const options = { method, headers: { "x-api-key": who.settings.AEGIS_RUNTIME_API_KEY, ...headers } };
  return new Promise((resolve, reject) => {
    request(`${url}/api/v1/${path}`, options, async (reply) => resolve({ http: reply.statusCode, ...(await json(reply)) }))
      .on("error", reject)
      .end(typeof body === "object" ? JSON.stringify(body) : body);
  });
}

async function refused(expected, ...asking) {
  const { http, code, error } = await ask(...asking);
  assert.equal(`${http} ${code}`, expected);
  return error;
}

test("it listens on loopback only", () => {
  const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, "0");
  const sockets = ["tcp", "tcp6"].flatMap((table) => readFileSync(`/proc/${server.pid}/net/${table}`, "utf8").split("\n"));
  const listening = sockets.map((line) => line.trim().split(/ +/)).filter(([, local, , state]) => state === "0A" && local.endsWith(port));
  assert.deepEqual(listening.map(([, local]) => local), [`0100007F:${port}`]);
});

test("a key is its own agent's alone, and is stored only as a hash", async () => {
  assert.equal((await ask(agent, holdingsOf(agent))).account, agent.account);
  await refused("401 UNKNOWN_KEY", agent, holdingsOf(agent), { headers: { "x-api-key": "aegisrt_guess" } });
  await refused("403 OTHER_AGENT", agent, holdingsOf(other));
  await refused("403 OTHER_AGENT", agent, "validate/explain", { body: other.request(pay(usdc("2"))) });
  assert.equal((await ask(agent, "audit/denied", { body: { action: other.request(pay(usdc("2"))) } })).code, "UNEXPLAINED");
  assert.deepEqual((await owner.ok(["holds", "list"])).holds, []);
  for (const file of filesUnder(owner.dataDir)) assert.ok(!readFileSync(file).includes(agent.settings.AEGIS_RUNTIME_API_KEY), file);
});

test("a browser is refused, even with a key", async () => {
  for (const headers of [{ origin: "https://site.invalid" }, { origin: "null" }, { "sec-fetch-site": "cross-site" }, { host: "rebound.invalid" }, { host: "127.0.0.1.rebound.invalid" }]) {
    await refused("403 BROWSER_REFUSED", agent, holdingsOf(agent), { headers });
  }
  assert.equal((await ask(agent, holdingsOf(agent), { headers: { host: "localhost:9" } })).http, 200);
});

test("no other route exists", async () => {
  for (const [method, path] of [["POST", "policies"], ["POST", "permissions/1/mint"], ["DELETE", holdingsOf(agent)], ["GET", "agents"], ["GET", "audit/denied"]]) {
    await refused("404 NO_SUCH_ROUTE", agent, path, { method });
  }
});

test("a bad body is refused with its cause", async () => {
  assert.match(await refused("400 REQUEST_INVALID", agent, "validate/explain", { body: "{" }), /JSON/);
  assert.match(await refused("400 REQUEST_INVALID", agent, "audit/denied", { body: { action: "pay" } }), /object/);
  await refused("400 REQUEST_INVALID", agent, "audit/denied", { body: "[".repeat(100_000) });
  await refused("413 BODY_TOO_LARGE", agent, "validate/explain", { body: " ".repeat(256 * 1024 + 1) });
});

test("a flood of reports is cut off, merged, and holds up no hold", async () => {
  const body = { action: other.request(pay(usdc("11"))) };
  const replies = await Promise.all(Array.from({ length: 100 }, () => ask(other, "audit/denied", { body })));
  const count = (status) => replies.filter(({ http }) => http === status).length;
  assert.deepEqual([count(200), count(429)], [30, 70]);
  // They may straddle two periods.
  assert.ok((await owner.activity("second", "--kind", "denial")).length <= 2);

  const { firstBindingCause } = await ask(other, "validate/explain", { body: other.request(pay(usdc("2"))) });
  assert.deepEqual((await owner.ok(["holds", "list"])).holds.map(({ id }) => id), [firstBindingCause.hold.id]);
});

test("an agent has at most 20 holds, and they keep out no other agent's", async () => {
  const hold = async (who, units) => (await ask(who, "validate/explain", { body: who.request(pay(units)) })).firstBindingCause.code;
  const codes = await Promise.all(Array.from({ length: 22 }, (_, index) => hold(agent, usdc("3") + BigInt(index))));
  assert.equal(codes.filter((code) => code === "TOO_MANY_HOLDS").length, 2);
  assert.equal(await hold(other, usdc("3")), "NEEDS_APPROVAL");
  assert.equal((await owner.ok(["holds", "list"])).holds.length, 22);
});

test("reports fill only half the inbox", async () => {
  const third = await owner.hire("third", { policy });
  const report = async (units) => (await ask(third, "audit/denied", { body: { action: third.request(pay(units)) } })).code;
  const codes = await Promise.all(Array.from({ length: 12 }, (_, index) => report(usdc("3") + BigInt(index))));
  assert.equal(codes.filter((code) => code === "TOO_MANY_HOLDS").length, 2);
  assert.equal((await ask(third, "validate/explain", { body: third.request(pay(usdc("5"))) })).firstBindingCause.code, "NEEDS_APPROVAL");
});

test("a second approval for one payee says that it replaces the first, and one on its way can't be rejected", async () => {
  const [first, second] = (await owner.ok(["holds", "list"])).holds.filter(({ agent }) => agent === "third");
  await owner.ok(["holds", "approve", first.id]);
  await chain.setAutomine(false);
  await owner.exits(3, ["holds", "approve", second.id, "--wait", "1"]);
  assert.match(owner.transcript.at(-1), /An approval of 3[\d.]* USDC for this address is still unused/);
  assert.equal((await owner.refused(["holds", "reject", second.id])).code, "unfinished_order");
  await chain.setAutomine(true);
  await chain.mine({ blocks: 1 });
  await owner.ok(["resume"]);
});

test("with the owner's RPC down there is no verdict, and no word of that RPC", async () => {
  const proxy = await rpcProxy(rpcUrl);
  await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url]);
  proxy.on.any = () => ({ status: 500 });
  const error = await refused("503 RPC_REFUSED", agent, "validate/explain", { body: agent.request(pay(1n)) });
  assert.ok(!error.includes(new URL(proxy.url).port));
  await owner.ok(["network", "set", "practice", "--rpc-url", rpcUrl]);
});

test("a key outlives a freeze, but not a rotation, its permission's expiry or a revocation", async () => {
  await owner.ok(["freeze", "first"]);
  assert.equal((await ask(agent, holdingsOf(agent))).state, "frozen");
  const zip = owner.home.path("rotated.zip");
  await owner.ok(["rotate", "first", "--out", zip]);
  const rotated = await installAgent(zip);
  assert.match(await refused("403 KEY_ENDED", agent, holdingsOf(agent)), /newer handoff/);
  assert.ok((await owner.ok(["holds", "list"])).holds.every(({ agent }) => agent !== "first"));
  await Promise.all(Array.from({ length: 31 }, () => ask(agent, "audit/denied", { body: { action: {} } })));
  assert.equal((await ask(rotated, "audit/denied", { body: { action: {} } })).http, 200);

  await chain.increaseTime({ seconds: 31 * DAY });
  await chain.mine({ blocks: 1 });
  assert.match(await refused("403 KEY_ENDED", rotated, holdingsOf(rotated)), /expired/);
  await owner.ok(["renew", "first"]);
  assert.equal((await ask(rotated, holdingsOf(rotated))).state, "active");
  await owner.ok(["revoke", "first"]);
  assert.match(await refused("403 KEY_ENDED", rotated, holdingsOf(rotated)), /revoked/);
});
