// Generated from the shell's commands by src-tauri/src/typescript.rs.

export type About = { version: string, 
/**
 * Whether it looks for updates by itself. `None` where the build has none.
 */
checks: boolean | null, };

export type Action = "transfer" | "swap" | "wrap" | "liquidity" | "lend";

export type ActivityEntry = { 
/**
 * The agent's own words.
 */
memo: string | null, time: string, 
/**
 * `None` for an order that concerns no one agent.
 */
agent: string | null, network: string, kind: ActivityKind, 
/**
 * For programs: "pay", "swap", "freeze", or for a denial its rule.
 */
what: string, 
/**
 * Words that lead up to the party: "Paid 10 USDC to".
 */
text: string, party: Party | null, amounts: Array<Quantity>, transaction: string | null, 
/**
 * The transaction's page, where the network has an explorer.
 */
link: string | null, };

export type ActivityFilter = { agent: string, kind: ActivityKind | null, 
/**
 * An address, or its label in the address book.
 */
party: string, 
/**
 * The first and the last UTC day, as 2027-06-30.
 */
since: string, until: string, 
/**
 * An earlier page's `next`.
 */
before: string | null, };

export type ActivityKind = "action" | "order" | "denial";

export type ActivityReport = { 
/**
 * Newest first.
 */
rows: Array<ActivityEntry>, 
/**
 * The filter's `before` for the next page, if there is one.
 */
next: string | null, gaps: Array<HistoryGap>, };

export type AddedChannel = { channel: ChannelView, 
/**
 * Only for a topic that the app has just made. It is never given out again.
 */
subscription: Subscription | null, };

export type Addition = { name: string, kind: AgentKind, 
/**
 * With a handoff, blank is whichever network has its account.
 */
network: string, account: string, 
/**
 * Blank is a hosted account's newest, where the chain lists them.
 */
permission: string, service: ServiceChoice, };

export type AgentKind = "own" | "hosted" | "nexus" | "chaingpt";

export type AgentState = "pending" | "active" | "frozen" | "revoked" | "expired" | "unknown";

export type AgentView = { gasIsStranded: boolean, budgets: Array<BudgetView>, relayed: boolean, name: string, kind: AgentKind, 
/**
 * `None` for our own kind.
 */
elsewhere: Elsewhere | null, 
/**
 * What an agent's kind doesn't have is blank: a policy file has no network, and sessions no one signer.
 */
network: string, networkLabel: string, practice: boolean, owner: string, account: string, 
/**
 * Its place in the owner's list, from one, by which a statement on many agents names it.
 */
number: number | null, signer: string, permissionId: string, route: Route, state: AgentState, 
/**
 * The limits as a sentence, as of `read_at`.
 */
summary: string | null, details: Array<Line>, 
/**
 * What the agent may spend, then whatever else the account holds. Empty when the state is unknown.
 */
assets: Array<Holding>, gas: GasMoney | null, 
/**
 * When the daily limits start afresh.
 */
resetsAt: string | null, 
/**
 * `None` for never, or unknown.
 */
expiresAt: string | null, 
/**
 * Whether it is time to renew.
 */
expiresSoon: boolean, handoffSaved: boolean, connection: Connection, list: Membership | null, note: string, tripwires: Tripwires, 
/**
 * Set if it has tripwires that nothing on this computer is watching.
 */
unwatchedSince: string | null, 
/**
 * When the chain last answered for this agent.
 */
readAt: string | null, 
/**
 * Why the state is unknown.
 */
problem: string | null, 
/**
 * Only while the state is unknown: how things stood at `read_at`.
 */
lastKnown: LastKnown | null, };

export type Alert = { agent: string, network: string, account: string, 
/**
 * "burst", "stray", "newPayee" or "denials". It is "stop" where the chain has undone a stop, and when that
 * holds again, and where the watch has answered an old stop card. It is "owner" for a change of owner.
 */
tripwire: string, 
/**
 * Whether the chain shows that the response froze the agent.
 */
frozen: boolean, message: string, };

export type Allowance = { cap: Money, left: Money, };

export type AnyOrder = Order | LaterOrder;

export type AssetForm = { 
/**
 * A symbol, `native`, or a token's address.
 */
asset: string, perTx: CapForm, daily: CapForm, total: CapForm, txCount: CapForm, 
/**
 * Whether `askFrom` applies.
 */
askFirst: boolean, askFrom: string, 
/**
 * A price feed's address; blank is the network's own.
 */
feed: string, feedMaxAge: string, };

