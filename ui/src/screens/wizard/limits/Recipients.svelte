<script lang="ts">
  import Field from "../../../components/Field.svelte";
  import Tick from "../../../components/Tick.svelte";
  import type { PolicyForm } from "../../../lib/backend";
  import type { Feedback } from "../../../lib/feedback";
  import RecipientPicker from "../../settings/RecipientPicker.svelte";

  let { form = $bindable(), feedback }: { form: PolicyForm; feedback: Feedback } = $props();
</script>

<section class="card stack tight">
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
  {#if !form.anyone}<RecipientPicker bind:recipients={form.recipients} />{/if}
</section>
