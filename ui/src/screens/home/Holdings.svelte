<script lang="ts">
  import type { AgentState, AgentView, GasMoney, Holding, Money, Quota } from "../../lib/backend";
  import { brief, count, fromNow, percent } from "../../lib/words";
  import BudgetMeters from "./BudgetMeters.svelte";

  type Figure = readonly [label: string, money: Money, note?: string];

  const NOT_HELD = " (this computer doesn’t hold that key)";

  interface Props {
    agent: AgentView;
    now: number;
    state: AgentState;
    assets: Holding[];
    gas?: GasMoney;
    /** In place of `gas`, for an agent on another system. */
    deposit?: Money;
    /** The figures are from when the agent was last read. */
    stale?: boolean;
  }

  const { agent, now, state, assets, gas, deposit, stale }: Props = $props();

  const shown = $derived(assets.filter(({ quota, balance }) => quota ?? balance?.units !== "0"));
  const budgets = $derived(stale ? [] : agent.budgets);
  const isBudgeted = (address: string) => budgets.some(({ asset, payee }) => !payee && (asset ?? address) === address);
  const gasFigures = (gas: GasMoney): Figure[] => [
    ["Gas on the agent key", gas.agentKey, agent.gasIsStranded ? NOT_HELD : ""],
    ...gas.oldKeys.map((old) => ["Gas left on an old key", old.gas, old.held ? "" : NOT_HELD] as const),
    ["Deposit", gas.deposit],
    ["In the account", gas.account],
    ...(gas.budgetLeft ? [["Gas budget left", gas.budgetLeft] as const] : []),
  ];
  const gasMoney = $derived<Figure[]>(gas ? gasFigures(gas) : deposit ? [["Deposit", deposit]] : []);

  function otherLimits({ maxPerTx, leftInTotal, transactionsLeftToday }: Quota): string {
    const limits = [
      maxPerTx && `${maxPerTx.text} at a time`,
      transactionsLeftToday !== null && `${count(transactionsLeftToday, "transaction")} left today`,
      leftInTotal && `${leftInTotal.text} left in total`,
    ];
    return limits.filter(Boolean).join(" · ");
  }
</script>

<div class={["holdings", { stale }]}>
  {#if shown.length > 0}
    <table>
      <thead>
        <tr>
          <th scope="col">{stale ? "Balance when last read" : "Balance"}</th>
          <th scope="col">
            {#if state === "active" && agent.kind !== "nexus"}
              Left to spend {stale ? "that day" : "today"}
              {#if agent.resetsAt}<span class="reset">resets {fromNow(agent.resetsAt, now)}</span>{/if}
            {:else}
              <span class="unseen">Left to spend today</span>
            {/if}
          </th>
        </tr>
      </thead>
      <tbody>
        {#each shown as { address, symbol, balance, quota, spendable } (address)}
          <tr>
            <td class="balance">{balance?.text ?? `${symbol}: unknown`}</td>
            <td>
              {#if !spendable || !quota}
                <span class="muted small">{spendable ? "A session can spend this." : "The agent can’t spend this."}</span>
              {:else}
                {#if quota.leftToday && quota.maxDaily}
                  <p><strong>{quota.leftToday.text}</strong> <span class="muted">of {quota.maxDaily.text}</span></p>
                  <div class="meter"><div style:width={percent(quota.leftToday, quota.maxDaily)}></div></div>
                {:else if isBudgeted(address)}
                  <p><strong>As its budgets allow</strong> <span class="muted">· {quota.spentToday.text} spent</span></p>
                {:else}
                  <p><strong>No daily limit</strong> <span class="muted">· {quota.spentToday.text} spent</span></p>
                {/if}
                <p class="muted fine">{otherLimits(quota)}</p>
              {/if}
            </td>
          </tr>
        {/each}
      </tbody>
    </table>
  {:else}
    <p class="muted empty">The account is empty.</p>
  {/if}
  {#if state === "active" && budgets.length > 0}<BudgetMeters {budgets} {now} />{/if}
  <dl class="fine">
    {#each gasMoney as [label, money, note], index (index)}
      <div>
        <dt>{label}</dt>
        <dd title={money.text}>{brief(money)}{note}</dd>
      </div>
    {/each}
    {#if state === "active" && gas && gas.operationsLeft !== null}
      <div>
        <dt>Enough for</dt>
        <dd>{gas.operationsLeft > 1000 ? "over 1,000 payments" : `about ${count(gas.operationsLeft, "payment")}`}</dd>
      </div>
    {/if}
  </dl>
</div>

<style>
  .holdings {
    padding: 0 16px;
    border-radius: var(--radius-small);
    background: var(--ground);
    font-variant-numeric: tabular-nums;
  }
  .stale {
    border: 1px dashed var(--edge);
    background: none;
  }
  .stale .meter div {
    background: var(--edge);
  }
  .empty {
    padding: 12px 0;
    border-bottom: 1px solid var(--line);
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th {
    padding: 12px 0 0;
    color: var(--muted);
    font-size: 12px;
    font-weight: 560;
    text-align: left;
  }
  .reset {
    float: right;
    font-weight: 400;
  }
  td {
    padding: 8px 0 10px;
    border-bottom: 1px solid var(--line);
    vertical-align: baseline;
  }
  .balance {
    padding-right: 16px;
    font-size: 20px;
    font-weight: 560;
    letter-spacing: -0.015em;
  }
  .meter {
    height: 6px;
    margin: 4px 0 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }
  .meter div {
    height: 100%;
    background: var(--accent);
  }
  .fine {
    font-size: 12.5px;
  }
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 24px;
    padding: 10px 0;
  }
  dl div {
    display: flex;
    gap: 6px;
  }
  dt {
    color: var(--muted);
  }
</style>
