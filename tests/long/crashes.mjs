// Kills orders at seeded random moments. Run it with scripts/crashes.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { crashBench } from "../support/crashes.mjs";

const [kills = 200, seed = 1] = process.argv.slice(2).map(Number);
const { orders, crash } = await crashBench();
const fraction = (...what) => createHash("sha256").update([seed, ...what].join()).digest().readUInt32BE() / 2 ** 32;
// Up to its review, an order has stored and sent nothing.
const reviewed = (command) => command.said((text) => text.includes("Confirmations on the wallet"));

test(`${kills} kills at random moments, seed ${seed}`, async (t) => {
  const durations = {};
  for (const order of orders) {
    await crash(order, async (command) => {
      await reviewed(command);
      const began = performance.now();
      return command.ended.then(() => (durations[order] = performance.now() - began));
    });
  }

  const tally = { "before anything was signed": 0, "finished exactly once": 0 };
  for (let run = 0, killed = 0; killed < kills; run += 1) {
    const order = orders[Math.floor(fraction(run, "order") * orders.length)];
    const { finishedFirst, done } = await crash(order, (command) =>
      reviewed(command).then(() => sleep(fraction(run, "moment") * durations[order])),
    );
    if (finishedFirst) continue;
    killed += 1;
    tally[done ? "finished exactly once" : "before anything was signed"] += 1;
  }
  assert.ok(tally["finished exactly once"] > 0);
  t.diagnostic(JSON.stringify(tally));
});