export type AssetView = { symbol: string, address: string, decimals: number, };

export type BudgetForm = { 
/**
 * A symbol, `native`, or a token's address. Null is dollars across all assets.
 */
asset: string | null, 
/**
 * A recipient's address. Null counts all spending.
 */
payee: string | null, period: Period, 
/**
 * In whole tokens or dollars. Blank is nothing.
 */
amount: string, };

export type BudgetView = { 
/**
 * "200 USDC a month to The printer".
 */
text: string, 
/**
 * The asset's address. `None` is dollars, across all assets.
 */
asset: string | null, 
/**
 * `None` counts all spending.
 */
payee: Party | null, period: Period, cap: Money, spent: Money, left: Money, 
/**
 * `None` for a limit on one transaction.
 */
resetsAt: string | null, 
/**
 * Whether it is what stops the agent first: no other limit on the same spending is known to leave less.
 */
binds: boolean, };

export type CapForm = { text: string, unlimited: boolean, };

export type ChainGptBlock = "general" | "evm" | "solana" | "tron" | "erc4337";

export type ChainGptField = { 
/**
 * Its place in the file, such as `solana.allowedPrograms`.
 */
key: string, block: ChainGptBlock, label: string, hint: string, kind: ChainGptFieldKind, 
/**
 * As the owner would type it. Sending it back changes nothing, unless it is `invalid`.
 */
value: string, 
/**
 * Whether what the file has here needs typing again.
 */
invalid: boolean, };

export type ChainGptFieldKind = "switch" | "amount" | "number" | "allowList" | "blockList";

export type ChainGptState = "running" | "killSwitch" | "corrupt" | "missing";

export type ChainGptView = { fingerprint: string, state: ChainGptState, summary: string, 
/**
 * The limits in the file. Empty if it is missing or corrupt, because then none of them applies.
 */
details: Array<Line>, warnings: Array<Warning>, 
/**
 * Empty if the file can't be edited here.
 */
fields: Array<ChainGptField>, };

export type Change = { label: string, before: string, after: string, 
/**
 * Whether the agent could then do something that it can't now. In doubt, it is.
 */
looser: boolean, };

export type ChannelView = { name: string, 
/**
 * As in [`NewChannel`]. `None` if its file can't be read.
 */
kind: string | null, 
/**
 * A host, or whose Telegram chat it is.
 */
place: string, hasButton: boolean, 
/**
 * Alerts that the service hasn't taken yet.
 */
waiting: number, sentAt: string | null, problem: string | null, };

export type Check = { name: string, ok: boolean, detail: string, };

export type Connection = { 
/**
 * When it first showed that it holds its present key.
 */
since: string | null, 
/**
 * Whether this computer holds that key too.
 */
keyHeld: boolean, 
/**
 * Once it is connected: its handoffs that are still where they were saved.
 */
leftoverHandoffs: Array<string>, 
/**
 * For an agent on a server: the command that lets it reach the gateway.
 */
tunnel: string | null, };

export type Contact = { address: string, label: string, 
/**
 * Set if the address merely looks like another that this computer knows.
 */
warning?: string, };

export type Diagnosis = { 
/**
 * Whether every check passed, or only warned.
 */
ready: boolean, checks: Array<Symptom>, };

export type Draft = { 
/**
 * The wizard's own name for the step that was open.
 */
step: string, setup: Setup, };

export type Echo = { 
/**
 * The field's path in the form, such as `assets.0.perTx`.
 */
field: string, text: string, };

export type Elsewhere = { 
/**
 * What its kind can't do, or this app can't do for it.
 */
cannot: Array<string>, warnings: Array<Warning>, sessions: Array<SessionView>, 
/**
 * With the EntryPoint, for fees.
 */
deposit: Money | null, 
/**
 * ChainGPT's policy file.
 */
file: string | null, };

export type ExportFormat = "csv" | "json";

export type FieldCheck = { echoes: Array<Echo>, errors: Array<FieldError>, };

export type FieldError = { 
/**
 * The field's path in the form, such as `assets.0.perTx`.
 */
field: string, code: string, message: string, };

export type FormCheck = { summary: string | null, details: Array<Line>, worstCase: Array<Line>, echoes: Array<Echo>, errors: Array<FieldError>, warnings: Array<Warning>, };

export type Freeze = { stops: Array<Stop>, others: Array<OtherStop>, };

