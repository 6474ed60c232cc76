import { beforeEach, expect, test, vi } from "vitest";
import type { OtherStop, StandingStop, Stop } from "../src/lib/backend";
import { call, calls, pass, some } from "./support/shell.svelte";

// Each store is one for the whole page, so each test loads its own.
async function load() {
  vi.resetModules();
  return {
    ...(await import("../src/lib/stopping.svelte")),
    ...(await import("../src/lib/news.svelte")),
    ...(await import("../src/screens/incident/headline")),
  };
}
let page: Awaited<ReturnType<typeof load>>;
let stopping: typeof page.stopping;
beforeEach(async () => void ({ stopping } = page = await load()));

const title = () => page.stopHeadline()[0];
const stop = (network: string, holds: boolean, needsWallet = !holds) => some<Stop>({ network, owner: "0x1", holds, needsWallet });
const hosted = some<OtherStop>({ name: "hosted", kind: "hosted", holds: false, needsOwner: true });
const whole = (stops: Stop[], others: OtherStop[] = []) => ({ stops, others });

test("it says stopped only once every network has", async () => {
  stopping.start();
  await call("freeze").send({ own: stop("base", true) }, "parts");
  expect([title(), stopping.stops?.length]).toEqual(["Stopping every agent", 1]);
  await call("freeze").answer(whole([stop("base", true), stop("far", true)]));
  expect([title(), stopping.stops?.length]).toEqual(["Every agent is stopped", 2]);
});

test.each([
  ["There is nothing to stop", [], whole([])],
  ["payer is stopped", ["payer"], whole([stop("base", true)])],
  ["Some agents may still be running", [], whole([stop("base", true), stop("far", false, false)])],
  ["Some agents may still be running", [], whole([stop("base", true)], [{ ...hosted, needsOwner: false }])],
])("it can end in: %s", async (expected, agents, result) => {
  stopping.start(agents);
  await call("freeze").answer(result);
  expect(title()).toBe(expected);
});

test("a freeze that fails is never taken for one with nothing to stop", async () => {
  stopping.start();
  await call("freeze").fail("journal");
  expect(title()).toBe("Some agents may still be running");
});

test("a freeze that fails after one network has stopped isn't taken for a whole one", async () => {
  stopping.start();
  await call("freeze").send({ own: stop("base", true) }, "parts");
  await call("freeze").fail("journal");
  expect(title()).toBe("Some agents may still be running");
});

test("Stop all replaces the stop of one agent, and isn't restarted by another click", async () => {
  stopping.start(["payer"]);
  stopping.start();
  stopping.start(["payer"]);
  expect(calls("freeze").map(({ args }) => args.agents)).toEqual([["payer"], []]);
  await call("freeze", 0).send({ own: stop("base", true) }, "parts");
  await call("freeze", 0).answer(whole([stop("base", true)]));
  expect([title(), stopping.stops]).toEqual(["Stopping every agent", undefined]);
});

test("the wallet is asked without waiting for a slow network, once, and one thing at a time", async () => {
  stopping.start();
  await call("freeze").send({ own: stop("base", false) }, "parts");
  expect([title(), call("stop_with_wallet").args.network]).toEqual(["Stop them with your wallet", "base"]);
  await call("freeze").answer(whole([stop("base", false)], [hosted]));
  expect(calls("stop_with_owner")).toEqual([]);
  await call("stop_with_wallet").answer(stop("base", true));
  expect(title()).toBe("The rest need you");
  await call("stop_with_owner").answer({ ...hosted, holds: true });
  expect([title(), calls("stop_with_wallet").length]).toEqual(["Every agent is stopped", 1]);
});

test("a refusal on the wallet stays with its network, and the next is still asked", async () => {
  stopping.start();
  await call("freeze").answer(whole([stop("base", false), stop("far", false)]));
  await call("stop_with_wallet").fail("rejected");
  await call("stop_with_wallet", 1).answer(stop("far", true));
  expect(stopping.walletFailures).toEqual({ "base 0x1": expect.objectContaining({ code: "rejected" }) });
  expect(title()).toBe("Some agents may still be running");
});

test("after Stop waiting results still come in, but the wallet is asked only by hand", async () => {
  stopping.start();
  stopping.stopWaiting();
  await call("freeze").answer(whole([stop("base", false)]));
  expect([calls("cancel").length, stopping.stops?.length, calls("stop_with_wallet")]).toEqual([1, 1, []]);
  stopping.useWallet(stop("base", false));
  await pass();
  expect(call("freeze_with_wallet").args).toMatchObject({ network: "base", owner: "0x1" });
});

test("a standing stop is finished by the wallet, and freezes nobody else", async () => {
  stopping.finish(some<StandingStop>({ agents: ["payer"], forWallet: stop("base", false) }));
  await pass();
  await call("stop_with_wallet").answer(stop("base", true));
  expect([title(), calls("freeze"), calls("freeze_with_wallet")]).toEqual(["payer is stopped", [], []]);
});

test("the tray's stops are followed, and the latest is shown with its own ending", async () => {
  page.followNews();
  const { send } = call("follow_news");
  await send({ kind: "stopping" });
  await send({ kind: "stopping" });
  await send({ kind: "stopped", what: whole([stop("base", true)]) });
  expect([stopping.shown, stopping.fromTray, title(), calls("freeze")]).toEqual([true, true, "Stopping every agent", []]);
  await send({ kind: "stopFailed", what: { code: "rpc", message: "No answer." } });
  expect([title(), stopping.byGuardian.failure?.code]).toEqual(["Some agents may still be running", "rpc"]);
});

test("other news reaches its store, and opens no stop", async () => {
  page.followNews();
  const { send } = call("follow_news");
  await send({ kind: "alert", what: { agent: "payer" } });
  await send({ kind: "notices" });
  await send({ kind: "waiting", what: "Base" });
  await send({ kind: "wentUnwatched", what: [{ account: "0x2", unwatchedSince: "then" }] });
  const { alerts, notices, rpc, gaps } = page;
  expect([alerts, notices.count, rpc.waiting, gaps.get("0x2")]).toEqual([[{ agent: "payer" }], 1, "Base", "then"]);
  expect(stopping.shown).toBe(false);
});
