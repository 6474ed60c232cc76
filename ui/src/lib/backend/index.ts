// The shell's commands. Only this folder imports Tauri.

import { invoke } from "@tauri-apps/api/core";
import type { Session } from "./session";
import type * as T from "./types";

export * from "./session";
export type * from "./types";

/** Match on `code`, and show `message`. */
export interface Failure {
  code: string;
  message: string;
}

/** What a command threw. Tauri's own errors are bare text. */
export function toFailure(thrown: unknown): Failure {
  const isOurs = typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown;
  return isOurs ? (thrown as Failure) : { code: "window", message: String(thrown) };
}

export const backend = {
  startPractice: ({ channel }: Session) => invoke<null>("start_practice", { channel }),

  networks: () => invoke<T.NetworkView[]>("networks"),
  addNetwork: (settings: T.NetworkSettings) => invoke<T.NetworkView>("add_network", { settings }),
  setNetwork: (settings: T.NetworkSettings) => invoke<T.NetworkView>("set_network", { settings }),
  checkNetwork: (network: string) => invoke<T.NetworkCheck>("check_network", { network }),

  wallets: () => invoke<T.WalletView[]>("wallets"),
  connectWallet: (choice: T.WalletChoice, { channel }: Session) =>
    invoke<T.WalletView>("connect_wallet", { choice, channel }),

  roleForm: (network: string, role: T.Role) => invoke<T.PolicyForm>("role_form", { network, role }),
  checkForm: (network: string, route: T.Route, form: T.PolicyForm) =>
    invoke<T.FormCheck>("check_form", { network, route, form }),
  loadPolicy: (network: string, route: T.Route) => invoke<T.PolicyForm | null>("load_policy", { network, route }),
  savePolicy: (network: string, route: T.Route, form: T.PolicyForm) =>
    invoke<string | null>("save_policy", { network, route, form }),

  checkAgent: (network: string, name: string, agentAddress: string) =>
    invoke<T.FieldCheck>("check_agent", { network, name, agentAddress }),
  checkFunding: (network: string, funding: T.Funding) => invoke<T.FieldCheck>("check_funding", { network, funding }),
  fundingAdvice: (network: string, owner: string) => invoke<T.FundingAdvice>("funding_advice", { network, owner }),

  draft: () => invoke<T.Draft | null>("draft"),
  saveDraft: (draft: T.Draft | null) => invoke<null>("save_draft", { draft }),
  suggestedHandoffPath: (agent: string) => invoke<string>("suggested_handoff_path", { agent }),
  chooseHandoffPath: (current: string) => invoke<string | null>("choose_handoff_path", { current }),

  plan: (order: T.Order, { channel }: Session) => invoke<T.Review>("plan", { order, channel }),
  apply: (review: string, acknowledged: string[], { channel }: Session) =>
    invoke<T.Outcome>("apply", { review, acknowledged, channel }),
  openOrders: () => invoke<T.OpenOrder[]>("open_orders"),
  resume: (order: string, { channel }: Session) => invoke<T.Review>("resume", { order, channel }),
  discard: (order: string) => invoke<null>("discard", { order }),

  agents: () => invoke<T.AgentView[]>("agents"),
};