export type Funding = { 
/**
 * For the account to spend.
 */
assets: Array<Payment>, 
/**
 * For the agent key's network fees. Blank is none; at setup, `None` is the suggested amount.
 */
agentGas: string | null, 
/**
 * For the account's EntryPoint deposit. Blank is none.
 */
deposit: string, };

export type FundingAdvice = { 
/**
 * The owner's balance of each of the network's assets, in their order. `None` couldn't be read.
 */
balances: Array<Money | null>, 
/**
 * For the agent key, on the direct route.
 */
suggestedAgentGas: Money, };

export type GapReason = "unread" | "failed" | "noLogs" | "pruned" | "unconfirmed" | "unlogged";

export type GasMoney = { 
/**
 * The account's own coin, which pays the fees on the bundler route once the deposit is gone.
 */
account: Money, 
/**
 * Pays the fees on the direct route.
 */
agentKey: Money, 
/**
 * Whether this computer still holds that key.
 */
agentKeyHeld: boolean, 
/**
 * Keys that were rotated out with gas left on them.
 */
oldKeys: Array<OldKey>, 
/**
 * The account's EntryPoint deposit, which pays them on the bundler route.
 */
deposit: Money, 
/**
 * The most that the bundler route may still cost. `None` on the direct route.
 */
budgetLeft: Money | null, 
/**
 * Roughly how many payments that is good for, at today's fees. `None` if they couldn't be read.
 */
operationsLeft: number | null, low: boolean, };

export type GatewayView = { 
/**
 * Whether the app serves it while it is open.
 */
enabled: boolean, url: string, 
/**
 * Why it isn't running, though it is enabled.
 */
problem: string | null, };

export type GuardianReport = { troubles: Array<GuardianTrouble>, 
/**
 * Its gas pays for stopping every agent there at up to this many times the present fee. `None` is unknown.
 */
covers: number | null, network: string, networkLabel: string, practice: boolean, address: string, 
/**
 * `None` couldn't be read; `problem` says why.
 */
balance: Money | null, 
/**
 * What it should hold at today's fees.
 */
reserve: Money | null, low: boolean, 
/**
 * Whether every owner with agents here has named it as a guardian. `None` is unknown, or no agents.
 */
canFreeze: boolean | null, 
/**
 * Why its key may be stolen. It then gets no more gas.
 */
suspicion: string | null, problem: string | null, };

export type GuardianTrouble = "suspect" | "unreadable" | "notNamed" | "empty" | "low";

export type HandoffTarget = { path: string, 
/**
 * Whether a file already at `path` may be replaced.
 */
replace: boolean, 
/**
 * The owner's consent that the agent checks each action against the account itself, where its
 * tools would stop at "unknown".
 */
allowSimulation: boolean, };

export type Health = "pass" | "warn" | "fail";

export type HistoryGap = { agent: string, network: string, 
/**
 * `None` is from the account's creation.
 */
since: string | null, 
/**
 * `None` is until now: the account hasn't been looked at, so the amounts aren't known either.
 */
until: string | null, reason: GapReason, 
/**
 * What the account's counters say that the agent spent, beyond the rows.
 */
spent: Array<Quantity>, 
/**
 * What left the account otherwise, beyond the rows.
 */
withdrawn: Array<Quantity>, 
/**
 * How many of the owner's orders, and freezes, have no row.
 */
orders: number, 
/**
 * Whether the spending by day may be wrong in this period.
 */
hidesSpending: boolean, 
/**
 * Of the period's blocks.
 */
percentRead: number, 
/**
 * In sentences: what is missing, why, and how to get it.
 */
what: string, why: string, remedy: string, };

export type HoldStatus = { 
/**
 * The agent's own words.
 */
memo: string | null, 
/**
 * Whether approving it makes the address a recipient, and lets no action through. Its amount is then zero.
 */
addsPayee: boolean, id: string, agent: string, amount: Money, 
/**
 * The payee or protocol.
 */
to: string, toLabel: string | null, 
/**
 * What simulating it showed when it was filed.
 */
effects: Array<string>, warning: string | null, filedAt: string, };

export type HoldView = { id: string, agent: string, amount: Money, 
/**
 * The payee or protocol.
 */
to: string, toLabel: string | null, 
/**
 * What simulating it showed when it was filed.
 */
effects: Array<string>, warning: string | null, filedAt: string, };

export type Holding = { symbol: string, 
/**
 * The zero address for the network's own coin.
 */
address: string, decimals: number, 
/**
 * `None` if it couldn't be read.
 */
balance: Money | null, 
/**
 * `None` if the agent may not spend this asset.
 */
quota: Quota | null, 
/**
 * Whether the agent is active, and its limits let this asset leave.
 */
spendable: boolean, };

