<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import GroupError from "../../../components/GroupError.svelte";
  import Icon from "../../../components/Icon.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { NetworkView, PolicyForm, VenueKind } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";

  interface Props {
    form: PolicyForm;
    network: NetworkView;
    feedback: Feedback;
  }

  let { form = $bindable(), network, feedback }: Props = $props();

  const kinds: Record<VenueKind, string> = {
    uniswapV3Router02: "Uniswap v3 SwapRouter02",
    uniswapV3Router: "Uniswap v3 SwapRouter",
    pancakeV3Router: "PancakeSwap v3 SwapRouter",
    uniswapV3Positions: "Uniswap v3 positions",
    aaveV3Pool: "Aave v3 pool",
    weth: "Wrapped ETH",
  };

  const trades = $derived(form.actions.some((action) => action === "swap" || action === "liquidity"));
  const indexOf = (id: string) => form.venues.findIndex(({ venue, kind }) => venue === id && kind === null);

  function allow(id: string, allowed: boolean) {
    if (allowed) form.venues.push({ venue: id, kind: null });
    else form.venues.splice(indexOf(id), 1);
  }
</script>

<section class="card stack" aria-label="Venues">
  <div>
    <h2>Venues</h2>
    <p class="muted small">The account recognises only the calls named here. Every other call is denied.</p>
  </div>
  <div class="known">
    {#each network.venues as { id, label, recognises } (id)}
      <div class="stack tight">
        <Tick {label} hint={recognises} bind:checked={() => indexOf(id) >= 0, (allowed) => allow(id, allowed)} />
        <GroupError error={feedback(`venues.${String(indexOf(id))}`, id).error} />
      </div>
    {/each}
  </div>
  {#each form.venues as entry, index (entry)}
    {#if entry.kind !== null || !network.venues.some(({ id }) => id === entry.venue)}
      <Field
        label="Another venue’s address"
        mono
        placeholder="0x…"
        {...feedback(`venues.${String(index)}`, entry.venue)}
        bind:value={entry.venue}
      >
        {#snippet action()}
          <select class="control" aria-label="Its protocol" bind:value={entry.kind}>
            {#each Object.entries(kinds) as [kind, label] (kind)}<option value={kind}>{label}</option>{/each}
          </select>
          <button type="button" class="quiet" onclick={() => form.venues.splice(index, 1)}>Remove</button>
        {/snippet}
      </Field>
    {/if}
  {/each}
  <div>
    <button type="button" class="quiet add" onclick={() => form.venues.push({ venue: "", kind: "uniswapV3Router02" })}>
      <Icon name="plus" size={14} /><span class="unseen">Add</span> Another venue
    </button>
  </div>
  <GroupError error={feedback("venues").error} />
</section>

{#if trades}
  <section class="card columns">
    <Field
      label="Most a trade may lose"
      unit="%"
      disabled={form.noPriceFloor}
      placeholder={form.noPriceFloor ? "Everything" : undefined}
      {...feedback("maxSlippage", form.maxSlippage)}
      bind:value={() => (form.noPriceFloor ? "" : form.maxSlippage), (typed) => (form.maxSlippage = typed)}
    >
      {#snippet option()}<Tick label="No price floor" small bind:checked={form.noPriceFloor} />{/snippet}
    </Field>
    <p class="muted small">
      <strong>The price floor.</strong> A trade that returns less than the price feeds say it should, by more than this, is
      denied. With no floor, bad trades can lose a whole day’s limit.
    </p>
  </section>
{/if}

<style>
  .known {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 12px 20px;
  }
  .columns {
    gap: 20px;
  }
  .add {
    margin: -8px;
  }
</style>
