// Changing limits, shared recipients, gas, and the notices that ask for them.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { getAddress } from "viem";

import { OVER_A_LIMIT } from "../support/agent.mjs";
import { strictBundler } from "../support/bundlers.mjs";
import { DAY, newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy, traderPolicy } from "../support/owner.mjs";
import { listen, until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens } = await owner.practiceUp();
const [first, second] = [await owner.hire("first"), await owner.hire("second")];
const [BAKER, FLORIST] = [newAddress(), newAddress()];
const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
const changes = () => /What changes\n((?: {5}.*\n)+)/.exec(owner.transcript.at(-1))[1].trim().split(/\n +/);

test("new limits are set beside the old, with what got looser first", async () => {
  await owner.ok(["labels", "contact", BAKER, "The baker"]);
  const policy = payerPolicy({
    limit: { maxPerTx: "5 USDC", maxDaily: "60 USDC" },
    constraints: { allowedRecipients: [PAYEE, BAKER] },
    duration: { validUntil: (await owner.status("first")).expiresAt },
  });
  await owner.ok(["limits", "first", "--policy", owner.file(policy)]);
  assert.deepEqual(changes(), [
    "LOOSER USDC a day (UTC): 30 USDC -> 60 USDC",
    `LOOSER Paying ${BAKER} (The baker): Not allowed -> Allowed`,
    "USDC at a time: 10 USDC -> 5 USDC",
  ]);
});

test("renewing moves only the expiry, and the handoff keeps working", async () => {
  await owner.ok(["renew", "first", "--until", "2d"]);
  assert.match(changes().join("|"), /^Expires: [^|]+$/);
  assert.equal((await owner.status("first")).expiresSoon, true);
  await owner.ok(["renew", "first"]);
  assert.match(changes().join("|"), /^LOOSER Expires: [^|]+$/);
  assert.equal((await owner.status("first")).expiresSoon, false);
  await first.does(pay("5", BAKER));
});

test("one confirmation gives a list to every agent that follows it", async () => {
  await owner.ok(owner.setupArgs("trader", { policy: traderPolicy() }));
  const sheet = owner.home.write("shops.csv", `\ufeffName,Address\r\nBaker,${BAKER.toLowerCase()}\r\n"Florist, The",${FLORIST}\r\n`);
  const followers = ["first", "second", "trader"].flatMap((name) => ["--agent", name]);
  const { confirmations, transactions } = await owner.ok(["lists", "set", "Shops", "--file", sheet, ...followers, "--signing", "readable"]);
  assert.deepEqual([confirmations, transactions.length], [1, 1]);
  assert.ok(changes().includes(`LOOSER Paying ${FLORIST}: Not allowed -> Allowed`));

  await second.does(pay("1", FLORIST));
  assert.equal(await first.isDenied(pay("1")), OVER_A_LIMIT);
  assert.equal((await owner.ok(["lists", "set", "shops"])).confirmations, 0);
  assert.equal((await owner.refused(["lists", "set", "Shops", "--file", owner.home.write("failed.csv", "\ufeff\r\n")])).code, "file_empty");
  const [{ recipients, agents }] = (await owner.ok(["lists", "list"])).lists;
  assert.deepEqual([recipients[0].label, agents], ["The baker", ["first", "second", "trader"]]);
});

test("a list that was saved but not signed shows as differing from the chain", async () => {
  assert.equal((await owner.raw(["lists", "set", "Shops", PAYEE, "--agent", "first", "--agent", "second"])).status, 1);
  assert.deepEqual((await owner.status("second")).list, { name: "Shops", current: false });
  assert.equal((await owner.status("trader")).list, null);
  await owner.ok(["lists", "set", "Shops"]);
  assert.deepEqual((await owner.status("second")).list, { name: "Shops", current: true });
});

test("lists are exported and restored with the labels", async () => {
  const [file, before] = [owner.home.path("labels.json"), await owner.ok(["lists", "list"])];
  await owner.ok(["labels", "export", "--out", file]);
  await owner.ok(["lists", "remove", "Shops"]);
  assert.equal((await owner.status("first")).list, null);
  await owner.ok(["labels", "restore", file]);
  assert.deepEqual(await owner.ok(["lists", "list"]), before);
});

