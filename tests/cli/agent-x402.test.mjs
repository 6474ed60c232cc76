// Buying from the reference x402 seller and facilitator. They go by the wall clock, so the chain's is left alone.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import { filesUnder } from "../support/home.mjs";
import { newOwner, PAYEE, payerPolicy, VERSION_1 } from "../support/owner.mjs";
import { newSeller, PRICE } from "../support/seller.mjs";
import { hireTool } from "../support/tool.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const seller = await newSeller(chain, tokens.USDC);
await owner.gatewayUp();
const buying = (limit) => ({ policy: payerPolicy({ limit, constraints: { allowedRecipients: [seller.payTo] } }) });
const tool = await hireTool(owner, "buyer", buying());
const fetching = (path, ...flags) => ["--allow-private", "fetch", seller.url + path, ...flags];

/** How many times the seller is paid during `work`. */
async function sales(work) {
  const before = await seller.earned();
  await work();
  return ((await seller.earned()) - before) / PRICE;
}

test("versions 1 and 2 are paid once for each key, and a repeat gives the same answer", async () => {
  for (const [path, body] of [["/report", /sunny/], ["/old", /old news/]]) {
    const sold = await sales(async () => {
      const { response, transaction } = await tool.ok(...fetching(path, "--key", path));
      assert.match(response.body, body);
      assert.equal((await chain.receiptOf(transaction)).status, "success");
      const again = await tool.ok(...fetching(path, "--key", path));
      assert.deepEqual([again.repeated, again.response], [true, response]);
    });
    assert.equal(sold, 1n);
  }
  assert.equal((await tool.refused(...fetching("/old", "--key", "/report"))).code, "key_reused");
  assert.equal(JSON.parse((await tool.ok(...fetching("/report", "--body", '{"city":"Łódź"}'))).response.body).asked, '{"city":"Łódź"}');
  assert.match((await owner.activity("buyer", "--kind", "action"))[0].memo, /^A purchase from 127\.0\.0\.1:\d+$/);
});

test("two processes with one key buy once", async () => {
  assert.equal(await sales(() => Promise.all([1, 2].map(() => tool.ok(...fetching("/report", "--key", "race"))))), 1n);
});

test("a seller that fails keeps one cheque, and gets the same one again", async () => {
  const seen = [];
  seller.serve = (request, response) => seen.push(request.get("payment-signature")) && response.sendStatus(seen.length < 3 ? 500 : 200);
  const sold = await sales(async () => {
    for (const status of [3, 3, 0]) await tool.exits(status, ...fetching("/report", "--key", "flaky"));
  });
  seller.serve = undefined;
  assert.deepEqual([sold, seen.length, new Set(seen).size], [1n, 3, 1]);
});

test("a purchase with no key that is killed as the seller has its cheque is paid once", async () => {
  const seen = [];
  seller.serve = (request, response) => seen.push(request.get("payment-signature")) > 1 && response.sendStatus(200);
  const sold = await sales(async () => {
    const doomed = tool.start(...fetching("/report"));
    await doomed.until("the seller has the cheque", () => seen.length > 0);
    await doomed.stop("SIGKILL");
    await tool.ok(...fetching("/report"));
  });
  seller.serve = undefined;
  assert.deepEqual([sold, new Set(seen).size], [1n, 1]);
});

test("a purchase whose cheque waits for a block is pending, and a key serves one kind of action", async () => {
  const fresh = await hireTool(owner, "waiting", buying());
  await fresh.ok("pay", seller.payTo, "1 USDC", "--key", "invoice");
  await chain.setAutomine(false);
  try {
    assert.equal((await fresh.exits(3, "--wait", "4", ...fetching("/report", "--key", "slow"))).status, "pending");
  } finally {
    await chain.setAutomine(true);
    await chain.mine({ blocks: 1 });
  }
  assert.equal(await sales(() => fresh.ok(...fetching("/report", "--key", "slow"))), 1n);
  assert.equal((await fresh.refused(...fetching("/report", "--key", "invoice"))).code, "key_reused");
  assert.equal((await fresh.refused("pay", seller.payTo, "1 USDC", "--key", "slow")).code, "key_reused");
  assert.equal(await chain.nonceOf(fresh.agent.signer), 2);
});

test("a seller that goes down while it has a cheque leaves the purchase pending", async () => {
  let isDown = false;
  seller.app.get("/shaky", (_, response) => (isDown ? response.sendStatus(503) : response.redirect("/report")));
  seller.serve = (_, response) => response.sendStatus(500);
  await tool.exits(3, ...fetching("/shaky", "--key", "shaky"));
  [isDown, seller.serve] = [true, undefined];
  const { status, message, response } = await tool.exits(3, ...fetching("/shaky", "--key", "shaky"));
  assert.deepEqual([status, response.status], ["pending", 503]);
  assert.match(message, /has a cheque for 0\.01 USDC/);
});

