import { expect, test } from "vitest";
import type { AgentView, HistoryGap, Recap, Unusual } from "../src/lib/backend";
import { namesOf } from "../src/lib/words";
import { byUrgency, isUndecided, totalsOf, verdict } from "../src/screens/incident/triage";
import { money, some } from "./support/shell.svelte";

const recap = (agent: string, fields: Partial<Recap> = {}) =>
  some<Recap>({ agent, spent: [], actions: 0, denials: 0, gaps: [], unusual: [], ...fields });
const [unread, stuck] = [some<HistoryGap>({ reason: "unread" }), some<HistoryGap>({ reason: "pruned" })];
const recaps = [
  recap("idle"),
  recap("reading", { gaps: [unread] }),
  recap("busy", { actions: 2 }),
  recap("gap", { gaps: [stuck] }),
  recap("odd", { unusual: [some<Unusual>({ kind: "newPayees" })] }),
  recap("tripped", { unusual: [some<Unusual>({ kind: "tripwire" })] }),
];
const agents = (...names: string[]) => names.map((name) => some<AgentView>({ name }));
const all = agents(...recaps.map(({ agent }) => agent));

test("what needs attention comes first, after the agent that the owner came for", () => {
  expect(namesOf(byUrgency(all, recaps))).toEqual(["tripped", "odd", "gap", "busy", "idle", "reading"]);
  expect(namesOf(byUrgency(all, recaps, "idle")).slice(0, 2)).toEqual(["idle", "tripped"]);
});

test("the verdict counts the unusual, and claims nothing for what wasn't read", () => {
  expect(verdict(all, recaps)).toBe("2 of 6 agents did something unusual");
  expect(verdict(agents("idle", "reading"), recaps)).toBe("Nothing unusual in what could be read");
  expect(verdict(agents("idle", "busy"), recaps)).toBe("Nothing unusual");
});

test.each<[string, Partial<Recap>, boolean]>([
  ["Did nothing", {}, false],
  ["No action could be read", {}, true],
  ["No action could be read", { gaps: [stuck] }, false],
  ["Reading its last day…", { gaps: [unread] }, false],
  ["Spent 1 ETH and 2 USDC in 2 actions · 1 denial", { actions: 2, denials: 1, spent: [money("1 ETH"), money("2 USDC")] }, false],
  ["Spent at least 1 ETH in 1 action", { actions: 1, spent: [money("1 ETH")], gaps: [unread] }, false],
])("a day's totals: %s", (expected, fields, stale) => {
  expect(totalsOf(recap("payer", fields), stale)).toBe(expected);
});

test("an agent that couldn't be read is still to be decided on", () => {
  const states = ["unknown", "frozen", "revoked", "pending"] as const;
  expect(states.filter((state) => isUndecided(some({ kind: "own", state })))).toEqual(["unknown", "frozen"]);
  expect(isUndecided(some({ kind: "hosted", state: "active" }))).toBe(false);
});
