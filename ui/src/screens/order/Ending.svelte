<!-- How an order ended: done, cancelled, or sent but not confirmed. -->
<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import type { Outcome, Remedy, Review } from "../../lib/backend";
  import type { Task } from "../../lib/task.svelte";
  import HandoffSaved from "./HandoffSaved.svelte";
  import Signing from "./Signing.svelte";

  interface Props {
    review: Review;
    outcome: Outcome;
    task: Task;
    closeLabel: string;
    onclose: () => void;
    onleave: () => void;
    oncheck: () => void;
    onremedy: (remedy: Remedy) => void;
  }

  const { review, outcome, task, closeLabel, onclose, onleave, oncheck, onremedy }: Props = $props();
</script>

{#snippet transactions()}
  {#if outcome.transactions.length > 0}
    <Fold title="Transactions">
      <Facts lines={outcome.transactions.map((text, index) => ({ label: `Transaction ${String(index + 1)}`, text }))} />
    </Fold>
  {/if}
{/snippet}

{#if outcome.cancelled}
  <Page title="The order is cancelled" lead={review.title} next={{ label: "Close", action: onleave }}>
    <Notice tone="good">The cancellation was confirmed in the transaction’s place, and the rest is dropped.</Notice>
    {@render transactions()}
  </Page>
{:else if !outcome.confirmed}
  <Page
    title="Sent, but not confirmed yet"
    lead={review.title}
    back={{ label: "Finish later", action: onleave }}
    next={{ label: "Check again", action: oncheck }}
  >
    <Notice tone="caution">
      It is on its way, and may still be confirmed. Checking again never does it twice.
      {#snippet actions()}
        {#if outcome.transactions.length > 0}
          <button type="button" class="compact" onclick={() => onremedy("cancel")}>Cancel it</button>
          <button type="button" class="compact" onclick={() => onremedy("speedUp")}>Speed up</button>
        {/if}
      {/snippet}
    </Notice>
    <Signing {review} {task} run="stopped" />
    {@render transactions()}
  </Page>
{:else if outcome.handoffs.length > 0}
  <HandoffSaved handoffs={outcome.handoffs} practice={review.practice} {closeLabel} {onclose} />
{:else}
  <Page title="Done" lead={review.title} next={{ label: closeLabel, action: onclose }}>
    <Notice tone="good">
      {review.networkLabel ? "Confirmed, and read back from the chain." : "Saved, and read back from the file."}
    </Notice>
    {#each outcome.sessions as { path } (path)}
      <section class="card stack tight">
        <div class="row">
          <h2 class="grow">Put the session’s file where the agent can read it</h2>
          <Copy text={path} label="Copy path" />
        </div>
        <p class="quote"><code>{path}</code></p>
        <p class="muted small">Treat it like a password. It says inside how to spend from it.</p>
      </section>
    {/each}
    {#if review.steps.length > 0}<Signing {review} {task} run="done" />{/if}
    {@render transactions()}
  </Page>
{/if}