test("a purchase that died before it noted its cheque gets that cheque, and is billed once", async () => {
  const fresh = await hireTool(owner, "forgetful", buying());
  seller.serve = (_, response) => response.sendStatus(500);
  await fresh.exits(3, ...fetching("/report", "--key", "once"));
  seller.serve = undefined;
  rmSync(filesUnder(fresh.dataDir).find((path) => path.includes("/purchases/")));
  assert.equal(await sales(() => fresh.ok(...fetching("/report", "--key", "once"))), 1n);
  assert.equal(await chain.nonceOf(fresh.agent.signer), 1);
});

test("one transaction serves several purchases, until a freeze ends its cheques", async () => {
  const sent = await chain.nonceOf(tool.agent.signer);
  const sold = await sales(async () => {
    for (const flags of [["--purchases", "5"], [], []]) await tool.ok(...fetching("/report", ...flags));
  });
  assert.deepEqual([sold, await chain.nonceOf(tool.agent.signer)], [3n, sent + 1]);

  await owner.ok(["freeze", "buyer"]);
  assert.equal((await tool.exits(1, ...fetching("/report"))).rule, "frozen");
  await owner.ok(["unfreeze", "buyer"]);
  await tool.ok(...fetching("/report"));
  assert.equal(await chain.nonceOf(tool.agent.signer), sent + 2);
});

test("a price is held to its ceiling, to the caps, and to the owner's approval", async () => {
  const careful = await hireTool(owner, "careful", buying({ maxPerTx: "0.02 USDC", maxDaily: "0.02 USDC", askFrom: "0.02 USDC" }));
  const sold = await sales(async () => {
    assert.equal((await careful.refused(...fetching("/report", "--max-price", "0.009999 USDC"))).code, "price_too_high");
    const { hold } = await careful.exits(3, ...fetching("/report", "--purchases", "2"));
    await owner.ok(["holds", "approve", hold.id]);
    for (const flags of [["--purchases", "2"], ["--max-price", "0.01 USDC"]]) await careful.ok(...fetching("/report", ...flags));
    assert.equal((await careful.exits(1, ...fetching("/report"))).rule, "daily_cap");
  });
  assert.equal(sold, 2n);
});

test("a new seller becomes a request to the owner, and the same call then buys", async () => {
  const newcomer = await hireTool(owner, "newcomer");
  const purchase = fetching("/report", "--memo", "For the trip", "--key", "trip");
  const { status, rule, hold } = await newcomer.exits(3, ...purchase);
  assert.deepEqual([status, rule], ["held", "recipient_not_allowed"]);
  assert.equal((await newcomer.exits(3, ...fetching("/report", "--purchases", "3"))).hold.id, hold.id);
  const { holds, payeeRequests } = await owner.ok(["holds", "list"]);
  assert.deepEqual([holds, payeeRequests.map(({ id, to, memo }) => [id, to, memo])], [[], [[hold.id, seller.payTo, "For the trip"]]]);

  await owner.ok(["holds", "approve", hold.id]);
  assert.deepEqual((await owner.ok(["holds", "list"])).payeeRequests, []);
  assert.equal(await sales(() => newcomer.ok(...purchase)), 1n);
  assert.deepEqual((await newcomer.ok("limits")).payees.map(({ address }) => address), [PAYEE, seller.payTo]);
});

test("a fetch keeps to its bounds", async () => {
  const visits = [];
  seller.app.get("/free", (request, response) => visits.push(request.get("payment-signature")) && response.send("free"));
  seller.app.get("/moved", (_, response) => response.redirect("/report"));
  seller.app.get("/loop", (_, response) => response.redirect("/loop"));
  seller.app.get("/large", (_, response) => response.send("é".repeat(1 << 20)));

  for (const url of [seller.url, seller.url.replace("127.0.0.1", "localhost")]) {
    assert.equal((await tool.refused("fetch", `${url}/free`)).code, "private_address");
  }
  assert.deepEqual(visits, []);
  assert.equal((await tool.refused("fetch", "ftp://127.0.0.1/")).code, "bad_url");
  assert.match((await tool.refused(...fetching("/loop"))).message, /redirects more than 5 times/);
  const { response } = await tool.ok(...fetching("/large"));
  assert.deepEqual([response.isCut, response.body.length], [true, 1 << 19]);
  assert.equal(await sales(() => tool.ok(...fetching("/moved"))), 1n);

  seller.serve = (_, answer) => answer.redirect("/free");
  assert.match((await tool.exits(3, ...fetching("/report"))).message, /redirect, which no payment follows/);
  seller.serve = undefined;
  assert.deepEqual(visits, []);
});

test("an account of version 1 is told to move", async () => {
  owner.makeAgentsOn(VERSION_1);
  assert.equal((await (await hireTool(owner, "old", buying())).refused(...fetching("/report"))).code, "needs_upgrade");
});
