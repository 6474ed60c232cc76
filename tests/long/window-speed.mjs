// The window with 50 agents, beside an empty Tauri window. Run it with scripts/bench.
import assert from "node:assert/strict";
import { chmodSync, readFileSync, readlinkSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { bareChain, eth } from "../support/chain.mjs";
import { guardedFleet } from "../support/fleet.mjs";
import { newOwner } from "../support/owner.mjs";
import { desktopProgram, emptyWindow } from "../support/paths.mjs";
import { family, run, start, until } from "../support/process.mjs";
import { newDesktop } from "../window/support/desktop.mjs";
import { median } from "./timing.mjs";

const [AGENTS, STARTS, SETTLE_MS, IDLE_MS, TICK_MS] = [50, 41, 15_000, 120_000, 10];
const [MOST_RATIO, MOST_IDLE_PERCENT, MOST_CLOSED_RATIO] = [1.3, 1, 0.5];
const READY = `const [mark] = performance.getEntriesByName("ready"); return mark && performance.timeOrigin + mark.startTime;`;

const owner = await newOwner();
await guardedFleet(owner, await bareChain(31001), { network: "many", count: AGENTS, value: eth("0.1") });
const desktop = await newDesktop(owner);

/** From just before the program is started to its page's first whole frame. */
async function startMs(program) {
  const script = owner.home.write("timed", `#!/bin/sh\ndate +%s%3N >"$HOME/began"\nexec "${program}" "$@"\n`);
  chmodSync(script, 0o755);
  const app = await desktop.launch({}, script);
  // The page notes the time itself. Asking sooner would put the driver's own scripts ahead of its first frame.
  await sleep(500);
  const ready = await until("the first frame", () => app.driver.executeScript(READY));
  if (program === desktopProgram) await app.part("agent-1").see("Active", "0.1 ETH");
  await app.close();
  return Math.round(ready - Number(readFileSync(owner.home.path("began"), "utf8")));
}

const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
const sum = (values) => values.reduce((total, value) => total + value, 0);

const pidsOf = (app) => family(app.pid).map(({ pid }) => pid);
const kibibytes = (pid, kind) => Number(new RegExp(`^${kind}: +(\\d+)`, "m").exec(proc(pid, "smaps_rollup"))[1]);
const mebibytesOf = (app, kind = "Pss") => Math.round(sum(pidsOf(app).map((pid) => kibibytes(pid, kind))) / 1024);

/** Of the mappings of the program's own file, which is far larger in a debug build. */
function programMebibytesOf({ pid }) {
  const mappings = proc(pid, "smaps").split(/\n(?=[0-9a-f]+-[0-9a-f]+ )/);
  const own = mappings.filter((mapping) => mapping.includes(`${readlinkSync(`/proc/${pid}/exe`)}\n`));
  return Math.round(sum(own.map((mapping) => Number(/^Pss: +(\d+)/m.exec(mapping)[1]))) / 1024);
}

/** Of the program and all its children, with no driver attached. */
async function atRest(program) {
  const app = start(program, ["--data-dir", owner.dataDir], { env: desktop.env });
  await sleep(SETTLE_MS);
  const pids = pidsOf(app);
  const cpuMs = () => TICK_MS * sum(pids.flatMap((pid) => proc(pid, "stat").split(") ")[1].split(" ").slice(11, 13).map(Number)));
  const before = cpuMs();
  await sleep(IDLE_MS);
  const idlePercent = Number(((100 * (cpuMs() - before)) / IDLE_MS).toFixed(2));
  const mebibytes = mebibytesOf(app);
  await app.stop();
  return { mebibytes, idlePercent };
}

test("start", async () => {
  const [empty, ours] = [[], []];
  while (ours.length < STARTS) {
    empty.push(await startMs(emptyWindow));
    ours.push(await startMs(desktopProgram));
  }
  const ratio = median(ours) / median(empty);
  console.table({ "start, ms": { empty: median(empty), ours: median(ours), ratio: ratio.toFixed(2) } });
  assert.ok(ratio <= MOST_RATIO);
});

test("memory and idleness", async () => {
  const [empty, ours] = [await atRest(emptyWindow), await atRest(desktopProgram)];
  console.table({ empty, ours });
  assert.ok(ours.mebibytes <= MOST_RATIO * empty.mebibytes);
  assert.ok(ours.idlePercent < MOST_IDLE_PERCENT);
});

test("memory with the window closed", async () => {
  await desktop.panel();
  async function settled(app) {
    await sleep(SETTLE_MS);
    const webKit = (await run("pgrep", ["--runstates", "D,R,S", "WebKit|aegis-owner-des"])).stdout.match(/\d+/g) ?? [];
    assert.deepEqual(webKit.filter((pid) => !pidsOf(app).map(String).includes(pid)), [], "another program would take a share of the libraries");
    return { mebibytes: mebibytesOf(app), anonymous: mebibytesOf(app, "Pss_Anon"), program: programMebibytesOf(app) };
  }
  const app = start(desktopProgram, ["--data-dir", owner.dataDir], { env: { ...desktop.env, AEGIS_OWNER_RENEW_AFTER: undefined } });
  const open = await settled(app);
  await desktop.closeWindow();
  const closed = await settled(app);
  const later = await settled(app);
  await app.stop();
  const atLogin = await settled(desktop.startApp("--at-login"));
  console.table({ open, closed, later, atLogin });
  assert.ok(Math.max(closed.mebibytes, later.mebibytes) < MOST_CLOSED_RATIO * open.mebibytes);
});
