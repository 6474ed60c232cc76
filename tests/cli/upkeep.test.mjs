// Changing limits, shared recipients, gas, and the notices that ask for them.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { strictBundler } from "../support/bundlers.mjs";
import { newAddress, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { listen, until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";

const certificate = await newCertificate();
const owner = await newOwner(certificate.env);
const { chain, tokens } = await owner.practiceUp();
const first = await owner.hire("first");
await owner.ok(owner.setupArgs("second"));
const BAKER = newAddress();
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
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

test("`renew` needs no date", async () => {
  await owner.ok(["renew", "first", "--until", "2d"]);
  await owner.ok(["renew", "first"]);
  assert.equal((await owner.status("first")).expiresSoon, false);
});

test("`lists set` takes a file or addresses, keeps what it isn't given, and shows its warnings", async () => {
  const sheet = owner.home.write("shops.csv", `Baker,${BAKER}\nShop,${PAYEE}\n`);
  assert.equal((await owner.ok(["lists", "set", "Shops", "--file", sheet, "--agent", "first", "--agent", "second"])).confirmations, 1);
  assert.equal((await owner.ok(["lists", "set", "shops"])).confirmations, 0);
  const [{ recipients, agents }] = (await owner.ok(["lists", "list"])).lists;
  assert.deepEqual([recipients.length, agents], [2, ["first", "second"]]);

  const imitation = `${BAKER.slice(0, 6)}${"0".repeat(32)}${BAKER.slice(-4)}`.toLowerCase();
  const { status, stderr } = await owner.raw(["lists", "set", "Shops", imitation]);
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`starts and ends like ${BAKER}`));
  assert.deepEqual((await owner.status("second")).list, { name: "Shops", current: false });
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
  assert.deepEqual([ready, printed], [{ watching: 2 }, posted]);
  assert.deepEqual(posted.map(({ agent, kind }) => `${agent} ${kind}`).sort(), ["first denial", "first expiry", "first hold", "second gas"]);
});

test("top-up --all refills only those that are low, each on its own route", async () => {
  const bundler = await rpcProxy(await strictBundler(chain), certificate);
  await owner.ok(owner.setupArgs("bundled", { flags: ["--route", "bundler", "--bundler-url", bundler.url] }));
  const gasOf = async () => (await owner.ok(["status"])).agents.map(({ gas }) => gas);
  const before = await gasOf();
  assert.deepEqual(before.map(({ low }) => low), [false, true, true]);
  assert.equal(before[2].operationsLeft, 0);

  assert.equal((await owner.ok(["top-up", "--all"])).confirmations, 2);
  const after = await gasOf();
  assert.ok(after.every(({ low, operationsLeft }) => !low && operationsLeft >= 45));
  assert.deepEqual([after[0].agentKey, after[2].agentKey], [before[0].agentKey, before[2].agentKey]);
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
