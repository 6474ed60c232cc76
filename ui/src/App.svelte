<script lang="ts">
  import logo from "../../icons/icon.svg";
  import Badge from "./components/Badge.svelte";
  import StopButton from "./components/StopButton.svelte";
  import { followNews } from "./lib/news.svelte";
  import { startPractice, startPracticeIfUsed } from "./lib/practice";
  import { stopping } from "./lib/stopping.svelte";
  import { lookForUpdates } from "./lib/updates.svelte";
  import Activity from "./screens/activity/Activity.svelte";
  import AgentPage from "./screens/agent/AgentPage.svelte";
  import ChangeLimits from "./screens/agent/ChangeLimits.svelte";
  import More from "./screens/agent/More.svelte";
  import Renew from "./screens/agent/Renew.svelte";
  import AddOther from "./screens/elsewhere/AddOther.svelte";
  import OtherPage from "./screens/elsewhere/OtherPage.svelte";
  import Home from "./screens/home/Home.svelte";
  import Alerts from "./screens/incident/Alerts.svelte";
  import Decide from "./screens/incident/Decide.svelte";
  import Guardian from "./screens/incident/Guardian.svelte";
  import StopScreen from "./screens/incident/StopScreen.svelte";
  import Export from "./screens/order/Export.svelte";
  import Fund from "./screens/order/Fund.svelte";
  import OrderFlow from "./screens/order/OrderFlow.svelte";
  import Revoke from "./screens/order/Revoke.svelte";
  import TopUp from "./screens/order/TopUp.svelte";
  import type { Screen } from "./screens/screen";
  import Recover from "./screens/settings/Recover.svelte";
  import Settings from "./screens/settings/Settings.svelte";
  import Update from "./screens/settings/Update.svelte";
  import Wizard from "./screens/wizard/Wizard.svelte";

  let screen = $state.raw<Screen>({ name: "home" });
  let practice = $state(false);

  function open(next: Screen) {
    screen = next;
    if (next.name === "wizard" || next.name === "recover" || next.name === "addOther") startPractice();
    if ("network" in next) practice = next.network?.practice ?? false;
  }

  const onclose = () => open({ name: "home" });
  const onpractice = (isPractice: boolean) => (practice = isPractice);

  followNews();
  void startPracticeIfUsed();
  lookForUpdates();
</script>

<header class={["row", { practice }]}>
  <img src={logo} alt="" width="26" height="26" />
  <strong class="grow">Aegis Owner</strong>
  {#if practice}<Badge tone="practice" icon="flask" text="Practice · no real money" />{/if}
  <StopButton />
</header>
<Alerts />

<main>
  {#key screen}
    {#if screen.name === "home"}
      <Home {open} {onpractice} />
    {:else if screen.name === "wizard"}
      <Wizard draft={screen.draft} networks={screen.networks} {onpractice} {onclose} />
    {:else if screen.name === "recover"}
      <Recover {onpractice} {onclose} />
    {:else if screen.name === "addOther"}
      <AddOther networks={screen.networks} {onpractice} {onclose} />
    {:else if screen.name === "other"}
      <OtherPage action={screen.action} agent={screen.agent} network={screen.network} {onclose} />
    {:else if screen.name === "settings"}
      <Settings onrecover={() => open({ name: "recover" })} onupdate={(offer) => open({ name: "update", offer })} {onclose} />
    {:else if screen.name === "update"}
      <Update offer={screen.offer} {onclose} />
    {:else if screen.name === "decideForMany"}
      <Decide {onpractice} {onclose} />
    {:else if screen.name === "decide"}
      <Decide only={screen.agent.name} {onpractice} {onclose} />
    {:else if screen.name === "activity"}
      <Activity agent={screen.agent} {onclose} />
    {:else if screen.name === "agent"}
      <AgentPage agent={screen.agent} network={screen.network} {open} {onclose} />
    {:else if screen.name === "renew"}
      <Renew agent={screen.agent} {onclose} />
    {:else if screen.name === "topUp"}
      <TopUp agents={screen.agents} {onclose} />
    {:else if screen.name === "fund"}
      <Fund agent={screen.agent} network={screen.network} {onclose} />
    {:else if screen.name === "limits"}
      <ChangeLimits agent={screen.agent} network={screen.network} {onclose} />
    {:else if screen.name === "more"}
      <More agent={screen.agent} {onclose} />
    {:else if screen.name === "revoke"}
      <Revoke agents={[screen.agent]} onback={onclose} {onclose} />
    {:else if screen.name === "withdraw"}
      <OrderFlow order={{ kind: "withdraw", agents: [screen.agent.name] }} onback={onclose} {onclose} />
    {:else if screen.name === "handoff"}
      <Export agent={screen.agent.name} {onclose} />
    {:else if screen.name === "guardian"}
      <Guardian network={screen.network} owners={screen.owners} {onclose} />
    {:else if screen.name === "order"}
      <OrderFlow order={screen.order} remedy={screen.remedy} onback={onclose} {onclose} />
    {/if}
  {/key}
</main>

{#if stopping.shown}
  <StopScreen
    ondecide={() => open({ name: "decideForMany" })}
    onwithdraw={(agent) => open({ name: "order", order: { kind: "withdraw", agents: [agent] }, network: undefined })}
  />
{/if}

<style>
  header {
    flex: none;
    height: var(--header);
    padding: 0 136px 0 20px;
    border-bottom: 1px solid var(--line);
    background: var(--surface);
    font-size: 15px;
    letter-spacing: -0.01em;
  }
  header.practice {
    box-shadow: inset 0 3px var(--practice);
  }
  main {
    display: flex;
    flex: 1;
    min-height: 0;
  }
</style>
