<script lang="ts">
  import Icon from "../../components/Icon.svelte";
  import PracticeStatus from "../../components/PracticeStatus.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend, type NetworkView, type OpenOrder } from "../../lib/backend";
  import { takeFocus } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { practiceStart } from "../../lib/practice";
  import type { AgentAction, Screen } from "../screen";
  import AgentCard from "./AgentCard.svelte";
  import Unfinished from "./Unfinished.svelte";
  import Welcome from "./Welcome.svelte";

  const REFRESH_MS = 8000;

  const { open, onpractice }: { open: (screen: Screen) => void; onpractice: (all: boolean) => void } = $props();

  let now = $state(Date.now());

  const overview = new Live(
    () => practiceStart.running,
    async () => {
      const [agents, orders, draft, networks] = await Promise.all([
        backend.agents(),
        backend.openOrders(),
        backend.draft(),
        backend.networks(),
      ]);
      now = Date.now();
      return { agents, orders, draft, networks };
    },
  );
  const refresh = () => void overview.refresh();

  $effect(() => {
    const timer = setInterval(() => {
      now = Date.now();
      if (!overview.asking) refresh();
    }, REFRESH_MS);
    return () => {
      clearInterval(timer);
    };
  });

  $effect(() => {
    const agents = overview.value?.agents;
    if (agents) onpractice(agents.length > 0 && agents.every(({ practice }) => practice));
  });

  function openOn(name: string, screen: (network: NetworkView) => Screen) {
    const network = overview.value?.networks.find((network) => network.name === name);
    if (network) open(screen(network));
  }

  function act(name: AgentAction, agent: AgentView) {
    openOn(agent.network, (network) => ({ name, agent, network }));
  }

  function finish(order: OpenOrder) {
    openOn(order.network, (network) => ({ name: "resume", order, network }));
  }
</script>

<div class="scroller">
  <div class="column stack">
    {#if overview.value}
      {const { agents, orders, draft, networks } = $derived(overview.value)}
      {const setUp = $derived(() => open({ name: "wizard", draft, networks }))}
      {#if agents.length === 0 && orders.length === 0 && !draft}
        <Welcome onstart={setUp} />
      {:else}
        <div class="row heading">
          <h1 class="grow" tabindex="-1" {@attach takeFocus}>Your agents</h1>
          <button type="button" class="quiet" onclick={refresh}>Refresh</button>
          {#if !draft}
            <button type="button" class="primary" onclick={setUp}><Icon name="plus" />New agent</button>
          {/if}
        </div>
        <PracticeStatus />
        <Unfinished {draft} {orders} {networks} {now} oncontinue={setUp} onfinish={finish} onchange={refresh} />
        {#each agents as agent (agent.name)}
          <AgentCard {agent} {now} onact={(action) => act(action, agent)} />
        {:else}
          <p class="muted">Your agent will appear here once its setup is finished.</p>
        {/each}
      {/if}
    {:else if overview.failure}
      <Problem title="Your agents couldn’t be listed" failure={overview.failure} onretry={refresh} />
    {:else}
      <Waiting text="Reading your agents from their networks…" />
    {/if}
  </div>
</div>

<style>
  .scroller {
    position: relative;
    flex: 1;
    overflow-y: auto;
  }
  .column {
    max-width: 916px;
    min-height: 100%;
    margin: 0 auto;
    padding: 28px;
  }
  .heading {
    min-height: 38px;
  }
</style>
