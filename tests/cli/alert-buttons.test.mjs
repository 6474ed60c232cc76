// The Stop button in a tripwire's alert.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { addChannel, BOT_TOKEN, ntfyServer, telegramStandIn } from "../support/alerts.mjs";
import { bareChain, DAY, newAddress, sendEth } from "../support/chain.mjs";
import { guardedFleet, statusOf } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { rpcProxy } from "../support/proxy.mjs";
import { assertNoSecret, contentsUnder, logOf } from "../support/secrets.mjs";

const CHAT = 7;
const [ntfy, telegram] = [await ntfyServer(), await telegramStandIn()];
let chains = 0;

/** Two agents on a chain of their own, a `watch` with no keychain or passphrase, and one tripwire gone off. */
async function tripped(setUp) {
  const [owner, chain] = [await newOwner({ AEGIS_OWNER_PASSPHRASE: undefined }), await bareChain(31100 + ++chains)];
  const rpc = await rpcProxy(chain.rpcUrl);
  const { accounts, guardian } = await guardedFleet(owner, chain, { network: "far", count: 2, rpcUrl: rpc.url });
  await owner.ok(["tripwires", "agent-1", "--stray", "notify"]);
  const phone = await setUp(owner);
  async function startWatch() {
    const watch = owner.start(["watch", "--every", "1", "--wait", "20"]);
    await watch.printed(/watching/);
    return watch;
  }
  const strays = async () => chain.sendAsStranger(sendEth(newAddress(), 1n), (await statusOf(chain, accounts[0])).signer);
  const frozen = () => Promise.all(accounts.map(async (account) => (await statusOf(chain, account)).frozen));
  const watch = await startWatch();
  await strays();
  return { owner, chain, rpc, guardian, phone, watch, startWatch, strays, frozen };
}

test("ntfy's button stops every agent once, and nothing else on its topic does anything", async () => {
  const { owner, phone, watch, startWatch, strays, frozen } = await tripped(ntfy.phoneOf);
  const alert = await phone.told(/A tripwire went off/);
  const [{ label, body: code }] = alert.actions;
  assert.deepEqual([label, alert.priority], ["Stop all agents", 5]);
  assertNoSecret({ code }, [...contentsUnder(join(owner.dataDir, "alerts")), ["the log", logOf(owner).join("\n")]]);

  for (const junk of ["stop", "0".repeat(32), `${code}0`, '{"message": 1}', "é".repeat(2000)]) await phone.press(alert, junk);
  await strays();
  await phone.told(/A tripwire went off/, 2);
  assert.deepEqual(await frozen(), [false, false]);

  await phone.press(alert);
  assert.match((await phone.told(/Every agent is stopped/)).message, /^Stopped: 2 of 2\./);
  assert.deepEqual(await frozen(), [true, true]);

  // At a start the server replays the press, too.
  await phone.press(alert);
  await watch.stop();
  const restarted = await startWatch();
  await strays();
  await phone.told(/A tripwire went off/, 3);
  assert.equal(phone.titled(/stopped|running/).length, 1);
  await restarted.stop();
});

test("a press is carried out though the app was closed, and then crashed in the middle", async () => {
  const { rpc, phone, watch, startWatch, frozen } = await tripped(async (owner) => {
    telegram.write(CHAT, "hello");
    await addChannel(owner, ["telegram", "--api", telegram.url], BOT_TOKEN);
    return ntfy.phoneOf(owner);
  });
  const alert = await phone.told(/A tripwire went off/);
  await watch.stop();
  await phone.press(alert);

  let isSending = false;
  rpc.on.eth_sendRawTransaction = () => new Promise(() => (isSending = true));
  const doomed = await startWatch();
  await doomed.until("the stop is being sent", () => isSending);
  await doomed.stop("SIGKILL");
  assert.deepEqual(await frozen(), [false, false]);

  rpc.on = {};
  const last = await startWatch();
  await phone.told(/Every agent is stopped/);
  assert.deepEqual(await frozen(), [true, true]);
  await until("Telegram hears of it too", () => telegram.sent.some(({ text }) => text.startsWith("Every agent is stopped")));
  await last.stop();
});

test("Telegram's button works only in the owner's chat and in time, and a stop that fails says so", async () => {
  const bot = await telegramStandIn();
  const { chain, guardian, watch, startWatch, strays, frozen } = await tripped((owner) => {
    bot.write(CHAT, "hello");
    return addChannel(owner, ["telegram", "--api", bot.url], BOT_TOKEN);
  });
  const told = (start, nth = 1) => until(start, () => bot.sent.filter(({ text }) => text.startsWith(start))[nth - 1]);
  const alert = await told("A tripwire went off");
  bot.press(666, alert);
  bot.press(CHAT, alert, Math.floor(Date.now() / 1000) + DAY + 60);
  for (const junk of ["/start", `/start ${"0".repeat(32)}`, undefined]) bot.write(CHAT, junk);
  await bot.allRead();
  await strays();
  const second = await told("A tripwire went off", 2);
  assert.deepEqual(await frozen(), [false, false]);

  const gas = await chain.getBalance({ address: guardian });
  await chain.setBalance({ address: guardian, value: 0n });
  bot.press(CHAT, alert);
  assert.match((await told("Some agents may still be running")).text, /Stopped: 0 of 2\..*too little gas.*agent-1, agent-2/);

  await watch.stop();
  await chain.setBalance({ address: guardian, value: gas });
  bot.press(CHAT, second);
  const restarted = await startWatch();
  await told("Every agent is stopped");
  assert.deepEqual(await frozen(), [true, true]);
  await restarted.stop();
});