export type HostedSetup = { name: string, network: string, 
/**
 * The address of an enrolled wallet.
 */
owner: string, 
/**
 * The agent's own address. Blank has a key generated.
 */
agentAddress: string, limits: Limits, service: ServiceChoice, };

export type KnownSafe = { network: string, address: string, 
/**
 * The co-signer that signs on this computer.
 */
wallet: string, };

export type LastKnown = { state: AgentState, assets: Array<Holding>, gas: GasMoney, };

export type LaterOrder = { "kind": "upgrade", agents: Array<string>, 
/**
 * A file for one agent, or a folder.
 */
handoff: HandoffTarget, } | { "kind": "withdrawFromOldAccount", agent: string, 
/**
 * Addresses of tokens to take too, that neither the limits nor the network list.
 */
tokens: Array<string>, } | { "kind": "trust", network: string, owner: string, 
/**
 * Without them, those of the owner's agents that are yet to move.
 */
limits: Limits | null, } | { "kind": "enrollSafe", network: string, safe: string, enrolled: boolean, } | { "kind": "cosign", file: string, 
/**
 * The address of an enrolled wallet.
 */
wallet: string, } | { "kind": "withdrawAmount", agent: string, 
/**
 * As in "50 USDC".
 */
amount: string, } | { "kind": "team", network: string, 
/**
 * The address that signs.
 */
wallet: string, order: TeamOrder, } | { "kind": "approveAsMember", hold: string, wallet: string, } | { "kind": "execute", agent: string, to: string, value: string, data: string, };

export type Limits = { "form": PolicyForm };

export type Line = { label: string, text: string, };

export type McpClient = "claudeDesktop" | "claudeCode" | "cursor" | "codex";

export type MemberLimits = { each: Money, daily: Money, leftToday: Money, };

export type MemberView = { address: string, label: string | null, 
/**
 * Whether it is this computer's guardian.
 */
thisComputer: boolean, freezes: boolean, approves: MemberLimits | null, };

export type Membership = { name: string, 
/**
 * Whether the chain has the list's addresses. `None` if it couldn't be read.
 */
current: boolean | null, };

export type Money = { 
/**
 * In base units: "10500000".
 */
units: string, 
/**
 * In words: "10.5 USDC".
 */
text: string, };

export type NetworkReport = { shortcomings: Array<Shortcoming>, network: string, ok: boolean, 
/**
 * Whether the first setup here has to deploy the contracts.
 */
firstUse: boolean, checks: Array<Check>, };

export type NetworkSettings = { name: string, 
/**
 * The owner's RPC, then its fallbacks.
 */
rpcUrls: string[], 
/**
 * The RPC that handoffs give to agents.
 */
agentRpcUrl: string | null, bundlerUrl: string | null, };

export type NetworkView = { name: string, label: string, chainId: number, practice: boolean, realMoney: boolean, 
/**
 * Hosts only: the rest of a URL may be a credential.
 */
rpcHosts: Array<string>, agentRpcHost: string | null, bundlerHost: string | null, 
/**
 * The network's own coin, then its known tokens.
 */
assets: Array<AssetView>, venues: Array<VenueView>, roles: Array<Role>, 
/**
 * Why the agent's released tools can't execute here.
 */
unsupported: string | null, 
/**
 * Why they can't use the bundler route here.
 */
bundlerUnsupported: string | null, };

export type NewChannel = { "kind": "ntfy", server: string | null, topic: string | null, } | { "kind": "telegram", api: string | null, token: string, } | { "kind": "slack", url: string, } | { "kind": "discord", url: string, } | { "kind": "webhook", url: string, };

export type News = { "kind": "alert", "what": Alert } | { "kind": "notices" } | { "kind": "wentUnwatched", "what": Array<AgentView> } | { "kind": "waiting", "what": string | null } | { "kind": "stopping" } | { "kind": "stopped", "what": Freeze } | { "kind": "stopFailed", "what": OwnerError };

export type OldKey = { address: string, gas: Money, 
/**
 * Whether this computer still holds it. If not, only whoever has the key can move the gas.
 */
held: boolean, };

export type OpenOrder = { id: string, title: string, network: string, agents: Array<string>, startedAt: string, 
/**
 * Sent but not confirmed: it can be sped up or cancelled.
 */
waitingTransaction: string | null, };

