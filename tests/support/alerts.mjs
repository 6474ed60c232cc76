// Where alerts go: a real ntfy server if one is installed, and stand-ins for the services that can't be hosted.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";

import { newHome } from "./home.mjs";
import { tools } from "./paths.mjs";
import { freePort, listen, run, start, until } from "./process.mjs";

export const BOT_TOKEN = "4242:plantedBotToken0123456789abcdefghij";

const now = () => Math.floor(Date.now() / 1000);
const serve = async (handler) => `http://127.0.0.1:${await listen(createServer(handler))}`;

/** Runs `alerts add` with a secret on standard input, and returns its JSON. */
export async function addChannel(owner, args, secret = "", expectedStatus = 0) {
  const command = ["--data-dir", owner.dataDir, "--json", "--yes", "alerts", "add", ...args];
  const { status, stdout, stderr } = await run(owner.program, command, { env: owner.home.env, input: secret && `${secret}\n` });
  owner.transcript.push(stdout, stderr);
  assert.equal(status, expectedStatus, stdout + stderr);
  return JSON.parse(stdout);
}

/** With its default limits, and none of this computer's settings. */
async function realNtfy(program) {
  const [home, host] = [await newHome(), `127.0.0.1:${await freePort()}`];
  const args = ["serve", "--config", home.write("server.yml", "{}"), "--listen-http", host];
  const server = start(program, args, { env: { HOME: home.dir } });
  await server.until("ntfy answers", () => fetch(`http://${host}/v1/health`).catch(() => false));
  return `http://${host}`;
}

function standInNtfy() {
  const [kept, readers] = [[], []];
  const pass = (message, { topic, response }) => topic === message.topic && response.write(`${JSON.stringify(message)}\n`);
  return serve(async (request, response) => {
    const [, topic] = request.url.split(/[/?]/);
    if (request.method === "GET") {
      response.write(`${JSON.stringify({ event: "open", time: now(), topic })}\n`);
      for (const message of kept) pass(message, { topic, response });
      return readers.push({ topic, response });
    }
    const { actions, ...fields } = topic ? { topic, message: await text(request) } : await json(request);
    const message = { event: "message", time: now(), ...fields, ...(actions?.length ? { actions } : {}) };
    kept.push(message);
    for (const reader of readers) pass(message, reader);
    response.end(JSON.stringify(message));
  });
}

export async function ntfyServer() {
  const program = join(tools, "ntfy/bin/ntfy");
  const real = existsSync(program) && !process.env.AEGIS_TEST_NTFY_STAND_IN;
  if (!real) console.log("ntfy: a stand-in serves, not the real server. docs/alerts.md says how to install that.");
  const url = real ? await realNtfy(program) : await standInNtfy();

  const ntfy = {
    url,
    real,

    /** Subscribes as a phone does. `messages` grows as they arrive, and `told` waits for the nth with a title. */
    async subscribe(topic) {
      const messages = [];
      const lines = createInterface(Readable.fromWeb((await fetch(`${url}/${topic}/json?since=all`)).body));
      // The stream breaks when the server is stopped.
      lines.on("error", () => {});
      lines.on("line", (line) => messages.push(...[JSON.parse(line)].filter(({ event }) => event === "message")));
      const titled = (pattern) => messages.filter(({ title }) => pattern.test(title));
      const told = (pattern, nth = 1) => until(`alert ${nth} titled ${pattern}`, () => titled(pattern)[nth - 1]);
      return { topic, messages, titled, told, press: ntfy.press };
    },

    /** Adds this server to an owner's channels, and subscribes to the topic that the app makes. */
    async phoneOf(owner) {
      const { subscription } = await addChannel(owner, ["ntfy", "--server", url]);
      return ntfy.subscribe(subscription.topic);
    },

    /** Sends the request that a phone sends when a message's button is pressed. */
    async press({ actions: [button] }, body = button.body) {
      assert.equal(new URL(button.url).origin, url);
      assert.equal((await fetch(button.url, { method: button.method, headers: button.headers, body })).status, 200);
    },
  };
  return ntfy;
}

/** Stands in for Telegram's Bot API. As there, an update is kept until a request's offset passes it. */
export async function telegramStandIn() {
  let [updates, lastId] = [[], 0];
  const [sent, polls] = [[], new Set()];
  const methods = {
    getMe: () => ({ is_bot: true, username: "my_aegis_bot" }),
    sendMessage: (body) => ({ message_id: sent.push(body) }),
    async getUpdates({ offset, timeout }) {
      updates = updates.filter((update) => update.update_id >= offset);
      if (timeout > 0 && updates.length === 0) await new Promise((resolve) => polls.add(resolve));
      return updates;
    },
  };
  const url = await serve(async (request, response) => {
    const [, bot, method] = request.url.split("/");
    if (bot !== `bot${BOT_TOKEN}`) return response.writeHead(401).end(JSON.stringify({ ok: false, description: `Unauthorized: ${bot}` }));
    response.end(JSON.stringify({ ok: true, result: await methods[method](await json(request)) }));
  });

  function write(chat, words, date = now()) {
    updates.push({ update_id: ++lastId, message: { date, text: words, chat: { id: chat, type: "private", username: `user${chat}` } } });
    for (const wake of polls) wake();
    polls.clear();
  }
  /** A link to a bot with `start` has the app send that as a command. */
  const press = (chat, message, date) => write(chat, `/start ${new URL(message.reply_markup.inline_keyboard[0][0].url).searchParams.get("start")}`, date);
  return { url, sent, write, press, allRead: () => until("the bot has read everything", () => updates.length === 0) };
}

/** Stands in for Slack, Discord or any webhook. Set `answer(response)` to refuse or to stay silent. */
export async function hookStandIn() {
  const hook = { posts: [], attempts: 0, answer: undefined };
  hook.url = await serve(async (request, response) => {
    const body = await json(request);
    hook.attempts += 1;
    if (hook.answer) return hook.answer(response);
    hook.posts.push({ path: request.url, body });
    response.end("ok");
  });
  return hook;
}
