import { expect, test, vi } from "vitest";
import type { OpenOrder, Order, Review } from "../src/lib/backend";
import { Flow } from "../src/screens/order/flow.svelte";
import { call, calls, some } from "./support/shell.svelte";

const order: Order = { kind: "unfreeze", agents: ["payer"] };
const open = some<OpenOrder>({ id: "7", waitingTransaction: "0xaa" });
const review = (fields: Partial<Review> = {}) => some<Review>({ id: "r", warnings: [], waysOn: { stale_review: ["reviewAgain"] }, ...fields });

async function signing(reviewed = review()) {
  const screen = { signing: () => null, onconfirmed: vi.fn(), onfailure: vi.fn() };
  const flow = new Flow({ order }, screen);
  void flow.prepare();
  await call("plan").answer(reviewed);
  void flow.sign(reviewed);
  return { flow, ...screen };
}

test("a stale review is replaced, and the new one waits for the owner", async () => {
  const { flow, onfailure } = await signing();
  await call("apply").fail("stale_review");
  await call("plan", 1).answer(review({ id: "fresh" }));
  expect([flow.review?.id, flow.changed, flow.started, calls("apply").length]).toEqual(["fresh", true, false, 1]);
  expect(onfailure).not.toHaveBeenCalled();
});

test("any other failure goes to the screen, in planning too", async () => {
  const { flow, onfailure } = await signing();
  await call("apply").fail("rejected");
  void flow.prepare();
  await call("plan", 1).fail("rpc");
  expect(onfailure.mock.calls.map(([{ code }]) => code)).toEqual(["rejected", "rpc"]);
});

test("a warning whose words have changed isn't acknowledged", async () => {
  const { flow } = await signing();
  await call("apply").fail("rpc");
  flow.acknowledged = { "Anyone can be paid.": true, "The fee is 1 ETH.": true };
  const warning = (code: string, message: string) => ({ code, message, mustAcknowledge: true });
  void flow.sign(review({ warnings: [warning("anyone", "Anyone can be paid."), warning("fee", "The fee is 2 ETH.")] }));
  expect(call("apply", 1).args.acknowledged).toEqual(["anyone"]);
});

test.each([
  [{ confirmed: true, cancelled: false }, 1],
  [{ confirmed: false, cancelled: false }, 0],
  [{ confirmed: true, cancelled: true }, 0],
])("%o counts as done %i times", async (outcome, times) => {
  const { onconfirmed } = await signing();
  await call("apply").answer(outcome);
  expect(onconfirmed).toHaveBeenCalledTimes(times);
});

test("a way on is offered only after the failure that it is for", async () => {
  const { flow } = await signing(review({ waysOn: { blind_signing_off: ["signInWords"], bundler_refused: ["signDirectly"] } }));
  expect(flow.offers("signInWords")).toBe(false);
  await call("apply").fail("blind_signing_off");
  expect([flow.offers("signInWords"), flow.offers("signDirectly")]).toEqual([true, false]);
});

test("a remedy goes to the order whose transaction is stuck, and checking again doesn't repeat it", async () => {
  const { flow } = await signing();
  await call("apply").answer({ confirmed: false });
  void flow.unstick(["0xaa"], "speedUp");
  await call("open_orders").answer([{ id: "6", waitingTransaction: null }, open]);
  expect(call("unstick").args).toMatchObject({ order: "7", remedy: "speedUp" });
  await call("unstick").answer(review());
  void flow.sign(review());
  await call("apply", 1).answer({ confirmed: false });
  void flow.prepare();
  expect([call("resume").args.order, calls("unstick").length]).toEqual(["7", 1]);
});