export type OpenedOrder = { file: string, order: OrderFileView, };

export type Order = { "kind": "setup" } & Setup | { "kind": "fund", agent: string, funding: Funding, } | { "kind": "changeLimits", agent: string, limits: Limits, } | { "kind": "renew", agent: string, 
/**
 * A date, a time or a span.
 */
until: string, } | { "kind": "setRecipients", agents: Array<string>, recipients: Array<string>, } | { "kind": "topUp", agents: Array<string>, } | { "kind": "rotate" } & Rotate | { "kind": "unfreeze", agents: Array<string>, } | { "kind": "fundGuardian", network: string, owner: string, amount: string, } | { "kind": "returnGuardianGas", network: string, owner: string, } | { "kind": "changeGuardians", network: string, owner: string, address: string, remove: boolean, } | { "kind": "approve", hold: string, } | { "kind": "revoke", agents: Array<string>, withdraw: boolean, } | { "kind": "withdraw", agents: Array<string>, 
/**
 * Addresses of tokens to take too, that neither the limits nor the network list.
 */
tokens?: Array<string>, } | { "kind": "export", agent: string, handoff: HandoffTarget, } | { "kind": "createHosted" } & HostedSetup | { "kind": "createNexus", name: string, network: string, owner: string, } | { "kind": "installModule", agent: string, module: SessionModule, } | { "kind": "grantSession" } & SessionGrant | { "kind": "revokeSessions", agent: string, sessions: Array<string>, } | { "kind": "editPolicyFile", agent: string, 
/**
 * Of the file as it was shown. Blank takes it as it is now.
 */
fingerprint: string, 
/**
 * Each field's new text, by its key.
 */
fields: { [key in string]: string }, };

export type OrderFileView = { network: string, safe: string, signatures: Signatures, };

export type OtherStop = { holds: boolean, name: string, kind: AgentKind, 
/**
 * True only if the chain, or a fresh read of its policy file, says so.
 */
stopped: boolean, 
/**
 * It takes a device or a management key: go on with `Owner::stop_with_owner`.
 */
needsOwner: boolean, 
/**
 * Why it isn't known to be stopped.
 */
problem: OwnerError | null, transactions: Array<string>, confirmations: number, 
/**
 * What the stop doesn't end.
 */
warnings: Array<Warning>, };

export type Outcome = { 
/**
 * False if a transaction was sent but isn't confirmed yet: resume the order later.
 */
confirmed: boolean, 
/**
 * True if the owner's cancellation was mined, which ends the order.
 */
cancelled: boolean, transactions: Array<string>, 
/**
 * How many times the owner approved on the wallet.
 */
confirmations: number, handoffs: Array<SavedHandoff>, sessions: Array<SavedSession>, };

export type Overview = { agents: Array<AgentView>, orders: Array<OpenOrder>, standingStops: Array<StandingStop>, draft: Draft | null, networks: Array<NetworkView>, };

export type OwnerChange = { to: Party, 
/**
 * From when the new owner can take over.
 */
readyAt: string, 
/**
 * Whether that time has come, by the chain's clock.
 */
ready: boolean, accepted: boolean, 
/**
 * Whether the recovery address asked for it, and not the owner.
 */
byRecovery: boolean, };

export type OwnerError = { code: string, message: string, };

export type OwnerNotice = { network: string, 
/**
 * As this computer lists them.
 */
owner: string, to: string, 
/**
 * From when they can be taken over. `None` if they have been.
 */
from: string | null, message: string, };

export type Party = { address: string, label: string | null, };

export type PathScheme = "ledgerLive" | "bip44" | "legacy";

export type Payment = { 
/**
 * A symbol or a token's address. Blank if `amount` names it, as in "100 USDC".
 */
asset: string, 
/**
 * Blank is none.
 */
amount: string, };

export type Period = "action" | "hour" | "day" | "week" | "month";

export type PolicyForm = { budgets: Array<BudgetForm>, 
/**
 * The assets that count as 1 dollar, whatever their feed. Read only with a budget in dollars.
 */
oneDollar: Array<string>, 
/**
 * Payees' names, by address.
 */
names: { [key in string]: string }, actions: Array<Action>, assets: Array<AssetForm>, 
/**
 * Whether the agent may pay any address, whatever `recipients` holds.
 */
anyone: boolean, 
/**
 * A pasted list of addresses.
 */
recipients: string, venues: Array<VenueForm>, 
/**
 * In percent.
 */
maxSlippage: string, noPriceFloor: boolean, 
/**
 * Read on the bundler route only.
 */
gasBudget: string, 
/**
 * Whether `activeFrom` and `activeUntil`, which are in UTC, apply.
 */
limitHours: boolean, activeFrom: string, activeUntil: string, expiry: string, };