test("a look-alike is pointed out in the address book and in a list's review", async () => {
  const imitation = getAddress(`${BAKER.slice(0, 6)}${"0".repeat(32)}${BAKER.slice(-4)}`.toLowerCase());
  const { stderr } = await owner.raw(["lists", "set", "Doubtful", imitation, "--agent", "second"]);
  assert.match(stderr, new RegExp(`${imitation} starts and ends like ${BAKER}`));
  assert.match((await owner.ok(["labels", "contact", imitation, "Baker, new"])).warning, /starts and ends like The baker/);
});

test("watch --notices tells of low gas, expiry, a hold and a denial, each once", async () => {
  const posted = [];
  const webhook = createServer(async (request, reply) => reply.end(String(posted.push(await json(request)))));
  const policy = payerPolicy({ limit: { askFrom: "8 USDC" }, duration: { validUntil: "2d" } });
  await owner.ok(["limits", "first", "--policy", owner.file(policy)]);
  await chain.setBalance({ address: (await owner.status("second")).signer, value: 10n ** 9n });
  await owner.gatewayUp();
  const watcher = owner.start(["watch", "--notices", "--every", "1", "--webhook", `http://127.0.0.1:${await listen(webhook)}`]);
  await watcher.printed(/"gas"/);

  for (const amount of ["11", "12"]) await first.sdk("report_denial", { action: first.request(pay(amount)) });
  await first.sdk("explain_action", first.request(pay("9")));
  await until("the notices", () => posted.length >= 4 && posted.some(({ kind }) => kind === "hold"));
  const [ready, ...printed] = (await watcher.stop("SIGINT")).stdout.trim().split("\n").map(JSON.parse);
  assert.deepEqual([ready, printed], [{ watching: 3 }, posted]);
  assert.deepEqual(posted.map(({ agent, kind }) => `${agent} ${kind}`).sort(), ["first denial", "first expiry", "first hold", "second gas"]);
});

test("top-up --all refills only those that are low, each on its own route", async () => {
  const bundler = await rpcProxy(await strictBundler(chain), certificate);
  await owner.ok(owner.setupArgs("bundled", { flags: ["--route", "bundler", "--bundler-url", bundler.url] }));
  const gasOf = async () => (await owner.ok(["status"])).agents.map(({ gas }) => gas);
  const before = await gasOf();
  assert.deepEqual(before.map(({ low }) => low), [false, true, false, true]);
  assert.equal(before[3].operationsLeft, 0);

  assert.equal((await owner.ok(["top-up", "--all"])).confirmations, 2);
  const after = await gasOf();
  assert.ok(after.every(({ low, operationsLeft }) => !low && operationsLeft >= 45));
  assert.deepEqual([after[0].agentKey, after[3].agentKey], [before[0].agentKey, before[3].agentKey]);
  assert.equal((await owner.ok(["top-up", "--all"])).confirmations, 0);
  assert.equal((await owner.refused(["top-up", "second"])).code, "nothing_to_send");
  assert.match((await owner.ok(["doctor", "bundled"])).checks.find(({ code }) => code === "route").message, /and its bundler answer/);
});

test("a top-up renews a gas budget that is running out", async () => {
  const bundler = await rpcProxy(await strictBundler(chain), certificate);
  const policy = payerPolicy({ constraints: { gasBudget: "0.000002 ETH" } });
  const agent = await owner.hire("thrifty", { policy, fund: ["10 USDC", "0.01 ETH"], flags: ["--route", "bundler", "--bundler-url", bundler.url] });
  await agent.does(pay("1"));
  await until("the operation", async () => (await owner.status("thrifty")).gas.budgetLeft.text !== "0.000002 ETH");
  await chain.setNextBlockBaseFeePerGas({ baseFeePerGas: 10n ** 8n });
  await chain.mine({ blocks: 1 });

  await owner.ok(["top-up", "thrifty", "--signing", "readable"]);
  assert.equal((await owner.status("thrifty")).gas.budgetLeft.text, "0.000002 ETH");
  assert.equal((await owner.activity("thrifty", "--kind", "order"))[0].text, "Renewed its gas budget");
});

test("an expired follower doesn't hold up a list's other agents", async () => {
  await chain.increaseTime({ seconds: 3 * DAY });
  await chain.mine({ blocks: 1 });
  await owner.ok(["lists", "set", "Shops", BAKER, "--agent", "first", "--agent", "second"]);
  const [expired, live] = [await owner.status("first"), await owner.status("second")];
  assert.deepEqual([expired.state, expired.list.current, live.list.current], ["expired", false, true]);
});
