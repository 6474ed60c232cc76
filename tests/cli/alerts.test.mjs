// Setting channels up, and what reaches them.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { addChannel, BOT_TOKEN, hookStandIn, ntfyServer, telegramStandIn } from "../support/alerts.mjs";
import { eth, transfer, usdc } from "../support/chain.mjs";
import { newOwner, PAYEE, payerPolicy } from "../support/owner.mjs";
import { until } from "../support/process.mjs";
import { CREDENTIAL } from "../support/secrets.mjs";

const owner = await newOwner();
const { chain, tokens } = await owner.practiceUp();
const [ntfy, telegram] = [await ntfyServer(), await telegramStandIn()];
const hooks = { slack: await hookStandIn(), discord: await hookStandIn(), webhook: await hookStandIn() };
const folder = join(owner.dataDir, "alerts");
const channels = async () => Object.fromEntries((await owner.ok(["alerts", "list"])).channels.map((it) => [it.name, it]));
const refusal = async (args, secret) => (await addChannel(owner, args, secret, 1)).error;
const bot = ["telegram", "--api", telegram.url];
let phone;

test("a secret is refused as an argument, and so is a malformed one", async () => {
  const url = `${hooks.slack.url}/${CREDENTIAL}`;
  for (const [args, secret, code] of [
    [["slack", url], "", "secret_argument"],
    [[...bot, BOT_TOKEN], "", "secret_argument"],
    [["ntfy", CREDENTIAL, "--server", ntfy.url], "", "secret_argument"],
    [["ntfy", "--server", ntfy.url.replace("//", `//me:${CREDENTIAL}@`)], "", "secret_argument"],
    [["ntfy", "-", "--server", ntfy.url], `${CREDENTIAL}/x`, "bad_topic"],
    [bot, CREDENTIAL, "bad_token"],
    [bot, `1:${CREDENTIAL}`, "alert_failed"],
    [["webhook"], CREDENTIAL, "bad_url"],
  ]) {
    const error = await refusal(args, secret);
    assert.equal(error.code, code, error.message);
    assert.doesNotMatch(error.message, /planted/);
  }
  assert.deepEqual(await channels(), {});
  assert.equal((await owner.refused(["alerts", "test"])).code, "unknown_channel");
});

test("Telegram's chat is that of the one person who wrote to the bot", async () => {
  assert.match((await refusal(bot, BOT_TOKEN)).message, /Send @my_aegis_bot any message/);
  for (const chat of [666, 7]) telegram.write(chat, "hello");
  assert.equal((await refusal(bot, BOT_TOKEN)).code, "several_chats");
  telegram.write(7, "hello");
  assert.equal((await addChannel(owner, bot, BOT_TOKEN)).channel.place, "@user7, from @my_aegis_bot");
  assert.equal((await refusal(bot, BOT_TOKEN)).code, "channel_exists");
});

test("each kind gets a test in its own shape", async () => {
  phone = await ntfy.phoneOf(owner);
  assert.match(phone.topic, /^aegis-[0-9a-f]{32}$/);
  for (const [kind, { url }] of Object.entries(hooks)) await addChannel(owner, [kind], `${url}/${CREDENTIAL}`);
  assert.deepEqual((await owner.ok(["alerts", "test"])).sent, ["discord", "ntfy", "slack", "telegram", "webhook"]);

  const title = "A test from Aegis Owner";
  assert.equal((await phone.told(/A test/)).actions, undefined);
  assert.deepEqual([telegram.sent[0].chat_id, telegram.sent[0].text.split("\n")[0]], [7, title]);
  assert.equal(hooks.slack.posts[0].body.blocks[0].text.text, title);
  const [{ path, body }] = hooks.discord.posts;
  assert.deepEqual([path, body.allowed_mentions], [`/${CREDENTIAL}?wait=true`, { parse: [] }]);
  assert.deepEqual([hooks.webhook.posts[0].body.kind, hooks.webhook.posts[0].body.title], ["test", title]);
  assert.doesNotMatch(JSON.stringify(await channels()), new RegExp(`planted|${phone.topic}`));
});

test("a refusal is quoted without the secret that it repeats", async () => {
  hooks.slack.answer = (response) => response.writeHead(404).end(`no_service ${CREDENTIAL}`);
  const { sent, error } = await owner.exits(1, ["alerts", "test"]);
  assert.equal(sent.length, 4);
  assert.match(error.message, /^slack: 127.0.0.1:\d+ answered with status 404: no_service …\.$/);
});

const policy = payerPolicy({ limit: { maxPerTx: "20 USDC", maxDaily: "50 USDC", askFrom: "15 USDC" } });
const pay = (amount) => transfer(tokens.USDC, PAYEE, usdc(amount));
let agent, watch;