export type Preview = { 
/**
 * In the order of the device's screens. Nothing is shortened.
 */
lines: Array<PreviewLine>, 
/**
 * What the device leaves out or shows differently.
 */
notes: Array<string>, 
/**
 * Whether the owner can't check on the device what this does.
 */
blind: boolean, };

export type PreviewLine = { label: string, value: string, };

export type Progress = { 
/**
 * An index into the review's steps.
 */
step: number | null, stage: Stage, message: string, };

export type Quantity = { 
/**
 * The zero address for the network's own coin.
 */
asset: string, symbol: string, 
/**
 * In base units.
 */
units: string, 
/**
 * In whole tokens: "1304.5".
 */
number: string, };

export type Question = { "kind": "pin" } | { "kind": "walletPassphrase", onDevicePossible: boolean, } | { "kind": "keyPassphrase", isNew: boolean, } | { "kind": "managementKey" } | { "kind": "runtimeKey" };

export type Quota = { maxPerTx: Money | null, maxDaily: Money | null, spentToday: Money, leftToday: Money | null, leftInTotal: Money | null, transactionsLeftToday: number | null, };

export type Recap = { agent: string, since: string, 
/**
 * Of each asset, in payments and all other actions.
 */
spent: Array<Money>, actions: number, 
/**
 * The new ones first, then those paid most often.
 */
payees: Array<RecapPayee>, denials: number, 
/**
 * Those that may hide spending. With any, the figures are only what could be read.
 */
gaps: Array<HistoryGap>, unusual: Array<Unusual>, };

export type RecapPayee = { party: Party, paid: Array<Money>, payments: number, 
/**
 * Whether the stored history has no earlier payment to it.
 */
isNew: boolean, };

export type RecipientList = { name: string, recipients: Array<Party>, 
/**
 * The agents that follow it.
 */
agents: Array<string>, };

export type Remedy = "speedUp" | "cancel";

export type Reply = { "text": string } | "onDevice";

export type Response = "off" | "notify" | "freeze";

export type Restored = { agents: number, contacts: number, 
/**
 * Named in the file, but not recovered on this computer yet.
 */
notListed: Array<string>, };

export type Review = { maySwitch: boolean, 
/**
 * The owner, if that is a Safe.
 */
safe?: string, 
/**
 * By the code of the error, should applying it fail.
 */
waysOn: { [key in string]: Array<WayOn> }, 
/**
 * Names this review, and so these bytes, in `Owner::apply`.
 */
id: string, title: string, 
/**
 * Blank for a change to a policy file.
 */
networkLabel: string, practice: boolean, 
/**
 * `None` where no wallet has a part in it.
 */
wallet: WalletView | null, 
/**
 * `None` where there is no choice, as for a plain transfer.
 */
signing: Signing | null, 
/**
 * How many times the owner has yet to approve on the wallet.
 */
confirmations: number, steps: Array<StepReview>, 
/**
 * The most that the unsigned steps can cost in network fees.
 */
maxFee: Money, warnings: Array<Warning>, };

export type Role = "payer" | "trader" | "custom";

export type Rotate = { agents: Array<string>, 
/**
 * One agent's own new address. Blank has keys generated.
 */
agentAddress: string, 
/**
 * Whether frozen agents may then act again.
 */
unfreeze: boolean, 
/**
 * For each new key on the direct route. Blank is none, and `None` the suggested amount.
 */
agentGas: string | null, 
/**
 * A file for one agent, or a folder. Without it, export the handoffs afterwards.
 */
handoff: HandoffTarget | null, };

export type Route = "direct" | "bundler";

export type SafeView = { network: string, address: string, cosigners: Array<string>, 
/**
 * How many of them must sign.
 */
threshold: number, 
/**
 * Whether they may give orders in words.
 */
enrolled: boolean, hasGuard: boolean, };

export type SafeWait = { order: string, title: string, safe: string, networkLabel: string, 
/**
 * A name for its file.
 */
fileName: string, 
/**
 * `None` where it waits for the Safe to run a batch from its Transaction Builder.
 */
signatures: Signatures | null, 
/**
 * Whether the Safe has done its part, so that resuming the order takes it further.
 */
isReady: boolean, };

