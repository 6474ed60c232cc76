// The shell's commands. Only this folder imports Tauri.

import { Channel, invoke } from "@tauri-apps/api/core";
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

/** What happens without the window having asked: a tripwire, a notice, or a stop from the tray. */
export type News =
  | { kind: "alert"; what: T.Alert }
  | { kind: "notices" }
  | { kind: "wentUnwatched"; what: T.AgentView[] }
  | { kind: "waiting"; what: string | null }
  | { kind: "stopping" }
  | { kind: "stopped"; what: T.Freeze }
  | { kind: "stopFailed"; what: Failure };

export interface Overview {
  agents: T.AgentView[];
  orders: T.OpenOrder[];
  standingStops: T.StandingStop[];
  draft: T.Draft | null;
  networks: T.NetworkView[];
}

export interface About {
  version: string;
  /** Whether it looks for updates by itself. `null` where the build has none. */
  checks: boolean | null;
}

export interface UpdateOffer {
  version: string;
  notes: string;
}

export const backend = {
  about: (checks: boolean | null) => invoke<About>("about", { checks }),
  findUpdate: () => invoke<UpdateOffer | null>("find_update"),
  downloadUpdate: (version: string, onpercent: (percent: number) => void, { channel }: Session) =>
    invoke<null>("download_update", { version, percent: new Channel(onpercent), channel }),
  installUpdate: () => invoke<null>("install_update"),
  restart: () => invoke<null>("restart"),
  saveSupportBundle: () => invoke<string | null>("save_support_bundle"),

  followNews: (listener: (news: News) => void) => invoke<null>("follow_news", { channel: new Channel(listener) }),
  startsAtLogin: () => invoke<boolean>("starts_at_login"),
  /** True once, unless the app starts at login already. */
  offersLogin: () => invoke<boolean>("offers_login"),
  startAtLogin: (enabled: boolean) => invoke<null>("start_at_login", { enabled }),
  usesPractice: () => invoke<boolean>("uses_practice"),
  startPractice: ({ channel }: Session) => invoke<null>("start_practice", { channel }),

  alertChannels: () => invoke<T.ChannelView[]>("alert_channels"),
  addAlertChannel: (to: T.NewChannel) => invoke<T.AddedChannel>("add_alert_channel", { to }),
  testAlertChannel: (name: string) => invoke<null>("test_alert_channel", { name }),
  removeAlertChannel: (name: string) => invoke<null>("remove_alert_channel", { name }),

  networks: () => invoke<T.NetworkView[]>("networks"),
  addNetwork: (settings: T.NetworkSettings) => invoke<T.NetworkView>("add_network", { settings }),
  setNetwork: (settings: T.NetworkSettings) => invoke<T.NetworkView>("set_network", { settings }),
  forgetReads: () => invoke<null>("forget_reads"),
  checkNetwork: (network: string) => invoke<T.NetworkReport>("check_network", { network }),

  wallets: () => invoke<T.WalletView[]>("wallets"),
  connectWallet: (choice: T.WalletChoice, { channel }: Session) =>
    invoke<T.WalletView>("connect_wallet", { choice, channel }),
  walletAccounts: (kind: T.WalletKind, network: string, page: number, { channel }: Session) =>
    invoke<T.WalletAccount[]>("wallet_accounts", { kind, network, page, channel }),

  limitsForm: (agent: string) => invoke<T.PolicyForm>("limits_form", { agent }),
  roleForm: (network: string, role: T.Role) => invoke<T.PolicyForm>("role_form", { network, role }),
  checkForm: (network: string, route: T.Route, form: T.PolicyForm) =>
    invoke<T.FormCheck>("check_form", { network, route, form }),
  loadPolicy: (network: string, route: T.Route) => invoke<T.PolicyForm | null>("load_policy", { network, route }),
  savePolicy: (network: string, route: T.Route, form: T.PolicyForm) =>
    invoke<string | null>("save_policy", { network, route, form }),

  checkAgent: (network: string, name: string, agentAddress: string) =>
    invoke<T.FieldCheck>("check_agent", { network, name, agentAddress }),
  checkFunding: (network: string, funding: T.Funding) => invoke<T.FieldCheck>("check_funding", { network, funding }),
  hiddenTokens: (network: string, owner: string, funding: T.Funding) =>
    invoke<T.AssetView[]>("hidden_tokens", { network, owner, funding }),
  fundingAdvice: (network: string, owner: string) => invoke<T.FundingAdvice>("funding_advice", { network, owner }),

  saveDraft: (draft: T.Draft | null) => invoke<null>("save_draft", { draft }),
  suggestDestination: (agent: string | null) => invoke<string>("suggest_destination", { agent }),
  chooseDestination: (agent: string | null) => invoke<string | null>("choose_destination", { agent }),
  addressCode: (address: string) => invoke<boolean[][]>("address_code", { address }),

  plan: (order: T.Order, signing: T.Signing | null, { channel }: Session) =>
    invoke<T.Review>("plan", { order, signing, channel }),
  apply: (review: string, acknowledged: string[], { channel }: Session) =>
    invoke<T.Outcome>("apply", { review, acknowledged, channel }),
  openOrders: () => invoke<T.OpenOrder[]>("open_orders"),
  resume: (order: string, { channel }: Session) => invoke<T.Review>("resume", { order, channel }),
  discard: (order: string) => invoke<null>("discard", { order }),
  unstick: (order: string, remedy: T.Remedy, { channel }: Session) =>
    invoke<T.Review>("unstick", { order, remedy, channel }),

  /** The shell asks for this one as the page starts. */
  firstOverview: (window as { firstOverview?: Promise<Overview> }).firstOverview,
  overview: () => invoke<Overview>("overview"),
  agents: () => invoke<T.AgentView[]>("agents"),
  agentStatus: (agent: string) => invoke<T.AgentView[]>("agent_status", { agent }),
  agentNames: () => invoke<string[]>("agent_names"),
  recover: (network: string, owner: string) => invoke<T.AgentView[]>("recover", { network, owner }),
  removeAgent: (agent: string) => invoke<null>("remove_agent", { agent }),
  holds: () => invoke<T.HoldView[]>("holds"),
  addHold: () => invoke<T.HoldView | null>("add_hold"),
  rejectHold: (hold: string) => invoke<T.HoldView>("reject_hold", { hold }),

  addAgent: (addition: T.Addition, fromFile: boolean) =>
    invoke<T.AgentView | null>("add_agent", { addition, fromFile }),
  policyFile: (agent: string) => invoke<T.ChainGptView>("policy_file", { agent }),
  acceptPolicyFile: (agent: string, fingerprint: string) => invoke<null>("accept_policy_file", { agent, fingerprint }),
  sessionDestination: (agent: string, choose: boolean) =>
    invoke<string | null>("session_destination", { agent, choose }),
  stopWithOwner: (agent: string, { channel }: Session) => invoke<T.OtherStop>("stop_with_owner", { agent, channel }),

  catchUp: (agent: string | null, retry: boolean) => invoke<boolean>("catch_up", { agent, retry }),
  historyGaps: (filter: T.ActivityFilter) => invoke<T.HistoryGap[]>("history_gaps", { filter }),
  spendingGaps: (agent: string, days: number) => invoke<T.HistoryGap[]>("spending_gaps", { agent, days }),
  activity: (filter: T.ActivityFilter, most: number) => invoke<T.ActivityPage>("activity", { filter, most }),
  exportActivity: (filter: T.ActivityFilter, format: T.ExportFormat) =>
    invoke<string | null>("export_activity", { filter, format }),
  spending: (agent: string, days: number) => invoke<T.Spending[]>("spending", { agent, days }),
  openExplorer: (network: string, transaction: string) => invoke<null>("open_explorer", { network, transaction }),

  doctor: (agent: string, { channel }: Session) => invoke<T.Diagnosis>("doctor", { agent, channel }),
  connection: (agent: string) => invoke<T.Connection>("connection", { agent }),
  importReadiness: (agent: string) => invoke<T.Connection | null>("import_readiness", { agent }),
  deleteHandoffs: (agent: string) => invoke<string[]>("delete_handoffs", { agent }),
  topUpOrders: (agents: string[]) => invoke<T.Order[]>("top_up_orders", { agents }),
  switchGateway: (enabled: boolean | null) => invoke<T.GatewayView>("switch_gateway", { enabled }),

  lists: () => invoke<T.RecipientList[]>("lists"),
  saveList: (name: string, recipients: string, agents: string[]) =>
    invoke<T.Order[]>("save_list", { name, recipients, agents }),
  removeList: (name: string) => invoke<null>("remove_list", { name }),

  renameAgent: (agent: string, name: string) => invoke<null>("rename_agent", { agent, name }),
  setNote: (agent: string, note: string) => invoke<null>("set_note", { agent, note }),
  addressBook: () => invoke<T.Contact[]>("address_book"),
  setContact: (address: string, label: string | null) => invoke<string | null>("set_contact", { address, label }),
  exportLabels: () => invoke<string | null>("export_labels"),
  restoreLabels: () => invoke<T.Restored | null>("restore_labels"),

  freeze: (agents: string[], { channel }: Session, onpart: (part: T.StopPart) => void) =>
    invoke<T.Freeze>("freeze", { agents, channel, parts: new Channel(onpart) }),
  stopWithWallet: (network: string, owner: string, { channel }: Session) =>
    invoke<T.Stop>("stop_with_wallet", { network, owner, channel }),
  freezeWithWallet: (network: string, owner: string, { channel }: Session) =>
    invoke<T.Stop>("freeze_with_wallet", { network, owner, channel }),
  guardians: (network: string | null) => invoke<T.GuardianReport[]>("guardians", { network }),
  namedGuardians: (network: string, owner: string) => invoke<string[]>("named_guardians", { network, owner }),
  replaceGuardian: () => invoke<string>("replace_guardian"),
  setTripwires: (agent: string, tripwires: T.TripwireSettings) => invoke<null>("set_tripwires", { agent, tripwires }),
  watchStates: () => invoke<T.WatchState[]>("watch_states"),
  lastDay: () => invoke<T.Recap[]>("last_day"),
  saveStopCard: () => invoke<string | null>("save_stop_card"),
  saveReport: (agent: string, days: number) => invoke<string | null>("save_report", { agent, days }),
};
