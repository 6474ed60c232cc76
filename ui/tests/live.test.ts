import { expect, test } from "vitest";
import { backend } from "../src/lib/backend";
import { Live } from "../src/lib/live.svelte";
import { followWatch } from "../src/lib/watching.svelte";
import { Indexing } from "../src/screens/activity/indexing.svelte";
import { Box, call, calls, inComponent, pass } from "./support/shell.svelte";

const asked = () => calls("agent_status").map(({ args }) => args.agent);

async function typing() {
  const typed = new Box("a");
  const [live, close] = inComponent(() => new Live(() => typed.value, backend.agentStatus));
  await pass();
  return { typed, live, close };
}

test("it asks at once, and then only when the typing pauses", async () => {
  const { typed } = await typing();
  for (const text of ["ab", "abc"]) {
    typed.value = text;
    await pass(150);
  }
  expect(asked()).toEqual(["a"]);
  await pass(50);
  expect(asked()).toEqual(["a", "abc"]);
});

test("what was just asked by hand isn't asked again, and nothing is once the screen has closed", async () => {
  const { typed, live, close } = await typing();
  typed.value = "b";
  void live.refresh();
  await pass(1000);
  typed.value = "c";
  await pass(100);
  close();
  await pass(1000);
  expect(asked()).toEqual(["a", "b"]);
});

test("a slow answer never overwrites a newer one", async () => {
  const { live } = await typing();
  void live.refresh();
  await call("agent_status", 1).answer(["new"]);
  await call("agent_status", 0).answer(["old"]);
  expect(live.value).toEqual(["new"]);
});

test("polls don't pile up, and a failure leaves no old answer in view", async () => {
  const { live } = await typing();
  live.poll();
  expect(asked()).toHaveLength(1);
  await call("agent_status").answer([]);
  live.poll();
  await call("agent_status").fail("rpc");
  expect([live.value, live.failure?.code, live.asking]).toEqual([undefined, "rpc", false]);
});

test("history is read in turns until it is whole, and no further once the screen has closed", async () => {
  const [indexing, close] = inComponent(() => new Indexing(() => ""));
  await pass();
  await call("catch_up").answer(false);
  await call("catch_up", 1).answer(true);
  expect([indexing.rounds, calls("catch_up").length]).toEqual([2, 2]);
  await pass(8000);
  close();
  await call("catch_up", 2).answer(false);
  await pass(60_000);
  expect(calls("catch_up")).toHaveLength(3);
});

test("only the look that the owner asked for tries the gaps again", async () => {
  const [indexing] = inComponent(() => new Indexing(() => "payer"));
  await pass();
  indexing.retry();
  await call("catch_up", 0).answer(true);
  expect(indexing.retrying).toBe(true);
  await call("catch_up", 1).answer(false);
  expect(calls("catch_up").map(({ args }) => args.retry)).toEqual([false, true, false]);
});

test("cards share one poll of the watch, and what can't be read isn't shown as watched", async () => {
  const [[watchOf, closeOne], [, closeOther]] = [inComponent(followWatch), inComponent(followWatch)];
  await pass();
  await call("watch_states").answer([{ agent: "payer", watched: true }]);
  expect(watchOf("payer")?.watched).toBe(true);
  closeOne();
  await pass(2000);
  await call("watch_states", 1).fail("journal");
  expect(watchOf("payer")?.watched).toBe(false);
  closeOther();
  await pass(10_000);
  expect(calls("watch_states")).toHaveLength(2);
});
