// What the owner is told of each agent's last day, and in which order.

import type { AgentView, HistoryGap, Money, Recap } from "../../lib/backend";
import { brief, count } from "../../lib/words";

export const isUndecided = ({ kind, state }: AgentView): boolean => kind === "own" && state !== "revoked" && state !== "pending";

export const isStuck = ({ reason }: HistoryGap): boolean => reason !== "unread";

export const sums = (all: Money[]): string => all.map(brief).join(" and ") || "nothing";

export const recapOf = ({ name }: AgentView, recaps: Recap[] = []): Recap | undefined => recaps.find(({ agent }) => agent === name);

/** The agent that the owner came for, then what needs attention. */
export function byUrgency(agents: AgentView[], recaps?: Recap[], first?: string): AgentView[] {
  function rank(agent: AgentView): number {
    const { unusual = [], gaps = [], actions = 0 } = recapOf(agent, recaps) ?? {};
    const tripped = unusual.some(({ kind }) => kind === "tripwire");
    return [agent.name === first, tripped, unusual.length > 0, gaps.some(isStuck), actions > 0, true].indexOf(true);
  }
  return [...agents].sort((one, other) => rank(one) - rank(other));
}

export function verdict(agents: AgentView[], recaps: Recap[]): string {
  const odd = agents.filter((agent) => recapOf(agent, recaps)?.unusual.length).length;
  if (odd > 0) return agents.length > 1 ? `${String(odd)} of ${count(agents.length, "agent")} did something unusual` : "";
  return agents.some((agent) => recapOf(agent, recaps)?.gaps.length) ? "Nothing unusual in what could be read" : "Nothing unusual";
}

/** With `stale`, its latest history couldn't be read. */
export function totalsOf({ spent, actions, denials, gaps }: Recap, stale: boolean): string {
  const partial = stale || gaps.length > 0;
  const nothing = stale || gaps.some(isStuck) ? "No action could be read" : partial ? "Reading its last day…" : "Did nothing";
  const did = actions > 0 ? `Spent ${partial ? "at least " : ""}${sums(spent)} in ${count(actions, "action")}` : nothing;
  return denials > 0 ? `${did} · ${count(denials, "denial")}` : did;
}
