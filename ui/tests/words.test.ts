import { expect, test } from "vitest";
import type { ChannelView, GuardianReport, GuardianTrouble } from "../src/lib/backend";
import { guardianTrouble } from "../src/lib/guardian";
import { brief, fromNow, percent } from "../src/lib/words";
import { titleOf } from "../src/screens/settings/services";
import { money, some } from "./support/shell.svelte";

test.each([
  ["0.00999999 ETH", "≈ 0.009999 ETH"],
  ["1,204.56789 ETH", "≈ 1,204.5678 ETH"],
  ["0.000000000000000001 ETH", "0.000000000000000001 ETH"],
  ["1234567 ETH", "1234567 ETH"],
])("%s is cut, never rounded up, to %s", (text, expected) => {
  expect(brief(money(text))).toBe(expected);
});

test.each([
  [-59, "under a minute ago"],
  [-60, "1 minute ago"],
  [7199, "in 1 hour"],
  [-172_800, "2 days ago"],
])("%i seconds from now is %s", (seconds, expected) => {
  expect(fromNow(new Date(seconds * 1000).toISOString(), 0)).toBe(expected);
});

test("a bar is exact beyond a float's range, and empty for a limit of zero", () => {
  const units = (amount: bigint) => money("", String(amount));
  expect(percent(units(10n ** 30n - 1n), units(10n ** 30n))).toBe("99.9%");
  expect(percent(units(5n), units(0n))).toBe("0.0%");
});

test("a guardian's worst trouble is the one that is named", () => {
  const title = (...troubles: GuardianTrouble[]) => guardianTrouble(some<GuardianReport>({ troubles }))?.title;
  expect(title()).toBeUndefined();
  const titles = [title("low"), title("empty"), title("notNamed", "empty"), title("unreadable"), title("suspect", "notNamed")];
  expect(titles).toEqual(["Low on gas", "Out of gas", "Can’t freeze", "Unknown", "May be stolen"]);
});

test("a second channel of a service is numbered", () => {
  expect(titleOf(some<ChannelView>({ kind: "telegram", name: "telegram-2" }))).toBe("Telegram 2");
});
