<script lang="ts">
  import Fold from "../../../components/Fold.svelte";
  import GroupError from "../../../components/GroupError.svelte";
  import Icon from "../../../components/Icon.svelte";
  import Tick from "../../../components/Tick.svelte";
  import { knownAsset } from "../../../lib/assets";
  import { backend, type NetworkView, type PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";
  import { Live } from "../../../lib/live.svelte";
  import BudgetRow from "./BudgetRow.svelte";
  import { applies, blankBudget, countsDollars } from "./budgets";

  interface Props {
    form: PolicyForm;
    network: NetworkView;
    feedback: Feedback;
  }

  let { form = $bindable(), network, feedback }: Props = $props();

  const contacts = new Live(() => null, backend.addressBook);
  // An asset that was removed keeps its tick, so that the tick can be cleared.
  const priced = $derived([...new Set([...form.assets.map(({ asset }) => asset), ...form.oneDollar])].filter(Boolean));

  function countAsDollar(asset: string, counts: boolean) {
    form.oneDollar = [...form.oneDollar.filter((other) => other !== asset), ...(counts ? [asset] : [])];
  }
</script>

<section class="card stack" aria-label="Budgets">
  <div class="row heading">
    <div class="grow">
      <h2>Budgets</h2>
      <p class="muted small">More limits: by the hour, week or month, for one payee, or in dollars across all assets.</p>
    </div>
    <button type="button" class="quiet" onclick={() => form.budgets.push(blankBudget(form))}>
      <Icon name="plus" size={14} />Add a budget
    </button>
  </div>
  {#each form.budgets as budget, index (budget)}
    {#if applies(budget, form)}
      <BudgetRow
        bind:budget={() => budget, (changed) => (form.budgets[index] = changed)}
        bind:form
        {index}
        {network}
        contacts={contacts.value ?? []}
        {feedback}
      />
    {/if}
  {/each}
  {#if form.budgets.length > 0}
    <p class="muted small">Periods follow the calendar in UTC, and weeks start on Monday. Every other limit applies too.</p>
  {/if}
  {#if countsDollars(form)}
    <Fold title="Prices" note="From each asset’s price feed, or fixed at 1 dollar" open={form.oneDollar.length > 0}>
      {#each priced as asset (asset)}
        <Tick
          label="Count {knownAsset(network, asset)?.symbol ?? asset} as 1 dollar"
          hint="Whatever it is worth. It can’t then be traded under a price floor."
          bind:checked={() => form.oneDollar.includes(asset), (counts) => countAsDollar(asset, counts)}
        />
      {/each}
    </Fold>
  {/if}
  {#each ["budgets", "oneDollar", "names"] as field (field)}<GroupError error={feedback(field, field).error} />{/each}
</section>

<style>
  .heading {
    align-items: flex-start;
  }
  button {
    gap: 3px;
    margin: -4px -8px 0 0;
  }
</style>
