import type { AgentView, Draft, HoldStatus, NetworkView, OpenOrder, AnyOrder, Remedy, UpdateOffer } from "../lib/backend";

export type AgentAction = "fund" | "withdraw" | "limits" | "handoff" | "more" | "decide" | "revoke" | "agent" | "renew";

export type OtherAction = "fund" | "withdraw" | "revoke" | "unfreeze" | "grant" | "edit" | "more";

export type Screen =
  | { name: "home" }
  | { name: "wizard"; draft: Draft | null; networks: NetworkView[] }
  | { name: "recover" }
  | { name: "cosign" }
  | { name: "addOther"; networks: NetworkView[] }
  | { name: "other"; action: OtherAction; agent: AgentView; network: NetworkView | undefined }
  | { name: "settings" }
  | { name: "team" }
  | { name: "memberApproval"; hold: HoldStatus; owner: string; network: NetworkView }
  | { name: "update"; offer: UpdateOffer }
  | { name: "decideForMany" }
  | { name: "upgrade" }
  | { name: "activity"; agent: string }
  | { name: "topUp"; agents: string[] }
  | { name: AgentAction; agent: AgentView; network: NetworkView }
  | { name: "guardian"; network: NetworkView; owners: string[] }
  | { name: "order"; order: AnyOrder | OpenOrder; remedy?: Remedy; network: NetworkView | undefined };
