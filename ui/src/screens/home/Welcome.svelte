<script lang="ts">
  import logo from "../../../../icons/icon.svg";
  import Icon from "../../components/Icon.svelte";
  import PracticeStatus from "../../components/PracticeStatus.svelte";
  import { takeFocus } from "../../lib/focus";
  import { practiceStart } from "../../lib/practice";

  const { onstart, onrecover, onadd, oncosign, onsettings }: Record<"onstart" | "onrecover" | "onadd" | "oncosign" | "onsettings", () => void> = $props();

  const points = [
    ["limit", "You set the limits", "How much, to whom and until when. The chain itself enforces every one of them."],
    ["device", "Your wallet signs", "Your key stays on your Ledger or Trezor. There is no server, and nothing to join."],
    ["stop", "You can always stop it", "Stop all freezes every agent in seconds, even without your device at hand."],
  ] as const;
</script>

<div class="welcome">
  <img src={logo} alt="" width="64" height="64" />
  <h1 tabindex="-1" {@attach takeFocus}>Let your agent spend, within your limits</h1>
  <p class="muted lead">Give an AI agent an account of its own, and decide exactly what it may do with it.</p>
  <div class="row">
    <button type="button" class="primary" onclick={onstart}>Set up an agent</button>
    <button type="button" onclick={onrecover}>Recover my agents</button>
    <button type="button" onclick={onadd}>Add from elsewhere</button>
    <button type="button" class="quiet" onclick={oncosign}>Co-sign an order</button>
    <button type="button" class="quiet" onclick={onsettings}>Settings</button>
  </div>
  <div class="status small">
    <PracticeStatus />
    {#if practiceStart.succeeded}
      <p class="row ready">
        <Icon name="flask" size={16} />The practice network is ready: try it with no device and no real money.
      </p>
    {/if}
  </div>
  <ul class="columns">
    {#each points as [icon, title, text] (title)}
      <li class="card">
        <h2 class="row"><span class="mark"><Icon name={icon} size={20} /></span>{title}</h2>
        <p class="muted small">{text}</p>
      </li>
    {/each}
  </ul>
  <p class="muted fine">
    Aegis Owner is independent of the vendor of the Aegis agent tools. Its contracts have not been audited.
  </p>
</div>

<style>
  .welcome {
    display: flex;
    flex-direction: column;
    align-items: center;
    margin-block: auto;
  }
  h1 {
    margin-top: 18px;
    font-size: 30px;
  }
  .lead {
    margin: 8px 0 24px;
    font-size: 16px;
  }
  button {
    min-height: 44px;
    font-size: 15px;
  }
  .status {
    margin: 14px 0 clamp(20px, 5vh, 48px);
  }
  .ready {
    color: var(--practice);
  }
  .mark {
    color: var(--accent);
  }
  li p {
    margin-top: 6px;
  }
  .fine {
    margin-top: 20px;
    font-size: 12px;
  }
</style>
