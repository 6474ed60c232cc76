<script lang="ts">
  import FileRow from "../../components/FileRow.svelte";
  import { backend, type Restored } from "../../lib/backend";
  import { count } from "../../lib/words";

  const { onrestored }: { onrestored: () => void } = $props();

  async function restore() {
    const restored = await backend.restoreLabels();
    if (restored) onrestored();
    return restored;
  }

  function describe({ agents, contacts, notListed }: Restored): string {
    const missing = notListed.length > 0 ? ` Recover these first, then restore again: ${notListed.join(", ")}.` : "";
    return `Restored the names and notes of ${count(agents, "agent")}, and ${count(contacts, "contact")}.${missing}`;
  }
</script>

<FileRow
  title="Restore names and notes"
  text="From a file that you exported, with its address book."
  label="Restore…"
  action={restore}
  {describe}
/>
