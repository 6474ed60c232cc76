<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";

  let { form = $bindable(), feedback }: { form: PolicyForm; feedback: Feedback } = $props();
</script>

<section class="card">
  <Field
    label="Who may be paid"
    rows={2}
    mono
    disabled={form.anyone}
    placeholder={form.anyone ? "Anyone at all" : "Nobody"}
    hint={form.anyone ? undefined : "One address a line, or paste a column from a spreadsheet."}
    {...feedback("recipients", form.recipients)}
    bind:value={() => (form.anyone ? "" : form.recipients), (typed) => (form.recipients = typed)}
  >
    {#snippet option()}<Tick label="Anyone" small bind:checked={form.anyone} />{/snippet}
  </Field>
</section>
