<!-- Every screen but the home screen. They are loaded apart, so that the app opens sooner. -->
<script lang="ts">
  import { backend } from "../lib/backend";
  import Activity from "./activity/Activity.svelte";
  import AgentPage from "./agent/AgentPage.svelte";
  import ChangeLimits from "./agent/ChangeLimits.svelte";
  import More from "./agent/More.svelte";
  import Renew from "./agent/Renew.svelte";
  import AddOther from "./elsewhere/AddOther.svelte";
  import OtherPage from "./elsewhere/OtherPage.svelte";
  import Decide from "./incident/Decide.svelte";
  import Guardian from "./incident/Guardian.svelte";
  import AskedOrders from "./order/AskedOrders.svelte";
  import Export from "./order/Export.svelte";
  import Fund from "./order/Fund.svelte";
  import OrderFlow from "./order/OrderFlow.svelte";
  import Revoke from "./order/Revoke.svelte";
  import Cosign from "./safe/Cosign.svelte";
  import type { Screen } from "./screen";
  import Recover from "./settings/Recover.svelte";
  import Settings from "./settings/Settings.svelte";
  import Update from "./settings/Update.svelte";
  import MemberApproval from "./team/MemberApproval.svelte";
  import Team from "./team/Team.svelte";
  import Upgrade from "./upgrade/Upgrade.svelte";
  import Wizard from "./wizard/Wizard.svelte";

  interface Props {
    screen: Screen;
    open: (screen: Screen) => void;
    onpractice: (isPractice: boolean) => void;
    onclose: () => void;
  }

  const { screen, open, onpractice, onclose }: Props = $props();
</script>

{#if screen.name === "wizard"}
  <Wizard draft={screen.draft} networks={screen.networks} {onpractice} {onclose} />
{:else if screen.name === "recover"}
  <Recover {onpractice} {onclose} />
{:else if screen.name === "cosign"}
  <Cosign {onpractice} {onclose} />
{:else if screen.name === "addOther"}
  <AddOther networks={screen.networks} {onpractice} {onclose} />
{:else if screen.name === "other"}
  <OtherPage action={screen.action} agent={screen.agent} network={screen.network} {onclose} />
{:else if screen.name === "settings"}
  <Settings
    {open}
    onrecover={() => open({ name: "recover" })}
    onteam={() => open({ name: "team" })}
    onupdate={(offer) => open({ name: "update", offer })}
    {onclose}
  />
{:else if screen.name === "team"}
  <Team {onpractice} {onclose} />
{:else if screen.name === "memberApproval"}
  <MemberApproval hold={screen.hold} owner={screen.owner} {onclose} />
{:else if screen.name === "update"}
  <Update offer={screen.offer} {onclose} />
{:else if screen.name === "decideForMany"}
  <Decide {onpractice} {onclose} />
{:else if screen.name === "upgrade"}
  <Upgrade {onpractice} {onclose} />
{:else if screen.name === "decide"}
  <Decide only={screen.agent.name} {onpractice} {onclose} />
{:else if screen.name === "activity"}
  <Activity agent={screen.agent} {onclose} />
{:else if screen.name === "agent"}
  <AgentPage agent={screen.agent} network={screen.network} {open} {onclose} />
{:else if screen.name === "renew"}
  <Renew agent={screen.agent} {onclose} />
{:else if screen.name === "topUp"}
  {const { agents } = $derived(screen)}
  <AskedOrders title="Top up" ask={() => backend.topUpOrders(agents)} onback={onclose} {onclose} />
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
