<!-- One agent's last day: what was unusual, then the totals, with its payees a click away. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Fold from "../../components/Fold.svelte";
  import Icon from "../../components/Icon.svelte";
  import type { Recap } from "../../lib/backend";
  import { count } from "../../lib/words";
  import { isStuck, sums, totalsOf } from "./triage";

  const MOST_PAYEES = 10;

  /** With `stale`, its latest history couldn't be read. With `alone`, there is room for its payees. */
  const { recap, stale, alone }: { recap: Recap; stale: boolean; alone: boolean } = $props();

  const totals = $derived(totalsOf(recap, stale));
  const missing = $derived([...new Set(recap.gaps.filter(isStuck).map(({ what, why }) => `${what} ${why}`))]);
</script>

{#snippet payees()}
  <table>
    <thead class="unseen"><tr><th>Payee</th><th>Payments</th><th>Paid</th></tr></thead>
    <tbody>
      {#each recap.payees.slice(0, MOST_PAYEES) as { party, paid, payments, isNew } (party.address)}
        <tr>
          <td>
            {#if party.label}<bdi title={party.address}>{party.label}</bdi>{:else}<code>{party.address}</code>{/if}
            {#if isNew}<Badge text="New" />{/if}
          </td>
          <td class="figure muted">{count(payments, "payment")}</td>
          <td class="figure" title={paid.map(({ text }) => text).join(" and ")}>{sums(paid)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if recap.payees.length > MOST_PAYEES}
    <p class="muted">And {count(recap.payees.length - MOST_PAYEES, "more payee")}. Its activity has them all.</p>
  {/if}
{/snippet}

<div class="day small">
  {#each recap.unusual as { kind, text } (text)}
    <p class={["flag", kind]}><Icon name="alert" size={14} /><span class="grow">{#if kind === "tripwire"}<strong>Tripwire:</strong>{/if} <bdi>{text}</bdi></span></p>
  {/each}
  {#each missing as gap (gap)}
    <p class="flag"><Icon name="info" size={14} /><span class="grow">Its history has a gap. {gap}</span></p>
  {/each}
  {#if recap.payees.length > 0 && !alone}
    <Fold title={count(recap.payees.length, "payee")} note={totals}>{@render payees()}</Fold>
  {:else}
    <p class="muted">{totals}</p>
    {#if recap.payees.length > 0}{@render payees()}{/if}
  {/if}
</div>

<style>
  .day {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    margin: 2px 0 0 28px;
  }
  .flag {
    display: flex;
    gap: 6px;
    color: var(--caution);
  }
  .flag :global(svg) {
    flex: none;
    margin-top: 3px;
  }
  .tripwire {
    color: var(--danger);
  }
  table {
    width: 100%;
    border-collapse: collapse;
  }
  td {
    padding-block: 6px;
    border-top: 1px solid var(--line);
  }
  td:first-child {
    width: 100%;
  }
  .figure {
    padding-left: 16px;
    font-variant-numeric: tabular-nums;
    text-align: right;
    white-space: nowrap;
  }
</style>
