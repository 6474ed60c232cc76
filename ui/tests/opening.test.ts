import { expect, test, vi } from "vitest";
import { call, calls, pass } from "./support/shell.svelte";

test("the overview that the shell asked for is used once", async () => {
  const first = Promise.resolve({ agents: [] });
  vi.stubGlobal("firstOverview", first);
  vi.resetModules();
  const { nextOverview } = await import("../src/lib/start");
  expect(nextOverview()).toBe(first);
  void nextOverview();
  expect(calls("overview")).toHaveLength(1);
});

test("the practice network starts unless it is known to be unused", async () => {
  const { startPracticeIfUsed } = await import("../src/lib/practice");
  void startPracticeIfUsed();
  await call("uses_practice").answer(false);
  expect(calls("start_practice")).toEqual([]);
  void startPracticeIfUsed();
  await call("uses_practice").fail("journal");
  expect(calls("start_practice")).toHaveLength(1);
});

test("updates are looked for daily, only if the owner lets it, and again after a failure", async () => {
  const { lookForUpdates, updates } = await import("../src/lib/updates.svelte");
  const DAY = 86_400_000;
  lookForUpdates();
  await pass(5000);
  await call("about").answer({ checks: false });
  expect(calls("find_update")).toEqual([]);
  await pass(DAY);
  await call("about", 1).fail("journal");
  await pass(DAY);
  await call("about", 2).answer({ checks: true });
  await call("find_update").answer({ version: "0.2.0" });
  expect(updates.offer).toEqual({ version: "0.2.0" });
});
