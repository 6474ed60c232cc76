import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { bareChain, newAddress, transfer, usdc } from "../support/chain.mjs";
import { createAccounts, deployContracts } from "../support/fleet.mjs";
import { newOwner, PAYEE } from "../support/owner.mjs";
import { run } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";

const FORMULA = '=HYPERLINK("x");+1, 代理';
const owner = await newOwner();
const { chain, tokens, rpcUrl } = await owner.practiceUp();
const proxy = await rpcProxy(rpcUrl);
await owner.ok(["network", "set", "practice", "--rpc-url", proxy.url, "--agent-rpc-url", rpcUrl]);
const { agent } = await owner.ok(owner.setupArgs("payer"));
const pay = (amount) => chain.sendAsAgent(agent, transfer(tokens.USDC, PAYEE, usdc(amount)));
const texts = async (...flags) => (await owner.activity(...flags)).map(({ text }) => text);
const dateOf = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);
const spent = async () => (await owner.ok(["spending", "payer", "--days", "2"])).spending[0].days.map(({ spent }) => spent.text);
await chain.jumpToHour(6);
await pay("3");
const secondDay = await chain.jumpToHour(6);
await pay("4.5");
await owner.ok(["labels", "contact", PAYEE, FORMULA]);

test("each flag narrows the rows", async () => {
  assert.deepEqual(await texts("--party", FORMULA, "--since", dateOf(secondDay)), ["Paid 4.5 USDC to"]);
  assert.deepEqual(await texts("payer", "--kind", "action", "--until", dateOf(secondDay - 86400)), ["Paid 3 USDC to"]);
  const { next } = await owner.ok(["activity", "--offline", "--limit", "1"]);
  assert.deepEqual(await texts("--offline", "--limit", "1", "--before", next), ["Paid 3 USDC to"]);
  assert.equal((await owner.refused(["activity", "nobody"])).code, "unknown_agent");
});

test("an export has every row, and no cell that a spreadsheet would run", async () => {
  const [csv, json, rows] = [owner.home.path("all.csv"), owner.home.path("all.json"), await owner.activity()];
  assert.equal((await owner.ok(["activity", "--csv", csv])).rows, rows.length);
  await owner.ok(["activity", "--json-file", json]);
  assert.deepEqual(JSON.parse(readFileSync(json, "utf8")), rows);

  const reader = "import csv,json,sys; print(json.dumps(list(csv.DictReader(open(sys.argv[1], encoding='utf-8-sig', newline='')))))";
  const table = JSON.parse((await run("python3", ["-c", reader, csv])).stdout);
  assert.deepEqual(table.map(({ time }) => time), rows.map(({ time }) => time));
  assert.deepEqual([table[0].amount, table[0].symbol, table[0].party_label], ["4.5", "USDC", `'=HYPERLINK("x");'+1, 代理`]);
  assert.match((await owner.refused(["activity", "--csv", csv])).message, /exists/);
});

test("only new blocks are read, within an RPC's cap on ranges", async () => {
  const start = Number(await chain.getBlockNumber());
  await chain.mine({ blocks: 60 });
  await pay("0.25");
  await chain.mine({ blocks: 60 });
  const firsts = [];
  proxy.on.eth_getLogs = ({ params: [{ fromBlock, toBlock }] }, forward) => {
    firsts.push(Number(fromBlock));
    return toBlock - fromBlock >= 20 ? { error: { code: -32602, message: "range too wide" } } : forward();
  };
  assert.deepEqual((await texts("payer", "--kind", "action")).slice(0, 2), ["Paid 0.25 USDC to", "Paid 4.5 USDC to"]);
  assert.ok(Math.min(...firsts) >= start - 12, String(firsts));
  assert.deepEqual(await spent(), ["3 USDC", "4.75 USDC"]);
  proxy.on = {};
});

test("with no network, what was last known is shown as such", async () => {
  const [rows, { readAt, assets }] = [await owner.activity(), await owner.status("payer")];
  proxy.on.any = () => ({ status: 500 });
  const stored = await owner.exits(1, ["activity"]);
  assert.deepEqual(stored.rows, rows);
  assert.match(stored.error.message, /may lack the latest/);
  await owner.refused(["activity", "--csv", owner.home.path("partial.csv")]);
  assert.equal(existsSync(owner.home.path("partial.csv")), false);

  const offline = await owner.status("payer");
  assert.deepEqual([offline.state, offline.assets, offline.lastKnown.state, offline.lastKnown.assets], ["unknown", [], "active", assets]);
  assert.ok(Math.abs(Date.parse(offline.readAt) - Date.parse(readAt)) < 60_000);
  proxy.on = {};
});

test("a recovered agent's history is read from its creation, with the network's explorer", async () => {
  const [baseSepolia, holder] = [await bareChain(84532), newAddress()];
  const hub = await deployContracts(baseSepolia);
  await createAccounts(baseSepolia, { hub, owner: holder, guardian: newAddress(), count: 1 });
  await baseSepolia.mine({ blocks: 30 });
  await owner.ok(["network", "set", "base-sepolia", "--rpc-url", baseSepolia.rpcUrl]);
  await owner.ok(["recover", "--network", "base-sepolia", "--owner", holder]);
  const [{ what, link, transaction }] = await owner.activity("agent-1");
  assert.deepEqual([what, link], ["create", `https://sepolia.basescan.org/tx/${transaction}`]);
});
