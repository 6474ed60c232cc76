<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import type { StepReview, WalletView } from "../../lib/backend";
  import { walletNames } from "../../lib/words";
  import DeviceScreen from "./DeviceScreen.svelte";

  const { step, number, wallet }: { step: StepReview; number?: number; wallet: WalletView } = $props();

  const details = $derived([
    ...step.details,
    ...(step.maxFee ? [{ label: "Network fee, at most", text: step.maxFee.text }] : []),
  ]);
</script>

<section class="card stack">
  <div class="stack tight">
    <div class="row">
      <h2 class="grow muted">{number ? `${String(number)}. ` : ""}{step.title}</h2>
      {#if step.state === "done"}<Badge tone="good" icon="done" text="Done" />{/if}
      {#if step.state === "signed"}<Badge tone="caution" icon="clock" text="Signed already" />{/if}
    </div>
    <p class="sentence">{step.sentence}</p>
  </div>

  {#if step.worstCase.length > 0}
    <div class="worst small">
      <h3>If the agent’s key is stolen, or it goes wrong</h3>
      <ul class="bullets">
        {#each step.worstCase as line, index (index)}<li>{line}</li>{/each}
      </ul>
    </div>
  {/if}

  {#if step.changes.length > 0}
    <table class="small">
      <caption class="unseen">Balance changes</caption>
      <tbody>
        {#each step.changes as { label, text }, index (index)}
          <tr><th scope="row" class="muted">{label}</th><td>{text}</td></tr>
        {/each}
      </tbody>
    </table>
  {/if}

  <div class="stack tight">
    {#if details.length > 0}<Fold title="Details"><Facts lines={details} /></Fold>{/if}
    {#if step.device && wallet.kind !== "practice"}
      <Fold title="What your {walletNames[wallet.kind]} will show"><DeviceScreen preview={step.device} /></Fold>
    {/if}
  </div>
</section>

<style>
  h2 {
    font-size: 13px;
  }
  .sentence {
    font-size: 16px;
    font-weight: 480;
    letter-spacing: -0.008em;
  }
  .worst {
    padding: 12px 14px;
    border-radius: var(--radius-small);
    background: var(--ground);
  }
  h3 {
    margin-bottom: 4px;
  }
  table {
    border-top: 1px solid var(--line);
    border-collapse: collapse;
  }
  th,
  td {
    padding: 7px 0;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  th {
    font-weight: 400;
    text-align: left;
  }
  td {
    font-weight: 560;
    font-variant-numeric: tabular-nums;
    text-align: right;
  }
</style>
