import type { AgentView, Draft, NetworkView, OpenOrder } from "../lib/backend";

export type AgentAction = "fund" | "revoke" | "withdraw" | "handoff";

export type Screen =
  | { name: "home" }
  | { name: "wizard"; draft: Draft | null; networks: NetworkView[] }
  | { name: AgentAction; agent: AgentView; network: NetworkView }
  | { name: "resume"; order: OpenOrder; network: NetworkView };
