// The installed app, against an update server on loopback. Run it with scripts/test-packages.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, copyFileSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { root } from "../support/paths.mjs";
import { atEnd, run, until } from "../support/process.mjs";
import { newCertificate, rpcProxy } from "../support/proxy.mjs";
import { newDesktop } from "../window/support/desktop.mjs";
import { sign } from "../window/support/steps.mjs";

// scripts/test-packages builds both into the packages.
const [PORT, NEXT] = [27846, "999.0.0"];
const packages = process.env.AEGIS_TEST_PACKAGES;
const NOTES = "Faster stops.\n<img src=x> stays text.";

const installedVersion = async () => (await run("dpkg-query", ["--show", "--showformat=${Version}", "aegis-owner"])).stdout;
const FIRST = await installedVersion();
const owner = await newOwner();
const { rpcUrl } = await owner.practiceUp();
const rpc = await rpcProxy(rpcUrl);
await owner.ok(owner.setupArgs("Invoices"));
await owner.ok(["labels", "note", "Invoices", "From before the update"]);
await owner.ok(["network", "set", "practice", "--rpc-url", rpc.url]);

/** What a release publishes for this version. */
async function release(version) {
  const args = [packages, version, `https://127.0.0.1:${PORT}`, owner.home.write("notes.txt", NOTES)];
  const manifest = JSON.parse((await run(process.execPath, [join(root, "packaging/manifest.mjs"), ...args])).stdout);
  const [platform] = Object.values(manifest.platforms);
  const file = join(packages, new URL(platform.url).pathname);
  return { manifest, platform, file, bytes: readFileSync(file) };
}

let served = await release(NEXT);
const requests = [];
const certificate = await newCertificate();
const server = createServer(certificate, async (request, response) => {
  requests.push(request.url);
  if (request.url === "/latest.json") return response.end(JSON.stringify(served.manifest));
  const { bytes, halfway, length = bytes.length } = served;
  response.writeHead(200, { "content-length": length }).write(bytes.subarray(0, bytes.length / 2 + 1));
  await halfway;
  response.end(bytes.subarray(bytes.length / 2 + 1));
});
await once(server.listen(PORT, "127.0.0.1"), "listening");
atEnd(() => server.close().closeAllConnections());

const desktop = await newDesktop(owner);
// In place of the password dialog: it waits for a file, and then leaves the installing to sudo.
chmodSync(owner.home.write("pkexec", '#!/bin/sh\nuntil [ -e "$HOME/answered" ]; do sleep 0.1; done\nexit 127\n'), 0o755);
const env = {
  PATH: `${owner.home.dir}:${process.env.PATH}`,
  SSL_CERT_FILE: owner.home.write("authority.pem", readFileSync(certificate.env.SSL_CERT_FILE)),
};
let app = await desktop.openApp(env);

async function offer(next) {
  served = next;
  await app.click("Settings");
  await app.click("Look for updates");
  await app.at(`Update to version ${next.manifest.version}`);
}

async function assertRefused(next, reason) {
  const before = await installedVersion();
  await offer(next);
  await app.click("Install and restart");
  await app.see(reason, "Nothing was installed");
  assert.equal(await installedVersion(), before);
  await app.click("Not now");
}

test("the owner is asked, on the home screen only, and sees the notes as text", async () => {
  await app.part("Invoices").click("Fund");
  await until("the app to look", () => requests.length > 0);
  assert.doesNotMatch(await app.text(), /Aegis Owner is out/);
  await app.click("Cancel");
  await app.see(`Version ${NEXT} of Aegis Owner is out`);
  await app.click("See what’s new…");
  await app.see(...NOTES.split("\n"));
  assert.deepEqual(requests, ["/latest.json"], "nothing is downloaded unasked");
  await app.click("Not now");
});

test("a tampered update is refused", async () => {
  const next = await release(NEXT);
  next.bytes[next.bytes.length >> 1] ^= 1;
  await assertRefused(next, "isn't what the makers of Aegis Owner signed");
});

test("an update that a stranger signed is refused", async () => {
  const [next, copy] = [await release(NEXT), owner.home.path("theirs.deb")];
  copyFileSync(next.file, copy);
  const key = ["--private-key-path", join(packages, "stranger.key"), "--password", ""];
  await run(join(root, "packaging/node_modules/.bin/tauri"), ["signer", "sign", ...key, "--app-version", NEXT, copy]);
  next.platform.signature = readFileSync(`${copy}.sig`, "utf8");
  await assertRefused(next, "isn't what the makers of Aegis Owner signed");
});

test("an endless one is refused", async () => {
  await assertRefused({ ...(await release(NEXT)), length: 2 ** 40, halfway: new Promise(() => {}) }, "larger than the limit");
});

test("nothing is installed in the middle of an order, even if the page asks", async () => {
  let send;
  rpc.on.eth_sendRawTransaction = (_, forward) => new Promise((resolve) => (send = resolve)).then(forward);
  await app.part("Invoices").click("Fund");
  await app.fill("USDC to send", "5");
  await app.click("Review");
  await sign(app);
  await until("the transaction", () => send);
  for (const command of ["install_update", "restart"]) assert.equal((await app.invoke(command)).code, "busy");
  rpc.on = {};
  send();
  await app.click("Back to your agents");
});

test("a stop while the password is asked for works, and holds the restart back", async () => {
  await offer(await release(NEXT));
  await app.click("Install and restart");
  await app.see("may ask for your password");
  await app.click("Stop all");
  await app.dialog.see("Every agent is stopped");
  owner.home.write("answered", "");
  await app.see("takes effect when the app restarts");
  assert.equal(await installedVersion(), NEXT);
  await app.dialog.click("Close");
  await app.click("Not now");
});

test("a signed update shows its progress, is installed, and restarts the app", async () => {
  const running = async () => (await run("pgrep", ["--full", `^/usr/bin/aegis-owner-desktop --data-dir ${owner.dataDir}`])).stdout.trim();
  const before = await running();
  let goOn;
  await offer({ ...(await release(NEXT)), halfway: new Promise((resolve) => (goOn = resolve)) });
  await app.click("Install and restart");
  await app.see("Downloading, 50%");
  goOn();

  const after = await until("the restart", async () => {
    const now = await running();
    return /^\d+$/.test(now) && now !== before && (await desktop.xdotool("search", "--onlyvisible", "--pid", now)) && now;
  });
  assert.equal(await installedVersion(), NEXT);
  assert.equal(statSync(`/proc/${after}/exe`).ino, statSync("/usr/bin/aegis-owner-desktop").ino);
  await app.close();
});

test("the new version opens the old data", async () => {
  app = await desktop.openApp(env);
  await app.part("Invoices").see("Frozen", "105 USDC", "From before the update");
});

test("an older release is refused, under its own number and under a higher one", async () => {
  served = await release(FIRST);
  await app.click("Settings");
  await app.see(`Version ${NEXT}`);
  await app.click("Look for updates");
  await app.see("There is nothing newer");
  await app.click("Back");
  served.manifest.version = "1000.0.0";
  await assertRefused(served, `is signed as ${FIRST}`);
});
