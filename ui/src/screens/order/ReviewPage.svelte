<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Tick from "../../components/Tick.svelte";
  import Warnings from "../../components/Warnings.svelte";
  import type { Review, Signing } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { count, walletNames } from "../../lib/words";
  import SigningChoice from "./SigningChoice.svelte";
  import StepCard from "./StepCard.svelte";

  interface Props {
    review: Review;
    /** The last review went stale, and this replaces it. */
    changed: boolean;
    handoffFollows?: boolean;
    danger?: boolean;
    /** By the warning's message, so that one that changes is acknowledged afresh. */
    acknowledged: Record<string, boolean>;
    /** Left out where the way of signing is settled. */
    onswitch?: (signing: Signing) => void;
    onback: () => void;
    onsign: (review: Review) => void;
  }

  let {
    review,
    changed,
    handoffFollows,
    danger,
    acknowledged = $bindable(),
    onswitch,
    onback,
    onsign,
  }: Props = $props();

  let attempted = $state(false);

  const { wallet, confirmations } = $derived(review);
  const toConfirm = $derived(review.steps.filter(({ device }) => device));
  const onChain = $derived(review.networkLabel !== "");
  const label = $derived.by(() => {
    if (wallet && confirmations > 0) return `Sign with ${walletNames[wallet.kind]}`;
    if (!onChain) return "Save";
    if (review.safe) return "Continue";
    return review.steps.some(({ state }) => state === "unsigned") ? "Send" : "Finish";
  });
  const guardianLow = $derived(review.warnings.find(({ code }) => code === "guardian_low"));
  const required = $derived(review.warnings.filter(({ mustAcknowledge }) => mustAcknowledge));
  const missing = $derived(required.some(({ message }) => !acknowledged[message]));

  function sign() {
    attempted = true;
    if (missing) void showFirstProblem();
    else onsign(review);
  }
</script>

<Page
  title={review.title}
  lead="This is read from the very bytes that will be {onChain ? 'signed' : 'saved'}."
  back={{ action: onback }}
  next={{ label, action: sign, danger }}
>
  {#if changed}
    <Notice tone="caution">Something changed while you were reading, so this is a fresh review.</Notice>
  {/if}

  {#if onChain}
    <dl class="card columns">
      <div>
        <dt>You confirm</dt>
        <dd>
          {confirmations === 0 ? "Nothing more" : confirmations === 1 ? "Once" : count(confirmations, "time")}
          {#if handoffFollows}<span class="muted">then once for the handoff</span>{/if}
        </dd>
      </div>
      <div>
        <dt>Network fees, at most</dt>
        <dd>{review.maxFee.units === "0" ? "None" : review.maxFee.text}</dd>
      </div>
      <div>
        <dt>Network</dt>
        <dd>{review.networkLabel}</dd>
      </div>
    </dl>
  {/if}
  {#if onswitch && review.signing}<SigningChoice signing={review.signing} forSafe={review.safe !== undefined} {onswitch} />{/if}
  {#if guardianLow}<Notice>{guardianLow.message}</Notice>{/if}
  <Warnings warnings={review.warnings.filter((warning) => !warning.mustAcknowledge && warning !== guardianLow)} />

  {#each review.steps as step, index (index)}
    <StepCard {step} {review} confirmation={toConfirm.indexOf(step) + 1} accountExists={!handoffFollows} />
  {/each}

  {#if wallet}
    <Fold title="Who signs" note={wallet.model}>
      <Facts
        lines={[
          { label: "Owner", text: review.safe ?? wallet.address },
          ...(review.safe ? [{ label: "You, a co-signer", text: wallet.address }] : []),
          { label: "Derivation path", text: wallet.path },
        ]}
      />
    </Fold>
  {/if}

  {#if required.length > 0}
    <Notice tone="caution" title="Before you sign, tick each to say that you accept it">
      <div class="stack tight ticks">
        {#each required as { message }, index (index)}
          <Tick
            label={message}
            invalid={attempted && !acknowledged[message]}
            bind:checked={() => acknowledged[message] ?? false, (ticked) => (acknowledged[message] = ticked)}
          />
        {/each}
        {#if attempted && missing}<p class="missing" role="alert">Tick every box to go on, or go back.</p>{/if}
      </div>
    </Notice>
  {/if}
</Page>

<style>
  dl {
    padding-block: 14px;
  }
  dt,
  dd span {
    display: block;
    color: var(--muted);
    font-size: 12.5px;
    font-weight: 400;
  }
  dd {
    font-size: 15px;
    font-weight: 560;
  }
  .ticks {
    margin-top: 8px;
  }
  .missing {
    color: var(--danger);
    font-weight: 560;
  }
</style>
