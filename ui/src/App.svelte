<script lang="ts">
  import logo from "../../icons/128x128.png";
  import Badge from "./components/Badge.svelte";
  import RpcWait from "./components/RpcWait.svelte";
  import StopButton from "./components/StopButton.svelte";
  import { backend } from "./lib/backend";
  import { followNews } from "./lib/news.svelte";
  import { startPractice, startPracticeIfUsed } from "./lib/practice";
  import { drawn } from "./lib/start";
  import { stopping } from "./lib/stopping.svelte";
  import { lookForUpdates } from "./lib/updates.svelte";
  import Home from "./screens/home/Home.svelte";
  import Alerts from "./screens/incident/Alerts.svelte";
  import StopScreen from "./screens/incident/StopScreen.svelte";
  import type { Screen } from "./screens/screen";

  let screen = $state.raw<Screen>({ name: "home" });
  let practice = $state(false);

  function open(next: Screen) {
    screen = next;
    if (next.name === "wizard" || next.name === "recover" || next.name === "addOther") startPractice();
    if ("network" in next) practice = next.network?.practice ?? false;
  }

  const onclose = () => open({ name: "home" });
  const onpractice = (isPractice: boolean) => (practice = isPractice);

  function withdraw(agent: string) {
    open({ name: "order", order: { kind: "withdraw", agents: [agent] }, network: undefined });
    // The review says it too, so the page doesn't wait for this.
    backend.agentStatus(agent).then(
      ([found]) => onpractice(found?.practice ?? false),
      () => undefined,
    );
  }

  const otherScreens = () => import("./screens/OtherScreens.svelte");

  void drawn().then(() => {
    followNews();
    void startPracticeIfUsed();
    lookForUpdates();
  });
</script>

<header class={["row", { practice }]}>
  <img src={logo} alt="" width="26" height="26" />
  <strong>Aegis Owner</strong>
  <RpcWait />
  {#if practice}<Badge tone="practice" icon="flask" text="Practice · no real money" />{/if}
  <StopButton />
</header>
<Alerts />

<main>
  {#key screen}
    {#if screen.name === "home"}
      <Home {open} {onpractice} />
    {:else}
      {#await otherScreens() then { default: OtherScreens }}
        <OtherScreens {screen} {open} {onpractice} {onclose} />
      {/await}
    {/if}
  {/key}
</main>

{#if stopping.shown}
  <StopScreen
    ondecide={() => open({ name: "decideForMany" })}
    onwithdraw={withdraw}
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
