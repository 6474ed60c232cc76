// What happens while nothing watches is caught up on, once.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { bareChain, HOUR, newAddress, transfer, usdc } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { roughProxy } from "../support/rough.mjs";
import { pays, startWatch, strays } from "../support/watch.mjs";

const brief = (watch) => watch.alerts().map(({ agent, tripwire }) => `${agent} ${tripwire}`).sort();

test("with the released agent tools", async (t) => {
  const owner = await newOwner();
  const { tokens } = await owner.practiceUp();
  await owner.gatewayUp();
  const limit = { maxPerTx: "300 USDC", maxDaily: "300 USDC" };
  const payer = await owner.hire("payer", { policy: payerPolicy({ limit }) });
  const open = await owner.hire("open", { policy: payerPolicy({ constraints: { allowedRecipients: "anyone" } }) });
  await owner.ok(["fund", "payer", "300 USDC"]);
  const pay = (amount, to = PAYEE) => transfer(tokens.USDC, to, usdc(amount));
  const stranger = newAddress();

  await t.test("a new agent has every tripwire on notify, and a choice leaves the others", async () => {
    const notify = { burst: "notify", stray: "notify", newPayee: "notify", denials: "notify" };
    assert.deepEqual(await owner.ok(["tripwires", "payer", "--burst", "freeze"]), { ...notify, burst: "freeze" });
  });

  await t.test("299 of 300 USDC that leave while the watch is closed freeze the agent when it opens", async () => {
    await (await startWatch(owner)).stop();
    await payer.does(pay("299"));
    const watch = await startWatch(owner);
    assert.match((await watch.alerted({ frozen: true })).message, /payer spent 299 USDC of its 300 USDC a day/);
    assert.equal((await owner.status("payer")).state, "frozen");
    await watch.stop("SIGKILL");
  });

  await t.test("after an unfreezing, two watches tell of a new payee and of denials once, and of nothing old", async () => {
    await owner.ok(["unfreeze", "payer"]);
    const [first, second] = [await startWatch(owner), await startWatch(owner)];
    await payer.does(pay("0.5"));
    await open.does(pay("1", stranger));
    assert.match((await first.alerted({ tripwire: "newPayee" })).message, new RegExp(`paid 1 USDC to ${stranger}`));
    await open.does(pay("2", stranger));
    await owner.activity();
    assert.deepEqual([brief(first), brief(second)], [["open newPayee"], []]);

    await first.stop();
    for (const amount of ["11", "12", "13", "14", "15"]) await open.sdk("report_denial", { action: open.request(pay(amount)) });
    await second.alerted({ tripwire: "denials" });
    await second.stop();
    assert.deepEqual(brief(second), ["open denials"]);
    assert.equal((await owner.status("payer")).state, "active");
  });

  await t.test("the report says what the agent did in the last day, and what was unusual", async () => {
    const path = owner.home.path("report.txt");
    const { lastDay } = await owner.ok(["report", "open", "--out", path]);
    assert.deepEqual([lastDay.spent[0].text, lastDay.actions, lastDay.denials, lastDay.gaps], ["3 USDC", 2, 5, []]);
    assert.deepEqual(lastDay.payees.map(({ party, payments, isNew }) => [party.address, payments, isNew]), [[stranger, 2, true]]);
    assert.match(readFileSync(path, "utf8"), /spent 3 USDC.*Unusual: Was denied 5 times.*Unusual: Paid 1 USDC/s);
  });
});

test("after hours", async (t) => {
  const [owner, chain] = [await newOwner(), await bareChain(31001)];
  const proxy = await rpcProxy(chain.rpcUrl);
  const rpc = await roughProxy(proxy.url);
  await chain.jumpToHour(1);
  const { accounts } = await guardedFleet(owner, chain, { network: "far", count: 4, rpcUrl: rpc.url });
  const [quick, slow, strayer, unread] = accounts;
  await (await startWatch(owner)).stop();
  async function hourPasses() {
    await chain.increaseTime({ seconds: HOUR });
    await chain.mine({ blocks: 20 });
  }

  await t.test("the history tells a burst from steady spending, and a stray transaction from payments, with the state pruned", async () => {
    for (const account of [quick, quick, slow, strayer]) await pays(chain, account, "0.4");
    await strays(chain, strayer);
    await hourPasses();
    await pays(chain, slow, "0.4");
    await hourPasses();
    const oldest = (await chain.getBlock()).number - 8n;
    proxy.on.eth_getTransactionCount = ({ params: [, block] }, forward) =>
      block.startsWith("0x") && BigInt(block) < oldest ? { error: { code: -32000, message: "missing trie node" } } : forward();
    const watch = await startWatch(owner);
    assert.match((await watch.alerted({ tripwire: "burst" })).message, /spent 0.8 ETH .* within 10 minutes, up to/);
    await watch.alerted({ tripwire: "stray" });
    await watch.stop();
    assert.deepEqual(brief(watch), ["agent-1 burst", "agent-3 stray"]);
  });

  await t.test("with no logs to say when, three quarters of a cap count as a burst", async () => {
    proxy.on = {};
    rpc.switches.noLogs = true;
    await pays(chain, unread, "0.4");
    await hourPasses();
    await pays(chain, unread, "0.4");
    const watch = await startWatch(owner);
    assert.match((await watch.alerted({ agent: "agent-4" })).message, /spent 0.8 ETH .* history can't be read/);
    await watch.stop();
  });
});