async function startWatch() {
  const started = owner.start(["watch", "--every", "1"]);
  await started.printed(/watching/);
  return started;
}

/** Files a hold, and waits until it is on the phone: so all that was queued before it is there too. */
async function asks(amount) {
  await owner.ok(["holds", "add", agent.requestFile(pay(amount))]);
  return until(`the hold of ${amount}`, () => phone.messages.find(({ message }) => message.includes(`spend ${amount} USDC`)));
}

test("notices reach every channel that answers, though one is silent and one refuses", async () => {
  await chain.jumpToHour(6);
  agent = await owner.hire("a", { policy, fund: ["16 USDC"] });
  await owner.ok(owner.setupArgs("b"));
  await agent.does(pay("10"));
  await owner.activity();
  for (const name of ["a", "b"]) await owner.ok(["renew", name, "--until", "2d"]);
  await owner.ok(["labels", "contact", PAYEE, "<!here> /x *y* pay.example"]);
  await chain.setBalance({ address: await owner.guardian(), value: 1n });
  hooks.webhook.answer = () => {};

  watch = await startWatch();
  assert.equal((await phone.told(/Low on money/)).message, "a has 6 USDC left, and spends 10 USDC on a usual day.");
  assert.match((await phone.told(/Low on gas/)).message, /The guardian on .* should have/);
  assert.match((await phone.told(/^A permission runs out \(2\)$/)).message, /of a expires.*\n.*of b expires/);
  assert.equal(phone.messages.filter(({ actions }) => actions).length, 0);
  assert.match((await channels()).slack.problem, /status 404/);
});

test("a label stays text everywhere", async () => {
  await owner.ok(["fund", "a", "12 USDC", "--signing", "direct"]);
  assert.match((await asks("16")).message, /with <!here> \/x \*y\* pay\[\.\]example\.$/);
  const { text, parse_mode } = await until("Telegram", () => telegram.sent.find(({ text }) => text.includes("16 USDC")));
  assert.deepEqual([text.split("with ")[1], parse_mode], ["<!here> [/]x *y* pay[.]example.", undefined]);
  const { body } = await until("Discord", () => hooks.discord.posts.find(({ body }) => body.content.includes("16 USDC")));
  assert.equal(body.content.split("with ")[1], String.raw`\<!here\> /x \*y\* pay\[.\]example.`);
});

test("what waits survives a crash, and what was sent isn't sent again by two watchers", async () => {
  assert.equal((await watch.stop("SIGKILL")).stdout.trim().split("\n").length, 1, "it printed no notice");
  assert.equal((await channels()).webhook.waiting, 5);
  hooks.webhook.answer = hooks.slack.answer = undefined;
  const before = phone.messages.length;

  const watchers = await Promise.all([startWatch(), startWatch()]);
  await until("the queues are empty", async () => Object.values(await channels()).every(({ waiting }) => waiting === 0));
  assert.deepEqual(hooks.webhook.posts.slice(2).map(({ body }) => body.kind).sort(), ["expiry", "gas", "hold", "money"]);
  assert.match(JSON.stringify(hooks.slack.posts), /with &lt;!here&gt;/);
  assert.equal((await channels()).slack.problem, null);
  await asks("17");
  await watchers[0].stop();
  await asks("17.5");
  assert.equal(phone.messages.length, before + 2);
  await watchers[1].stop();
});

test("low money is news again only after a real top-up", async () => {
  await chain.setBalance({ address: await owner.guardian(), value: eth("1") });
  await owner.ok(["fund", "a", "4 USDC"]);
  // The same look at the chain finds this and the top-up.
  await owner.ok(["renew", "b", "--until", "1d"]);
  const recovered = await startWatch();
  await phone.told(/^A permission runs out$/);
  await asks("18");
  await recovered.stop();
  await agent.does(pay("10"));
  await owner.activity();
  watch = await startWatch();
  assert.equal((await phone.told(/Low on money/, 2)).message, "a has 12 USDC left, and spends 20 USDC on a usual day.");
});

test("a damaged channel is listed as such, and holds up no other", async () => {
  writeFileSync(join(folder, "channel-slack.json"), `{"id": "${CREDENTIAL}`);
  assert.equal((await channels()).slack.problem, "The file alerts/channel-slack.json is damaged.");
  await owner.ok(["fund", "a", "10 USDC"]);
  await asks("19");
});

test("removing a channel removes its secret", async () => {
  for (const name of Object.keys(await channels())) await owner.ok(["alerts", "remove", name]);
  assert.equal((await owner.refused(["alerts", "remove", "../networks"])).code, "unknown_channel");
  assert.equal((await watch.stop()).status, 0);
  assert.deepEqual(readdirSync(folder).filter((name) => name.startsWith("channel")), []);
});
