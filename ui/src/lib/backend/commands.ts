// Generated from the shell's commands by src-tauri/src/typescript.rs.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { Session } from "./session";
import type { About, ActivityFilter, ActivityReport, AddedChannel, Addition, AgentView, AnyOrder, AssetView, ChainGptView, ChannelView, Connection, Contact, Diagnosis, Draft, ExportFormat, FieldCheck, FormCheck, Freeze, Funding, FundingAdvice, GatewayView, GuardianReport, HandoffTarget, HoldStatus, HoldView, KnownSafe, LaterOrder, McpClient, NetworkReport, NetworkSettings, NetworkView, NewChannel, News, OpenOrder, OpenedOrder, Order, OtherStop, Outcome, Overview, OwnerNotice, PolicyForm, Recap, RecipientList, Remedy, Reply, Restored, Review, Role, Rotate, Route, SafeView, SafeWait, Signing, SpendingReport, Stop, StopPart, TeamView, TripwireSettings, UpdateOffer, UpgradeAdvice, WalletAccount, WalletChoice, WalletKind, WalletView, WatchState } from "./types";

export const backend = {
  about: (checks: boolean | null) => invoke<About>("about", { checks }),
  acceptPolicyFile: (agent: string, fingerprint: string) => invoke<null>("accept_policy_file", { agent, fingerprint }),
  activity: (filter: ActivityFilter, most: number) => invoke<ActivityReport>("activity", { filter, most }),
  /** With `from_file` the owner picks a handoff or a policy file. `null` if they close the dialog. */
  addAgent: (addition: Addition, fromFile: boolean) => invoke<AgentView | null>("add_agent", { addition, fromFile }),
  addAlertChannel: (to: NewChannel) => invoke<AddedChannel>("add_alert_channel", { to }),
  addHold: () => invoke<HoldView | null>("add_hold"),
  addNetwork: (settings: NetworkSettings) => invoke<NetworkView>("add_network", { settings }),
  addressBook: () => invoke<Array<Contact>>("address_book"),
  /** A failed stop shows one, so it doesn't depend on the data folder. */
  addressCode: (address: string) => invoke<Array<Array<boolean>>>("address_code", { address }),
  agentNames: () => invoke<Array<string>>("agent_names"),
  agentStatus: (agent: string) => invoke<Array<AgentView>>("agent_status", { agent }),
  agents: () => invoke<Array<AgentView>>("agents"),
  alertChannels: () => invoke<Array<ChannelView>>("alert_channels"),
  answer: (session: number, reply: Reply) => invoke<null>("answer", { session, reply }),
  apply: (review: string, acknowledged: Array<string>, session: Session) => invoke<Outcome>("apply", { review, acknowledged, channel: session.channel }),
  cancel: (session: number) => invoke<null>("cancel", { session }),
  /** One turn of reading, so that leaving the screen ends it. Returns whether that was all. */
  catchUp: (agent: string | null, retry: boolean) => invoke<boolean>("catch_up", { agent, retry }),
  checkAgent: (network: string, name: string, agentAddress: string) => invoke<FieldCheck>("check_agent", { network, name, agentAddress }),
  checkForm: (network: string, route: Route, form: PolicyForm, agent: string | null) => invoke<FormCheck>("check_form", { network, route, form, agent }),
  checkFunding: (network: string, funding: Funding) => invoke<FieldCheck>("check_funding", { network, funding }),
  checkNetwork: (network: string) => invoke<NetworkReport>("check_network", { network }),
  /** As `suggest_destination`, but the owner chooses. `null` if they close the dialog. */
  chooseDestination: (agent: string | null) => invoke<string | null>("choose_destination", { agent }),
  /** `handoff` is one that was saved since the app started. */
  connectClient: (handoff: string, client: McpClient) => invoke<null>("connect_client", { handoff, client }),
  connectWallet: (choice: WalletChoice, session: Session) => invoke<WalletView>("connect_wallet", { choice, channel: session.channel }),
  connection: (agent: string) => invoke<Connection>("connection", { agent }),
  deleteHandoffs: (agent: string) => invoke<Array<string>>("delete_handoffs", { agent }),
  discard: (order: string) => invoke<null>("discard", { order }),
  doctor: (agent: string, session: Session) => invoke<Diagnosis>("doctor", { agent, channel: session.channel }),
  /** Downloads the offer and checks its signature. `percent` gets the progress, where the size is known. */
  downloadUpdate: (version: string, percent: (message: number) => void, session: Session) => invoke<null>("download_update", { version, percent: new Channel(percent), channel: session.channel }),
  exportActivity: (filter: ActivityFilter, format: ExportFormat) => invoke<string | null>("export_activity", { filter, format }),
  exportLabels: () => invoke<string | null>("export_labels"),
  /** `null` if there is nothing newer. */
  findUpdate: () => invoke<UpdateOffer | null>("find_update"),
  followNews: (channel: (message: News) => void) => invoke<null>("follow_news", { channel: new Channel(channel) }),
  forgetReads: () => invoke<null>("forget_reads"),
  /** With no names, every agent. */
  freeze: (agents: Array<string>, session: Session, parts: (message: StopPart) => void) => invoke<Freeze>("freeze", { agents, channel: session.channel, parts: new Channel(parts) }),
  freezeWithWallet: (network: string, owner: string, session: Session) => invoke<Stop>("freeze_with_wallet", { network, owner, channel: session.channel }),
  fundingAdvice: (network: string, owner: string) => invoke<FundingAdvice>("funding_advice", { network, owner }),
  guardians: (network: string | null) => invoke<Array<GuardianReport>>("guardians", { network }),
  hasOldAccount: (agent: string) => invoke<boolean>("has_old_account", { agent }),
  hiddenTokens: (network: string, owner: string, funding: Funding) => invoke<Array<AssetView>>("hidden_tokens", { network, owner, funding }),
  holds: () => invoke<Array<HoldStatus>>("holds"),
  importReadiness: (agent: string) => invoke<Connection | null>("import_readiness", { agent }),
  /** Installs what was downloaded. A stop never waits for this, so the restart is a step of its own. */
  installUpdate: () => invoke<null>("install_update"),
  lastDay: () => invoke<Array<Recap>>("last_day"),
  limitsForm: (agent: string) => invoke<PolicyForm>("limits_form", { agent }),
  lists: () => invoke<Array<RecipientList>>("lists"),
  loadPolicy: (network: string, route: Route) => invoke<PolicyForm | null>("load_policy", { network, route }),
  namedGuardians: (network: string, owner: string) => invoke<Array<string>>("named_guardians", { network, owner }),
  networks: () => invoke<Array<NetworkView>>("networks"),
  /** True once, unless the app starts at login already. */
  offersLogin: () => invoke<boolean>("offers_login"),
  /** The web view names a transaction, never a URL. */
  openExplorer: (network: string, transaction: string) => invoke<null>("open_explorer", { network, transaction }),
  /** Checks an order's file, which may then be co-signed. */
  openOrderFile: () => invoke<OpenedOrder | null>("open_order_file"),
  openOrders: () => invoke<Array<OpenOrder>>("open_orders"),
  overview: () => invoke<Overview>("overview"),
  ownerNotices: () => invoke<Array<OwnerNotice>>("owner_notices"),
  plan: (order: AnyOrder, signing: Signing | null, session: Session) => invoke<Review>("plan", { order, signing, channel: session.channel }),
  policyFile: (agent: string) => invoke<ChainGptView>("policy_file", { agent }),
  readSafe: (network: string, safe: string) => invoke<SafeView>("read_safe", { network, safe }),
  recover: (network: string, owner: string) => invoke<Array<AgentView>>("recover", { network, owner }),
  rejectHold: (hold: string) => invoke<HoldView>("reject_hold", { hold }),
  removeAgent: (agent: string) => invoke<null>("remove_agent", { agent }),
  removeAlertChannel: (name: string) => invoke<null>("remove_alert_channel", { name }),
  removeList: (name: string) => invoke<null>("remove_list", { name }),
  renameAgent: (agent: string, name: string) => invoke<null>("rename_agent", { agent, name }),
  replaceGuardian: () => invoke<string>("replace_guardian"),
  restart: () => invoke<null>("restart"),
  restoreLabels: () => invoke<Restored | null>("restore_labels"),
  resume: (order: string, session: Session) => invoke<Review>("resume", { order, channel: session.channel }),
  /** With no names, for every agent. */
  revocations: (agents: Array<string>, withdraw: boolean) => invoke<Array<Order>>("revocations", { agents, withdraw }),
  roleForm: (network: string, role: Role) => invoke<PolicyForm>("role_form", { network, role }),
  rotations: (rotate: Rotate) => invoke<Array<Order>>("rotations", { rotate }),
  /** `id` is an open order's, or its review's. */
  safeWait: (id: string) => invoke<SafeWait | null>("safe_wait", { id }),
  safes: () => invoke<Array<KnownSafe>>("safes"),
  saveDraft: (draft: Draft | null) => invoke<null>("save_draft", { draft }),
  saveForSafe: (order: string) => invoke<string | null>("save_for_safe", { order }),
  /** Returns the orders that would give its agents those recipients. */
  saveList: (name: string, recipients: string, agents: Array<string>) => invoke<Array<Order>>("save_list", { name, recipients, agents }),
  savePolicy: (network: string, route: Route, form: PolicyForm) => invoke<string | null>("save_policy", { network, route, form }),
  saveReport: (agent: string, days: number) => invoke<string | null>("save_report", { agent, days }),
  saveStopCard: () => invoke<string | null>("save_stop_card"),
  saveSupportBundle: () => invoke<string | null>("save_support_bundle"),
  /** A file for a session: one that doesn't exist yet, or with `choose` the owner's choice. */
  sessionDestination: (agent: string, choose: boolean) => invoke<string | null>("session_destination", { agent, choose }),
  setContact: (address: string, label: string | null) => invoke<string | null>("set_contact", { address, label }),
  setNetwork: (settings: NetworkSettings) => invoke<NetworkView>("set_network", { settings }),
  setNote: (agent: string, note: string) => invoke<null>("set_note", { agent, note }),
  setTripwires: (agent: string, tripwires: TripwireSettings) => invoke<null>("set_tripwires", { agent, tripwires }),
  spending: (agent: string, days: number) => invoke<SpendingReport>("spending", { agent, days }),
  startAtLogin: (enabled: boolean) => invoke<null>("start_at_login", { enabled }),
  startPractice: (session: Session) => invoke<null>("start_practice", { channel: session.channel }),
  startsAtLogin: () => invoke<boolean>("starts_at_login"),
  stopWithOwner: (agent: string, session: Session) => invoke<OtherStop>("stop_with_owner", { agent, channel: session.channel }),
  stopWithWallet: (network: string, owner: string, session: Session) => invoke<Stop>("stop_with_wallet", { network, owner, channel: session.channel }),
  /** A file for one agent's handoff, or with no agent a folder for several. */
  suggestDestination: (agent: string | null) => invoke<string>("suggest_destination", { agent }),
  switchGateway: (enabled: boolean | null) => invoke<GatewayView>("switch_gateway", { enabled }),
  /** Returns how the order that the file came from stands now. */
  takeSignatures: () => invoke<SafeWait | null>("take_signatures"),
  takeoverOrders: (network: string, owner: string, heir: string) => invoke<Array<LaterOrder>>("takeover_orders", { network, owner, heir }),
  teams: () => invoke<Array<TeamView>>("teams"),
  testAlertChannel: (name: string) => invoke<null>("test_alert_channel", { name }),
  /** With no names, for every agent that needs it. */
  topUpOrders: (agents: Array<string>) => invoke<Array<Order>>("top_up_orders", { agents }),
  unfreezeOrders: (agents: Array<string>) => invoke<Array<Order>>("unfreeze_orders", { agents }),
  unstick: (order: string, remedy: Remedy, session: Session) => invoke<Review>("unstick", { order, remedy, channel: session.channel }),
  upgradeAdvice: () => invoke<Array<UpgradeAdvice>>("upgrade_advice"),
  upgradeOrders: (agents: Array<string>, handoff: HandoffTarget) => invoke<Array<LaterOrder>>("upgrade_orders", { agents, handoff }),
  useSafe: (network: string, safe: string, wallet: string) => invoke<SafeView>("use_safe", { network, safe, wallet }),
  usesPractice: () => invoke<boolean>("uses_practice"),
  walletAccounts: (kind: WalletKind, network: string, page: number, session: Session) => invoke<Array<WalletAccount>>("wallet_accounts", { kind, network, page, channel: session.channel }),
  wallets: () => invoke<Array<WalletView>>("wallets"),
  watchStates: () => invoke<Array<WatchState>>("watch_states"),
};
