<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";

  let { form = $bindable(), feedback }: { form: PolicyForm; feedback: Feedback } = $props();
</script>

<section class="card stack">
  <Field
    label="Expires"
    hint="A length of time, such as 30d or 12h, or a date, such as 2027-06-30."
    {...feedback("expiry", form.expiry)}
    bind:value={form.expiry}
  />
  <Tick label="Only during certain hours" bind:checked={form.limitHours} />
  {#if form.limitHours}
    <div class="columns">
      <Field
        label="Active from"
        unit="UTC"
        hint="Such as 08:00."
        {...feedback("activeFrom", form.activeFrom)}
        bind:value={form.activeFrom}
      />
      <Field
        label="Active until"
        unit="UTC"
        hint="Such as 18:00."
        {...feedback("activeUntil", form.activeUntil)}
        bind:value={form.activeUntil}
      />
    </div>
  {/if}
</section>

<style>
  .columns {
    gap: 20px;
  }
</style>
