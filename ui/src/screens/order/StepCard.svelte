<script lang="ts">
  import AddressCode from "../../components/AddressCode.svelte";
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import type { Review, StepReview } from "../../lib/backend";
  import { walletNames } from "../../lib/words";
  import Comparison from "./Comparison.svelte";
  import DeviceScreen from "./DeviceScreen.svelte";

  interface Props {
    step: StepReview;
    review: Review;
    /** Its place among the confirmations to come, from one. Zero if it isn't one. */
    confirmation: number;
    /** Until it does, its address may still change, so nothing must be sent there. */
    accountExists: boolean;
  }

  const { step, review, confirmation, accountExists }: Props = $props();

  const { wallet, confirmations } = $derived(review);
  const details = $derived([
    ...step.details,
    ...(step.maxFee ? [{ label: "Network fee, at most", text: step.maxFee.text }] : []),
  ]);
</script>

<section class={["card stack", { aside: step.byGuardian }]}>
  <div class="stack tight">
    <div class="row">
      <h2 class="grow muted">{step.title}</h2>
      {#if step.byGuardian}<Badge icon="shield" text="By the guardian: nothing to confirm" />{/if}
      {#if confirmation > 0 && review.steps.length > 1}
        <Badge tone="good" icon="device" text="Confirmation {confirmation} of {confirmations}" />
      {/if}
      {#if step.state === "done"}<Badge tone="good" icon="done" text="Done" />{/if}
      {#if step.state === "signed"}<Badge tone="caution" icon="clock" text="Signed already" />{/if}
    </div>
    <p class="sentence">{step.sentence}</p>
  </div>

  {#if step.comparison.length > 0}<Comparison changes={step.comparison} />{/if}

  {#if step.worstCase.length > 0}
    <div class="worst small">
      <h3>If the agent’s key is stolen, or it goes wrong</h3>
      <ul class="bullets">
        {#each step.worstCase as line, index (index)}<li>{line}</li>{/each}
      </ul>
    </div>
  {/if}

  {#if step.changes.length > 0}
    <table class="small" aria-label="Balance changes">
      <tbody>
        {#each step.changes as { label, text }, index (index)}
          <tr><th scope="row" class="muted">{label}</th><td>{text}</td></tr>
        {/each}
      </tbody>
    </table>
  {/if}

  <div class="stack tight">
    {#if details.length > 0}<Fold title="Details"><Facts lines={details} /></Fold>{/if}
    {#if step.device && wallet && wallet.kind !== "practice"}
      <Fold title="What your {walletNames[wallet.kind]} will show" open><DeviceScreen preview={step.device} /></Fold>
      {#if step.fundFromElsewhere && step.device.notes.length > 0}
        <Fold title="Send it from elsewhere instead" open={step.device.blind}>
          {#if accountExists}
            <AddressCode address={step.fundFromElsewhere} label="The account’s address">
              Go back, and send the token from another wallet or an exchange, on {review.networkLabel} only.
            </AddressCode>
          {:else}
            <p class="muted small">
              Go back and leave this amount blank. Once the account exists, Fund shows its address and a QR code.
            </p>
          {/if}
        </Fold>
      {/if}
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
  .aside {
    gap: 8px;
    padding-block: 14px;
    border-style: dashed;
    background: none;
    box-shadow: none;
  }
  .aside .sentence {
    font-size: 13.5px;
    font-weight: 400;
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
