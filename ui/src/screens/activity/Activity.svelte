<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, defaults, type ExportFormat } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { notices } from "../../lib/news.svelte";
  import { Task } from "../../lib/task.svelte";
  import Gaps from "./Gaps.svelte";
  import { blankFilter, Indexing } from "./indexing.svelte";
  import Rows from "./Rows.svelte";

  /** A blank `agent` is everyone. */
  const { agent, onclose }: { agent: string; onclose: () => void } = $props();

  const filter = $state(blankFilter(untrack(() => agent)));
  /** Where each page after the first began. */
  let trail = $state.raw<string[]>([]);
  let saved = $state<string | null>();

  const indexing = new Indexing(() => "");
  const names = new Live(
    () => null,
    async () => (await backend.watchStates()).map((state) => state.agent),
  );
  const page = new Live(
    () => ({ filter: { ...filter, before: trail.at(-1) ?? null }, news: [indexing.changes, notices.count] }),
    ({ filter }) => backend.activity(filter, defaults.activityRows),
  );
  const exporting = new Task();
  const gaps = $derived(page.value?.gaps ?? []);
  const isFiltered = $derived(Object.values(filter).some(Boolean));

  async function save(format: ExportFormat) {
    saved = await exporting.run(() => backend.exportActivity(filter, format));
  }
</script>

<Page title="Activity" lead="What your agents did, what you ordered, and the denials that they reported." back={{ action: onclose }}>
  <section class="card filters" aria-label="Filters" oninput={() => (trail = [])}>
    <label>
      Agent
      <select class="control" bind:value={filter.agent}>
        <option value="">All</option>
        {#each names.value ?? [agent].filter(Boolean) as name (name)}<option value={name}>{name}</option>{/each}
      </select>
    </label>
    <label>
      Kind
      <select class="control" bind:value={filter.kind}>
        <option value={null}>All</option>
        <option value="action">Actions</option>
        <option value="order">Orders</option>
        <option value="denial">Denials</option>
      </select>
    </label>
    <Field label="Address or contact" bind:value={filter.party} />
    <Field label="From (UTC)" placeholder="YYYY-MM-DD" bind:value={filter.since} />
    <Field label="To" placeholder="YYYY-MM-DD" bind:value={filter.until} />
  </section>

  {#if indexing.failure && !gaps.some(({ why }) => why === indexing.failure?.message)}
    <Notice tone="caution" title="The latest activity may be missing">{indexing.failure.message}</Notice>
  {/if}
  <Gaps {gaps} {indexing} named />
  {#if saved}<Notice tone="good">Saved as {saved}</Notice>{/if}
  <Problem failure={exporting.failure} />
  {#if page.failure}
    <Notice>{page.failure.message}</Notice>
  {:else if page.value?.rows.length}
    <section class="card" aria-label="Activity"><Rows rows={page.value.rows} named /></section>
  {:else if gaps.length > 0 || indexing.failure}
    <p class="muted">{isFiltered ? "Nothing that has been read matches." : "Nothing has been read yet."}</p>
  {:else if indexing.rounds === 0 || !page.value}
    <Waiting text="Reading the chain…" />
  {:else}
    <p class="muted">{isFiltered ? "Nothing matches. Clear a filter to see more." : "Nothing yet. An agent’s first action will appear here."}</p>
  {/if}

  {#snippet extra()}
    {const next = $derived(page.value?.next)}
    <button type="button" class="quiet" disabled={exporting.running} onclick={() => save("csv")}>Export CSV…</button>
    <button type="button" class="quiet" disabled={exporting.running} onclick={() => save("json")}>Export JSON…</button>
    {#if trail.length > 0}<button type="button" onclick={() => (trail = trail.slice(0, -1))}>Newer</button>{/if}
    {#if next && next !== trail.at(-1)}<button type="button" onclick={() => (trail = [...trail, next])}>Older</button>{/if}
  {/snippet}
</Page>

<style>
  .filters {
    display: grid;
    grid-template-columns: minmax(0, 1.2fr) 104px minmax(0, 1.6fr) 130px 130px;
    gap: 12px;
    align-items: start;
  }
  label {
    display: grid;
    gap: 6px;
    font-size: 13px;
    font-weight: 560;
  }
  select.control {
    width: 100%;
    font-size: 14px;
    font-weight: 400;
  }
</style>
