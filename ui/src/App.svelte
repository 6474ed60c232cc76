<script lang="ts">
  import logo from "../../icons/icon.svg";
  import Badge from "./components/Badge.svelte";
  import { backend } from "./lib/backend";
  import { startPractice } from "./lib/practice";
  import Home from "./screens/home/Home.svelte";
  import Fund from "./screens/order/Fund.svelte";
  import Handoff from "./screens/order/Handoff.svelte";
  import OrderFlow from "./screens/order/OrderFlow.svelte";
  import Revoke from "./screens/order/Revoke.svelte";
  import type { Screen } from "./screens/screen";
  import Wizard from "./screens/wizard/Wizard.svelte";

  let screen = $state.raw<Screen>({ name: "home" });
  let practice = $state(false);

  function open(next: Screen) {
    screen = next;
    if ("network" in next) practice = next.network.practice;
  }

  const home = () => open({ name: "home" });
  const markPractice = (isPractice: boolean) => (practice = isPractice);

  startPractice();
</script>

<header class={["row", { practice }]}>
  <img src={logo} alt="" width="26" height="26" />
  <strong class="grow">Aegis Owner</strong>
  {#if practice}<Badge tone="practice" icon="flask" text="Practice · no real money" />{/if}
</header>

<main>
  {#if screen.name === "home"}
    <Home {open} onpractice={markPractice} />
  {:else if screen.name === "wizard"}
    <Wizard draft={screen.draft} networks={screen.networks} onpractice={markPractice} onclose={home} />
  {:else if screen.name === "fund"}
    <Fund agent={screen.agent} network={screen.network} onclose={home} />
  {:else if screen.name === "revoke"}
    <Revoke agent={screen.agent} onclose={home} />
  {:else if screen.name === "withdraw"}
    {const agents = $derived([screen.agent.name])}
    <OrderFlow plan={(session) => backend.plan({ kind: "withdraw", agents }, session)} onback={home} onclose={home} />
  {:else if screen.name === "handoff"}
    <Handoff agent={screen.agent.name} onclose={home} />
  {:else if screen.name === "resume"}
    {const { id } = $derived(screen.order)}
    <OrderFlow plan={(session) => backend.resume(id, session)} onback={home} onclose={home} />
  {/if}
</main>

<style>
  header {
    flex: none;
    height: 50px;
    padding: 0 20px;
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