export type SavedHandoff = { agent: string, kind: AgentKind, path: string, 
/**
 * For the owner to paste to the agent. It holds no secret.
 */
messageForAgent: string, };

export type SavedSession = { id: string, path: string, };

export type ServiceChoice = { 
/**
 * Blank is the vendor's.
 */
apiUrl: string, signIn: SignIn, };

export type SessionEvent = { "progress": Progress } | { "question": Question };

export type SessionGrant = { agent: string, module: SessionModule, 
/**
 * The agent's own address. Blank has a key generated, which goes in the file.
 */
agentAddress: string, 
/**
 * For the session's whole life: "100 USDC", "0.1 ETH".
 */
caps: Array<string>, until: string, 
/**
 * Blank is no limit.
 */
uses: string, 
/**
 * An address to pay the coin to, or a function: "0x…:deposit(uint256)".
 */
targets: Array<string>, 
/**
 * Where to save the session's file.
 */
path: string, replace: boolean, };

export type SessionModule = "older" | "newer";

export type SessionView = { id: string, module: SessionModule, 
/**
 * Whether its key can still do anything.
 */
live: boolean, 
/**
 * Whether the caps are the whole truth.
 */
capped: boolean, summary: string, caps: Array<Allowance>, details: Array<Line>, };

export type Setup = { name: string, network: string, 
/**
 * The address of an enrolled wallet.
 */
owner: string, 
/**
 * The agent's own address. Blank has a key generated.
 */
agentAddress: string, 
/**
 * Whether this computer keeps its copy of a generated key once the agent has shown that it holds it.
 */
keepKey: boolean, 
/**
 * Whether the agent runs on another machine, and so needs a tunnel to the gateway.
 */
onServer: boolean, limits: Limits, route: Route, funding: Funding, 
/**
 * Where to save the handoff. Without it, export the handoff afterwards.
 */
handoff: HandoffTarget | null, 
/**
 * In place of the network's bundler. JSON says only whether it is the gateway: see [`Setup::relayed`].
 */
relayed?: boolean, };

export type Shortcoming = { of: string, code: string, what: string, 
/**
 * What it costs the owner.
 */
cost: string, };

export type SignIn = "wallet" | "key";

export type Signatures = { signed: Array<string>, 
/**
 * The Safe's other co-signers.
 */
unsigned: Array<string>, 
/**
 * How many more it takes.
 */
missing: number, 
/**
 * When the order becomes void.
 */
deadline: string, };

export type Signing = "readable" | "direct";

export type Spending = { asset: string, symbol: string, 
/**
 * Every UTC day of the period, oldest first.
 */
days: Array<SpendingDay>, total: Money, };

export type SpendingDay = { date: string, spent: Money, };

export type SpendingReport = { spending: Array<Spending>, gaps: Array<HistoryGap>, };

export type Stage = "preparing" | "signing" | "sending" | "confirming" | "done";

export type StandingStop = { forWallet: Stop, network: string, networkLabel: string, owner: string, 
/**
 * Those on this computer that are waiting for it.
 */
agents: Array<string>, everyone: boolean, askedAt: string, 
/**
 * Why the guardian couldn't send it, when this process last tried.
 */
problem: string | null, };

export type StepReview = { title: string, sentence: string, 
/**
 * For a step that sets limits: the most that the agent could cost.
 */
worstCase: Array<string>, 
/**
 * For a step that changes limits: before and after.
 */
comparison: Array<Change>, 
/**
 * Whose balance changes, and by how much: "+100 USDC".
 */
changes: Array<Line>, details: Array<Line>, maxFee: Money | null, 
/**
 * What the wallet will show. `None` unless this step is a confirmation to come.
 */
device: Preview | null, 
/**
 * For a token transfer: the address to which the token could be sent from another wallet instead.
 */
fundFromElsewhere: string | null, 
/**
 * Such a step needs nothing of the owner.
 */
byGuardian: boolean, state: StepState, };

export type StepState = "unsigned" | "signed" | "done";

export type Stop = { holds: boolean, network: string, networkLabel: string, owner: string, 
/**
 * A transfer of zero from the owner to this address freezes them all, from any wallet app.
 */
hub: string | null, agents: Array<StoppedAgent>, 
/**
 * Every attempt. They share a nonce, so at most one is mined.
 */
transactions: Array<string>, confirmations: number, 
/**
 * Why not every agent is known to be stopped. The code "unconfirmed" means that the stop is sent.
 */
problem: OwnerError | null, 
/**
 * The guardian can't do it: go on with `Owner::stop_with_wallet`.
 */
needsWallet: boolean, };

