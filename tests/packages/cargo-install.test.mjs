// The command line from `cargo install`. Run it with scripts/test-packages.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newOwner } from "../support/owner.mjs";
import { quickStart } from "../support/quick-start.mjs";

const owner = await newOwner();

test("the practice network gets its packages on first use, says so, and does the quick start", async (t) => {
  const first = await owner.practiceUp();
  assert.match(first.server.output.stderr, /Installing the practice network's tools with npm/);
  await first.server.stop();

  const practice = await owner.practiceUp();
  assert.doesNotMatch(practice.server.output.stderr, /npm/);
  await quickStart(t, { owner, practice, wallet: "practice" });
});
