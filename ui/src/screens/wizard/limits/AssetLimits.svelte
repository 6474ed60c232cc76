<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import Fold from "../../../components/Fold.svelte";
  import GroupError from "../../../components/GroupError.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { AssetForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";

  interface Props {
    limits: AssetForm;
    /** Unknown for a token that is given by its address. */
    symbol: string | undefined;
    needsFeeds: boolean;
    feedback: Feedback;
    onremove: () => void;
  }

  let { limits = $bindable(), symbol, needsFeeds, feedback, onremove }: Props = $props();

  const name = $derived(symbol ?? "Another token");
  let unfolded = $state(!limits.total.unlimited || !limits.txCount.unlimited || limits.askFirst || limits.feed !== "");
</script>

{#snippet cap(key: "perTx" | "daily" | "total" | "txCount", label: string, unit: string | undefined)}
  {const { text, unlimited } = $derived(limits[key])}
  <Field
    {label}
    {unit}
    disabled={unlimited}
    placeholder={unlimited ? "Unlimited" : "Nothing"}
    {...unlimited ? { error: feedback(key).error } : feedback(key, text)}
    bind:value={() => (unlimited ? "" : text), (typed) => (limits[key].text = typed)}
  >
    {#snippet option()}
      <Tick label="Unlimited" name="{label}: unlimited" small bind:checked={limits[key].unlimited} />
    {/snippet}
  </Field>
{/snippet}

<section class="stack tight" aria-label={name}>
  <div class="row">
    <h2 class="grow">{name}</h2>
    <button type="button" class="quiet" aria-label="Remove {name}" onclick={onremove}>Remove</button>
  </div>
  {#if symbol}
    <GroupError error={feedback("asset", symbol).error} />
  {:else}
    <Field
      label="Token address"
      mono
      placeholder="0x…"
      {...feedback("asset", limits.asset)}
      bind:value={limits.asset}
    />
  {/if}
  <div class="columns">
    {@render cap("perTx", "Most at a time", symbol)}
    {@render cap("daily", "Most in a day", symbol)}
  </div>
  <Fold title="More limits" note="Lifetime cap, number of transactions, ask me first" bind:open={unfolded}>
    <div class="columns">
      {@render cap("total", "Most in total", symbol)}
      {@render cap("txCount", "Transactions a day", undefined)}
    </div>
    <div class="columns">
      <Tick
        label="Ask me first"
        hint="A large action waits for your approval. Smaller ones still add up to the daily limit."
        bind:checked={limits.askFirst}
      />
      {#if limits.askFirst}
        <Field
          label="From this amount up"
          unit={symbol}
          {...feedback("askFrom", limits.askFrom)}
          bind:value={limits.askFrom}
        />
      {/if}
    </div>
    {#if needsFeeds || limits.feed || limits.feedMaxAge}
      <div class="columns">
        <Field
          label="Price feed"
          mono
          placeholder="The network’s own"
          hint="A Chainlink-style feed in US dollars."
          {...feedback("feed", limits.feed)}
          bind:value={limits.feed}
        />
        <Field
          label="Its price is stale after"
          placeholder="The network’s own"
          hint="Such as 1h. A stale price stops what needs it."
          {...feedback("feedMaxAge", limits.feedMaxAge)}
          bind:value={limits.feedMaxAge}
        />
      </div>
    {/if}
  </Fold>
</section>

<style>
  section {
    padding: 14px 20px 16px;
    border-bottom: 1px solid var(--line);
  }
  button {
    margin-right: -8px;
  }
  .columns {
    gap: 20px;
  }
</style>
