<script lang="ts">
  import type { AgentView, Money, Quota } from "../../lib/backend";
  import { brief, count, fromNow } from "../../lib/words";

  const NOT_HELD = " (this computer doesn’t hold that key)";

  const { agent, now }: { agent: AgentView; now: number } = $props();

  const shown = $derived(agent.assets.filter(({ quota, balance }) => quota ?? balance?.units !== "0"));

  function percent(part: Money, whole: Money): string {
    const total = BigInt(whole.units);
    return `${String(total === 0n ? 0n : (BigInt(part.units) * 100n) / total)}%`;
  }

  function otherLimits({ maxPerTx, leftInTotal, transactionsLeftToday }: Quota): string {
    const limits = [
      maxPerTx && `${maxPerTx.text} at a time`,
      transactionsLeftToday !== null && `${count(transactionsLeftToday, "transaction")} left today`,
      leftInTotal && `${leftInTotal.text} left in total`,
    ];
    return limits.filter(Boolean).join(" · ");
  }
</script>

<div class="holdings">
  {#if shown.length > 0}
    <table>
      <thead>
        <tr>
          <th scope="col">Balance</th>
          <th scope="col">
            {#if agent.state === "active"}
              Left to spend today
              {#if agent.resetsAt}<span class="reset">resets {fromNow(agent.resetsAt, now)}</span>{/if}
            {:else}
              <span class="unseen">Left to spend today</span>
            {/if}
          </th>
        </tr>
      </thead>
      <tbody>
        {#each shown as { address, symbol, balance, quota } (address)}
          <tr>
            <td class="balance">{balance?.text ?? `${symbol}: unknown`}</td>
            <td>
              {#if agent.state !== "active" || !quota || quota.maxDaily?.units === "0"}
                <span class="muted small">The agent can’t spend this.</span>
              {:else}
                {#if quota.leftToday && quota.maxDaily}
                  <p><strong>{quota.leftToday.text}</strong> <span class="muted">of {quota.maxDaily.text}</span></p>
                  <div class="meter"><div style:width={percent(quota.leftToday, quota.maxDaily)}></div></div>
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
  {#if agent.gas}
    {const { agentKey, agentKeyHeld, oldKeys, deposit, budgetLeft } = $derived(agent.gas)}
    <dl class="fine">
      {#if budgetLeft}<div>
          <dt>Gas budget left</dt>
          <dd title={budgetLeft.text}>{brief(budgetLeft)}</dd>
        </div>{/if}
      <div>
        <dt>Gas on the agent key</dt>
        <dd title={agentKey.text}>{brief(agentKey)}{agentKeyHeld || agentKey.units === "0" ? "" : NOT_HELD}</dd>
      </div>
      {#each oldKeys as { address, gas, held } (address)}
        <div>
          <dt>Gas left on an old key</dt>
          <dd title={gas.text}>{brief(gas)}{held ? "" : NOT_HELD}</dd>
        </div>
      {/each}
      <div>
        <dt>Deposit</dt>
        <dd title={deposit.text}>{brief(deposit)}</dd>
      </div>
    </dl>
  {/if}
</div>

<style>
  .holdings {
    padding: 0 16px;
    border-radius: var(--radius-small);
    background: var(--ground);
    font-variant-numeric: tabular-nums;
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
    font-weight: 580;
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
