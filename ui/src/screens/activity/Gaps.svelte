<!-- What the stored history lacks: a bar for what is being read, and a notice for each reason that the rest can't be. -->
<script lang="ts">
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type HistoryGap, type NetworkView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { briefMoment, count } from "../../lib/words";
  import NetworkDialog from "../wizard/NetworkDialog.svelte";
  import type { Indexing } from "./indexing.svelte";

  const SHOWN = 3;

  /** With `named`, each gap says whose it is. */
  const { gaps, indexing, named }: { gaps: HistoryGap[]; indexing: Indexing; named?: boolean } = $props();

  const finding = new Task();
  let editing = $state.raw<NetworkView>();

  const isBeingRead = (gap: HistoryGap) => gap.reason === "unread" && !indexing.failure;
  const unread = $derived(gaps.filter(isBeingRead));
  const percent = $derived(Math.min(...unread.map(({ percentRead }) => percentRead)));
  const stuck = $derived(gaps.filter((gap) => !isBeingRead(gap) && gap.reason !== "unlogged"));
  const unlogged = $derived(gaps.filter((gap) => gap.reason === "unlogged"));
  const causeOf = ({ network, why }: HistoryGap) => `${network} ${why}`;
  const causes = $derived(stuck.filter((gap, index) => stuck.findIndex((it) => causeOf(it) === causeOf(gap)) === index));

  function period({ since, until }: HistoryGap): string {
    if (!since) return "Since its creation";
    if (!until) return `Since ${briefMoment(since)}`;
    const [first, last] = [briefMoment(since), briefMoment(until)];
    return first === last ? first : `${first} to ${last}`;
  }

  async function edit(name: string) {
    editing = (await finding.run(backend.networks))?.find((network) => network.name === name);
  }

  function saved() {
    editing = undefined;
    indexing.retry();
  }
</script>

{#snippet list(gaps: HistoryGap[])}
  <ul>
    {#each gaps as gap, index (index)}
      <li>
        <p>{gap.what}</p>
        <p class="muted">{#if named}<bdi>{gap.agent}</bdi> ·{/if} {period(gap)}</p>
      </li>
    {/each}
  </ul>
{/snippet}

{#if unread.length > 0}
  <div class="stack tight small">
    <Waiting text="Reading the history, newest first{percent > 0 ? `: ${String(percent)}%` : '…'}" />
    {#if percent > 0}
      <div class="meter"><div style:width="{percent}%"></div></div>
      <p class="muted">More is still to come. If you leave, nothing that was read is lost.</p>
    {/if}
  </div>
{/if}
{#each causes as cause (causeOf(cause))}
  {const group = $derived(stuck.filter((gap) => causeOf(gap) === causeOf(cause)))}
  <Notice tone="caution" title="Part of the history is missing">
    <div class="stack tight">
      {@render list(group.slice(0, SHOWN))}
      {#if group.length > SHOWN}
        <Fold title={count(group.length - SHOWN, "more gap")}>{@render list(group.slice(SHOWN))}</Fold>
      {/if}
      <p>{cause.why} {cause.remedy}</p>
      <div class="row">
        <button type="button" class="compact" onclick={() => edit(cause.network)}>Set an RPC…</button>
        <button type="button" class="compact" disabled={indexing.retrying} onclick={() => indexing.retry()}>Try again</button>
      </div>
    </div>
  </Notice>
{/each}
{#if unlogged[0]}
  <div class="stack tight muted small">
    <p>{unlogged[0].why} {unlogged[0].remedy}</p>
    {#each unlogged as gap (gap.agent)}<p><bdi>{gap.agent}</bdi> · {gap.what}</p>{/each}
  </div>
{/if}
<Problem failure={finding.failure} />
{#if editing}<NetworkDialog network={editing} onsaved={saved} oncancel={() => (editing = undefined)} />{/if}

<style>
  li {
    margin-block: 6px;
    padding-left: 10px;
    border-left: 2px solid var(--caution);
  }
  .meter {
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }
  .meter div {
    height: 100%;
    background: var(--accent);
  }
</style>
