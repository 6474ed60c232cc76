<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";

  /** `revision` changes when something else has changed the book. */
  const { revision }: { revision: number } = $props();

  const contacts = new Live(() => revision, backend.addressBook);
  const task = new Task();
  let label = $state("");
  let address = $state("");

  async function set(address: string, label: string | null) {
    await task.run(() => backend.setContact(address, label));
    await contacts.refresh();
  }

  async function add() {
    await set(address, label);
    if (!task.failure) label = address = "";
  }
</script>

<section class="card stack">
  <div>
    <h2>Address book</h2>
    <p class="muted small">These names appear in reviews and activity, and the app warns of any address that merely looks like one.</p>
  </div>
  {#if contacts.value?.length}
    <ul class="stack tight">
      {#each contacts.value as { address, label, warning } (address)}
        <li class="row">
          <bdi class="grow">{label}</bdi>
          <code>{address}</code>
          <button type="button" class="quiet" aria-label="Remove {label}" onclick={() => set(address, null)}>
            Remove
          </button>
        </li>
        {#if warning}<li><Notice tone="caution">{warning}</Notice></li>{/if}
      {/each}
    </ul>
  {/if}
  <div class="entry">
    <Field label="Whose" bind:value={label} />
    <Field label="Address" mono placeholder="0x…" bind:value={address}>
      {#snippet action()}<button type="button" disabled={task.running} onclick={add}>Add</button>{/snippet}
    </Field>
  </div>
  <Problem failure={task.failure ?? contacts.failure} />
</section>

<style>
  .entry {
    display: grid;
    grid-template-columns: 1fr 3fr;
    gap: 8px;
  }
</style>
