<script lang="ts">
  import { untrack } from "svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { type AgentView, backend, defaults, type NetworkView } from "../../lib/backend";
  import { every, Live } from "../../lib/live.svelte";
  import { notices } from "../../lib/news.svelte";
  import { stopping } from "../../lib/stopping.svelte";
  import Gaps from "../activity/Gaps.svelte";
  import { blankFilter, Indexing } from "../activity/indexing.svelte";
  import Rows from "../activity/Rows.svelte";
  import AgentCard from "../home/AgentCard.svelte";
  import type { Screen } from "../screen";
  import GatewaySwitch from "../settings/GatewaySwitch.svelte";
  import Doctor from "./Doctor.svelte";
  import SpendingChart from "./SpendingChart.svelte";

  const [REFRESH_MS, RECENT_ROWS] = [8000, 6];

  interface Props {
    agent: AgentView;
    network: NetworkView;
    open: (screen: Screen) => void;
    onclose: () => void;
  }

  const { agent: opening, network, open, onclose }: Props = $props();

  const name = untrack(() => opening.name);
  const indexing = new Indexing(() => name);
  const status = new Live(
    () => [stopping.busy, notices.count],
    () => backend.agentStatus(name),
  );
  const history = new Live(
    () => [indexing.changes, notices.count],
    async () => ({
      chart: await backend.spending(name, defaults.spendingDays),
      recent: await backend.activity(blankFilter(name), RECENT_ROWS),
    }),
  );
  let now = $state(Date.now());

  const agent = $derived(status.value?.[0] ?? opening);
  const capOf = (asset: string) => agent.assets.find(({ address }) => address === asset)?.quota?.maxDaily ?? null;

  every(REFRESH_MS, () => {
    now = Date.now();
    status.poll();
  });
</script>

<Page title={name} back={{ action: onclose }}>
  <AgentCard
    {agent}
    {now}
    opened
    onact={(name) => open({ name, agent, network })}
    ontopup={() => open({ name: "topUp", agents: [name] })}
    onchange={() => status.poll()}
  />
  <Problem title="Its latest activity may be missing" failure={indexing.failure ?? history.failure} />
  {#if history.value}
    {const { gaps, rows } = $derived(history.value.recent)}
    {const { gaps: unknown, spending: assets } = $derived(history.value.chart)}
    {const isWhole = $derived(unknown.length === 0 && indexing.rounds > 0 && !indexing.failure)}
    <Gaps {gaps} {indexing} />
    <section class="card stack">
      <h2>Daily spending</h2>
      {#each assets as spending (spending.asset)}
        <SpendingChart {spending} gaps={unknown} cap={capOf(spending.asset)} />
      {:else}
        <p class="muted">{isWhole ? "It has spent nothing in" : "No spending has been read for"} the last {defaults.spendingDays} days.</p>
      {/each}
    </section>
    <section class="card stack tight">
      <div class="row">
        <h2 class="grow">Recent activity</h2>
        <button type="button" class="quiet" onclick={() => open({ name: "activity", agent: name })}>All its activity</button>
      </div>
      <Rows {rows} />
    </section>
  {/if}
  <Doctor {agent} onchange={() => status.poll()} />
  {#if agent.state !== "revoked"}<div class="card"><GatewaySwitch tunnel={agent.connection.tunnel} /></div>{/if}
</Page>
