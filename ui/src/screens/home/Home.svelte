<script lang="ts">
  import Gradual from "../../components/Gradual.svelte";
  import Icon from "../../components/Icon.svelte";
  import Notice from "../../components/Notice.svelte";
  import PracticeStatus from "../../components/PracticeStatus.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend, type GuardianReport, type HoldStatus, type NetworkView } from "../../lib/backend";
  import { takeFocus } from "../../lib/focus";
  import { every, Live } from "../../lib/live.svelte";
  import { alerts, notices } from "../../lib/news.svelte";
  import { practiceStart } from "../../lib/practice";
  import { drawn, earlyOverview, nextOverview } from "../../lib/start";
  import { stopping } from "../../lib/stopping.svelte";
  import { count } from "../../lib/words";
  import { isUndecided } from "../incident/triage";
  import OtherCard from "../elsewhere/OtherCard.svelte";
  import type { AgentAction, Screen } from "../screen";
  import UpgradeNotice from "../upgrade/UpgradeNotice.svelte";
  import AgentCard from "./AgentCard.svelte";
  import GuardianCard from "./GuardianCard.svelte";
  import Holds from "./Holds.svelte";
  import OwnerNotices from "./OwnerNotices.svelte";
  import StandingStops from "./StandingStops.svelte";
  import Unfinished from "./Unfinished.svelte";
  import UpdateNotice from "./UpdateNotice.svelte";
  import Welcome from "./Welcome.svelte";

  const REFRESH_MS = 15_000;

  const { open, onpractice }: { open: (screen: Screen) => void; onpractice: (all: boolean) => void } = $props();

  let now = $state(Date.now());

  const firstFrame = drawn();
  const news = () => [practiceStart.running, stopping.busy, alerts.length, notices.count];
  const overview = new Live(news, async () => {
    const answer = await nextOverview();
    now = Date.now();
    return answer;
  });
  overview.value = earlyOverview();
  const guardians = new Live(news, () => firstFrame.then(() => backend.guardians(null)));
  const holds = new Live(news, () => firstFrame.then(backend.holds));
  const changes = new Live(news, () => firstFrame.then(backend.ownerNotices));
  const upgrades = new Live(news, () => firstFrame.then(backend.upgradeAdvice));
  const parts = [overview, guardians, holds, changes, upgrades];
  const refresh = () => parts.forEach((part) => void part.refresh());
  // If that fails, so do the parts, and they say why.
  const askAfresh = () => void backend.forgetReads().then(refresh, refresh);

  const agents = $derived(overview.value?.agents ?? []);
  const own = $derived(agents.filter(({ kind }) => kind === "own"));
  const frozen = $derived(own.filter(({ state }) => state === "frozen"));
  const lowOnGas = $derived(agents.filter(({ gas }) => gas?.low));
  const undecided = $derived(agents.filter(isUndecided));
  const agentsOf = (guardian: GuardianReport) => own.filter(({ network }) => network === guardian.network);
  const isUrgent = (guardian: GuardianReport) =>
    guardian.troubles.length > 0 && agentsOf(guardian).some(({ state }) => state === "active");

  every(REFRESH_MS, () => {
    now = Date.now();
    for (const part of parts) part.poll();
  });

  $effect(() => {
    if (overview.value) onpractice(agents.length > 0 && agents.every(({ practice }) => practice));
  });

  // For scripts/bench: the first frame with the agents has been drawn.
  const isListed = $derived(overview.value !== undefined);
  $effect(() => {
    if (isListed) void drawn().then(() => performance.mark("ready"));
  });

  const networkNamed = (name?: string) => overview.value?.networks.find((network) => network.name === name);

  function openOn(name: string | undefined, screen: (network: NetworkView) => Screen) {
    const network = networkNamed(name);
    if (network) open(screen(network));
  }

  function act(name: AgentAction, agent: AgentView) {
    openOn(agent.network, (network) => ({ name, agent, network }));
  }

  function approve({ id, agent }: HoldStatus) {
    const on = agents.find(({ name }) => name === agent)?.network;
    openOn(on, (network) => ({ name: "order", order: { kind: "approve", hold: id }, network }));
  }

  function approveAsMember(hold: HoldStatus) {
    const agent = agents.find(({ name }) => name === hold.agent);
    if (agent) openOn(agent.network, (network) => ({ name: "memberApproval", hold, owner: agent.owner, network }));
  }

  function manage(guardian: GuardianReport) {
    const owners = [...new Set(agentsOf(guardian).map(({ owner }) => owner))];
    openOn(guardian.network, (network) => ({ name: "guardian", network, owners }));
  }

  /** With none, the core says who needs it. */
  const topUp = (agents: AgentView[]) => open({ name: "topUp", agents: agents.map(({ name }) => name) });
  const decide = () => open({ name: "decideForMany" });