export type StopPart = { "own": Stop } | { "other": OtherStop };

export type StoppedAgent = { name: string, account: string, 
/**
 * True only if the chain says so.
 */
stopped: boolean, };

export type Subscription = { topic: string, 
/**
 * Subscribes, in ntfy's Android app.
 */
link: string, 
/**
 * The link's QR code, row by row. True is dark.
 */
code: Array<Array<boolean>>, };

export type Symptom = { 
/**
 * "code", "binding", "signer", "validity", "quota", "route" or "funding". "version" is there only
 * as a warning.
 */
code: string, status: Health, message: string, remedy: string | null, };

export type TeamOrder = { "kind": "addMember", address: string, freeze: boolean, 
/**
 * The most for one approval, as in "200 USDC". Blank, with `daily`, for a member who approves nothing.
 */
each: string, daily: string, } | { "kind": "removeMember", address: string, } | { "kind": "freezeAsMember", owner: string, } | { "kind": "setRecovery", address: string | null, } | { "kind": "changeOwner", to: string, } | { "kind": "recoverOwner", owner: string, to: string, } | { "kind": "cancelChange" } | { "kind": "acceptChange", owner: string, } | { "kind": "takeOver", owner: string, };

export type TeamView = { network: string, networkLabel: string, practice: boolean, owner: string, members: Array<MemberView>, 
/**
 * The address that may ask for a new owner.
 */
recovery: Party | null, change: OwnerChange | null, 
/**
 * Why none of that could be read. It is then unknown, not empty.
 */
problem: OwnerError | null, };

export type TripwireSettings = { 
/**
 * Three quarters of a day's cap going within ten minutes.
 */
burst: Response, 
/**
 * The agent's key sending a transaction that isn't to its account.
 */
stray: Response, 
/**
 * A first payment to an address that the agent's limits don't name.
 */
newPayee: Response, 
/**
 * Five denials that the gateway records within ten minutes.
 */
denials: Response, };

export type Tripwires = { 
/**
 * Three quarters of a day's cap going within ten minutes.
 */
burst: Response, 
/**
 * The agent's key sending a transaction that isn't to its account.
 */
stray: Response, };

export type Unusual = { kind: UnusualKind, 
/**
 * A sentence.
 */
text: string, };

export type UnusualKind = "tripwire" | "newPayees" | "highSpending";

export type UpdateOffer = { version: string, notes: string, };

export type UpgradeAdvice = { agent: string, 
/**
 * Whether a known fault lets it lose more than its limits say.
 */
atRisk: boolean, 
/**
 * Sentences, the gravest first.
 */
reasons: Array<string>, 
/**
 * A sentence, if its limits rest on a protocol or a price feed that those contracts don't know.
 */
needsTrust: string | null, };

export type VenueForm = { 
/**
 * A preset's id, or a contract's address.
 */
venue: string, 
/**
 * Needed only for an address that the network doesn't list.
 */
kind: VenueKind | null, };

export type VenueKind = "weth" | "uniswapV3Router" | "uniswapV3Router02" | "pancakeV3Router" | "uniswapV3Positions" | "aaveV3Pool";

export type VenueView = { id: string, label: string, address: string, 
/**
 * The calls that an account recognises there. Every other is denied.
 */
recognises: string, };

export type WalletAccount = { 
/**
 * The schemes that have this path: the first account is the same in two.
 */
schemes: Array<PathScheme>, path: string, address: string, 
/**
 * Of the network's coin. `None` couldn't be read.
 */
balance: Money | null, enrolled: boolean, };

export type WalletChoice = { kind: WalletKind, 
/**
 * A derivation path. Blank is the first account.
 */
path: string, };

export type WalletKind = "practice" | "ledger" | "trezor";

export type WalletView = { kind: WalletKind, model: string, path: string, address: string, };

export type Warning = { code: string, message: string, 
/**
 * Whether the owner must tick it off to go on.
 */
mustAcknowledge: boolean, };

export type WatchState = { agent: string, tripwires: TripwireSettings, 
/**
 * The strongest response that each can have. Off is a tripwire that its kind of account lacks.
 */
strongest: TripwireSettings, 
/**
 * Whether a watch has caught up with it since this program started, and still keeps up.
 */
watched: boolean, };

export type WayOn = "reviewAgain" | "signInWords" | "leaveOutToken" | "signDirectly" | "withdraw";
