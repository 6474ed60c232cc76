<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import { knownAsset } from "../../../lib/assets";
  import type { BudgetForm, Contact, NetworkView, PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";
  import { budgetFeedback, nameKey, payeesOf, periods, sameAddress } from "./budgets";

  interface Props {
    budget: BudgetForm;
    form: PolicyForm;
    index: number;
    network: NetworkView;
    contacts: Contact[];
    feedback: Feedback;
  }

  let { budget = $bindable(), form = $bindable(), index, network, contacts, feedback }: Props = $props();

  const label = $derived(`Budget ${String(index + 1)}`);
  const assets = $derived([...new Set([...form.assets, budget].flatMap(({ asset }) => asset ?? []))]);
  const payees = $derived(form.actions.includes("transfer") ? payeesOf(form, budget.payee) : []);
  const contactName = (payee: string) => contacts.find(({ address }) => sameAddress(address, payee))?.label;

  function payeeName(payee: string): string {
    const name = contactName(payee) ?? form.names[nameKey(form, payee)]?.trim();
    return name ? `${name}, ${payee}` : payee;
  }
</script>

<div class="stack tight budget">
  <Field {label} placeholder="Nothing" {...budgetFeedback(feedback, index, budget.amount)} bind:value={budget.amount}>
    {#snippet option()}
      <button type="button" class="quiet" aria-label="Remove {label}" onclick={() => form.budgets.splice(index, 1)}>Remove</button>
    {/snippet}
    {#snippet action()}
      <select class="control unit" aria-label="{label}: counted in" bind:value={budget.asset}>
        {#each assets as asset (asset)}<option value={asset}>{knownAsset(network, asset)?.symbol ?? asset}</option>{/each}
        <option value={null}>dollars, all assets</option>
      </select>
      <select class="control" aria-label="{label}: period" bind:value={budget.period}>
        {#each Object.entries(periods) as [period, words] (period)}<option value={period}>{words}</option>{/each}
      </select>
      {#if payees.length > 0}
        <select class="control payee" aria-label="{label}: payee" bind:value={budget.payee}>
          <option value={null}>in all</option>
          {#each payees as payee (payee)}<option value={payee}>to {payeeName(payee)}</option>{/each}
        </select>
      {/if}
    {/snippet}
  </Field>
  {#if budget.payee !== null}
    {const key = $derived(nameKey(form, budget.payee))}
    {#if !contactName(key) || form.names[key]}
      <Field
        label="Name of the payee"
        placeholder="Optional"
        hint="For {budget.payee}. It stays on this computer."
        error={feedback(`names.${feedback(`budgets.${String(index)}.payee`).echo ?? key}`, key).error}
        bind:value={() => form.names[key] ?? "", (typed) => (form.names[key] = typed)}
      />
    {/if}
  {/if}
</div>

<style>
  .budget {
    /* WebKit would let a long choice widen the page, though it shows only the start of it. */
    contain: layout;
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }
  button {
    min-height: 24px;
    margin-right: -8px;
  }
  select {
    flex: none;
    text-overflow: ellipsis;
  }
  select.unit {
    max-width: 170px;
  }
  select.payee {
    width: 30%;
  }
</style>