</script>

{#snippet guardianCards(urgent: boolean)}
  {#each guardians.value?.filter((guardian) => isUrgent(guardian) === urgent) ?? [] as guardian (guardian.network)}
    <GuardianCard {guardian} onmanage={() => manage(guardian)} />
  {/each}
{/snippet}

<div class="scroller">
  <div class="column stack">
    <UpdateNotice onopen={(offer) => open({ name: "update", offer })} />
    {#if overview.value}
      {const { orders, draft, networks, standingStops } = $derived(overview.value)}
      {const setUp = $derived(() => open({ name: "wizard", draft, networks }))}
      {const addOther = $derived(() => open({ name: "addOther", networks }))}
      {#if agents.length === 0 && orders.length === 0 && !draft}
        <Welcome onstart={setUp} onadd={addOther} oncosign={() => open({ name: "cosign" })} onrecover={() => open({ name: "recover" })} onsettings={() => open({ name: "settings" })} />
      {:else}
        <div class="row heading">
          <h1 class="grow" tabindex="-1" {@attach takeFocus}>Your agents</h1>
          <button type="button" class="quiet" onclick={askAfresh}>Refresh</button>
          <button type="button" class="quiet" onclick={() => open({ name: "activity", agent: "" })}>Activity</button>
          {#if undecided.length > 1}<button type="button" class="quiet" onclick={decide}>Several at once…</button>{/if}
          <button type="button" class="quiet" onclick={() => open({ name: "settings" })}>Settings</button>
          <button type="button" class="quiet" onclick={addOther}>Add from elsewhere</button>
          {#if !draft}
            <button type="button" class="primary" onclick={setUp}><Icon name="plus" />New agent</button>
          {/if}
        </div>
        <PracticeStatus />
        <StandingStops
          stops={standingStops}
          oncalloff={({ network: on, agents }) => openOn(on, (network) => ({ name: "order", order: { kind: "unfreeze", agents }, network }))}
        />
        <OwnerNotices
          notices={changes.value ?? []}
          oncancel={({ network: on, owner: wallet }) =>
            openOn(on, (network) => ({ name: "order", order: { kind: "team", network: on, wallet, order: { kind: "cancelChange" } }, network }))}
          onteam={() => open({ name: "team" })}
          onchange={refresh}
        />
        {#if frozen.length > 0}
          <Notice tone="caution">
            {count(frozen.length, "agent")}
            {frozen.length === 1 ? "is" : "are"} frozen until you decide: new keys, go on as before, or revoke.
            {#snippet actions()}<button type="button" class="compact" onclick={decide}>Decide…</button>{/snippet}
          </Notice>
        {/if}
        {#if lowOnGas.length > 1}
          <Notice tone="caution">
            {lowOnGas.length} agents are low on gas.
            {#snippet actions()}
              <button type="button" class="compact" onclick={() => topUp([])}>Top up all…</button>
            {/snippet}
          </Notice>
        {/if}
        {@render guardianCards(true)}
        <Holds holds={holds.value ?? []} failure={holds.failure} {now} onapprove={approve} onmember={approveAsMember} onchange={refresh} />
        <Unfinished
          {draft}
          {orders}
          {networks}
          {now}
          oncontinue={setUp}
          onfinish={(order, remedy) => openOn(order.network, (network) => ({ name: "order", order, remedy, network }))}
          onchange={refresh}
        />
        <UpgradeNotice advice={upgrades.value ?? []} onopen={() => open({ name: "upgrade" })} />
        <Gradual items={agents} key={({ name }) => name}>
          {#snippet row(agent)}
            {#if agent.elsewhere}
              {const network = $derived(networkNamed(agent.network))}
              <OtherCard
                {agent}
                elsewhere={agent.elsewhere}
                {now}
                onact={(action) => open({ name: "other", action, agent, network })}
                onorder={(order) => open({ name: "order", order, network })}
              />
            {:else}
              <AgentCard {agent} {now} onact={(action) => act(action, agent)} ontopup={() => topUp([agent])} onchange={refresh} />
            {/if}
          {/snippet}
        </Gradual>
        {#if agents.length === 0}<p class="muted">Your agent will appear here once its setup is finished.</p>{/if}
        {@render guardianCards(false)}
        <Problem title="The guardian couldn’t be checked" failure={guardians.failure} />
      {/if}
    {:else if overview.failure}
      <h1 tabindex="-1" {@attach takeFocus}>Your agents couldn’t be listed</h1>
      <Problem failure={overview.failure} onretry={refresh} />
      <p class="muted">Their limits and money are on the chain, untouched. Stop all works without this list.</p>
      <div><button type="button" onclick={() => open({ name: "settings" })}>Settings</button></div>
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
  .heading .primary {
    margin-left: 8px;
  }
</style>
