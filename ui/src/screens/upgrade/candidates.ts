import type { AgentView, UpgradeAdvice } from "../../lib/backend";

export type Candidate = UpgradeAdvice & { view: AgentView };

/** Those at risk first. */
export function candidatesOf(advice: UpgradeAdvice[], agents: AgentView[]): Candidate[] {
  return advice
    .flatMap((each) => agents.filter(({ name }) => name === each.agent).map((view) => ({ ...each, view })))
    .sort((a, b) => Number(b.atRisk) - Number(a.atRisk));
}

/** The reasons that all of them have, which are shown once. */
export function sharedReasons(candidates: Candidate[]): string[] {
  return candidates[0]?.reasons.filter((reason) => candidates.every(({ reasons }) => reasons.includes(reason))) ?? [];
}
