// Alerts on the phone, from Settings.
import assert from "node:assert/strict";
import { test } from "node:test";

import { BOT_TOKEN, hookStandIn, ntfyServer, telegramStandIn } from "../support/alerts.mjs";
import { newOwner } from "../support/owner.mjs";
import { assertNoSecret, CREDENTIAL, logOf } from "../support/secrets.mjs";
import { newDesktop } from "./support/desktop.mjs";
import { messagesTo } from "./support/messages.mjs";

const owner = await newOwner();
await owner.practiceUp();
await owner.ok(owner.setupArgs("Invoices"));
const [ntfy, telegram, hook] = [await ntfyServer(), await telegramStandIn(), await hookStandIn()];
const app = await (await newDesktop(owner)).openApp();
let phone;

async function begin(service) {
  await app.click("Add alerts…");
  await app.dialog.click(service);
  await app.dialog.click("Continue");
}

test("ntfy's topic is made, shown once and tested", async () => {
  await app.click("Settings");
  await begin("ntfy");
  await app.dialog.click("Advanced");
  await app.dialog.fill("Server", ntfy.url);
  await app.dialog.click("Make a topic");
  await app.dialog.see("Subscribe on your phone");
  phone = await ntfy.subscribe(/aegis-\w+/.exec(await app.dialog.text())[0]);
  await app.dialog.click("Send a test");
  await app.dialog.see("The test is sent");
  await phone.told(/A test/);
  await app.dialog.click("Done");
  await app.part("ntfy").see(`To ${new URL(ntfy.url).host}, with a Stop button.`);
  assert.ok(!(await app.text()).includes(phone.topic));
});

test("Telegram asks for a first message, and names the chat that it found", async () => {
  await begin("Telegram");
  await app.dialog.fill("The bot’s token", BOT_TOKEN);
  await app.dialog.click("Advanced");
  await app.dialog.fill("Server", telegram.url);
  await app.dialog.click("Add");
  await app.dialog.see("Send @my_aegis_bot any message");
  telegram.write(7, "hello");
  await app.dialog.click("Add");
  await app.part("Telegram").see("To @user7");
});

test("Slack, Discord and a webhook are added and tested", async () => {
  for (const service of ["Slack", "Discord", "Webhook"]) {
    await begin(service);
    await app.dialog.fill("The webhook’s URL", `${hook.url}/${CREDENTIAL}`);
    await app.dialog.click("Add");
    await app.part(service).click("Send a test");
    await app.part(service).see("Test sent");
  }
  assert.deepEqual(hook.posts.map(({ body }) => ["blocks", "content", "kind"].find((key) => key in body)), ["blocks", "content", "kind"]);
});

test("the window delivers notices, and shows a channel that refuses them", async () => {
  hook.answer = (response) => response.writeHead(404).end(`no_service ${CREDENTIAL}`);
  await owner.ok(["renew", "Invoices", "--until", "2d"]);
  assert.match((await phone.told(/A permission runs out/)).message, /of Invoices expires/);
  await app.part("Slack").see("1 alert not sent yet", "status 404: no_service …");
});

test("each is removed, and no secret came back but the new topic, once", async () => {
  for (const service of ["Slack", "Discord", "Webhook", "Telegram", "ntfy"]) {
    await app.part(service).click("Remove…");
    await app.dialog.click("Remove");
    await app.see(new RegExp(`^(?![^]*\\n${service}\\n)`));
  }
  assert.deepEqual((await owner.ok(["alerts", "list"])).channels, []);
  const messages = await messagesTo(app.driver);
  assertNoSecret({ BOT_TOKEN, CREDENTIAL }, [["a message", messages], ["the log", logOf(owner).join("\n")]]);
  const withTopic = new Set(messages.split("\n").filter((message) => message.includes(phone.topic)));
  assert.deepEqual([...withTopic].map((message) => JSON.parse(message).subscription.topic), [phone.topic]);
});
