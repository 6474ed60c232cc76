<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Copy from "../../components/Copy.svelte";
  import Memo from "../../components/Memo.svelte";
  import Problem from "../../components/Problem.svelte";
  import { type ActivityEntry, backend } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { briefMoment } from "../../lib/words";

  /** With `named`, each row says whose it is. */
  const { rows, named }: { rows: ActivityEntry[]; named?: boolean } = $props();

  const kinds = {
    action: { tone: "good", text: "Action" },
    order: { tone: "neutral", text: "Order" },
    denial: { tone: "caution", text: "Denial" },
  } as const;
  const opening = new Task();
</script>

<table class="small">
  <thead class="unseen">
    <tr><th>When</th><th>Kind</th><th>What happened</th><th>Transaction</th></tr>
  </thead>
  <tbody>
    {#each rows as { time, agent, network, kind, text, party, transaction, link, memo }, index (index)}
      <tr>
        <td class="muted when">{briefMoment(time)}</td>
        <td class="kind"><Badge {...kinds[kind]} /></td>
        <td class="what">
          {#if named}<strong><bdi>{agent ?? network}</bdi></strong>{/if}
          {text}
          {#if party && kind !== "denial"}
            {#if party.label}<bdi title={party.address}>{party.label}</bdi>{:else}<code>{party.address}</code>{/if}
          {/if}
          <Memo text={memo} />
        </td>
        <td class="end">
          {#if transaction && link}
            <button type="button" class="quiet" title={link} onclick={() => opening.run(() => backend.openExplorer(network, transaction))}>
              Explorer
            </button>
          {:else if transaction}
            <Copy text={transaction} label="Copy the transaction’s hash" iconOnly />
          {/if}
        </td>
      </tr>
    {/each}
  </tbody>
</table>
<Problem failure={opening.failure} />

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }
  td {
    height: 40px;
    padding: 4px 12px 4px 0;
  }
  tr + tr td {
    border-top: 1px solid var(--line);
  }
  .when,
  .kind,
  .end {
    width: 1%;
    white-space: nowrap;
  }
  .when {
    font-variant-numeric: tabular-nums;
  }
  .what {
    overflow-wrap: anywhere;
  }
  .end {
    padding: 0;
    text-align: right;
  }
</style>
