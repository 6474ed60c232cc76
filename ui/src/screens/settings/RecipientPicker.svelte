<!-- Adds a contact's address, or a whole list's, to typed recipients. -->
<script lang="ts">
  import { backend } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";

  let { recipients = $bindable() }: { recipients: string } = $props();

  const choices = new Live(
    () => null,
    async () => [
      ...(await backend.addressBook()).map(({ label, address }) => ({ label, addresses: [address] })),
      ...(await backend.lists()).map(({ name, recipients }) => ({
        label: `Everyone on the list ${name}`,
        addresses: recipients.map(({ address }) => address),
      })),
    ],
  );

  function add({ currentTarget: select }: { currentTarget: HTMLSelectElement }) {
    const chosen = choices.value?.[select.selectedIndex - 1]?.addresses ?? [];
    const fresh = chosen.filter((address) => !recipients.toLowerCase().includes(address.toLowerCase()));
    recipients = [recipients.trim(), ...fresh].filter(Boolean).join("\n");
    select.selectedIndex = 0;
  }
</script>

{#if choices.value?.length}
  <div>
    <select class="control small" aria-label="Add from the address book" onchange={add}>
      <option>Add from the address book…</option>
      {#each choices.value as { label }, index (index)}<option>{label}</option>{/each}
    </select>
  </div>
{/if}
