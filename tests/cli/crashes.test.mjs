import assert from "node:assert/strict";
import { test } from "node:test";

import { crashBench } from "../support/crashes.mjs";

const { orders, crash } = await crashBench();

// The command says so before each signature, before each broadcast, and after it.
const MOMENTS = /^Step \d+: (Confirm|Sending|Waiting)/gm;

for (const order of orders) {
  test(`${order}, killed at each step, happens exactly once`, async () => {
    let moment = 0;
    let outcome;
    do {
      moment += 1;
      outcome = await crash(order, (command) => command.said((text) => text.match(MOMENTS)?.length >= moment));
      assert.equal(outcome.done, true);
    } while (!outcome.finishedFirst);
    assert.ok(moment > 1, "it was never killed");
  });
}
