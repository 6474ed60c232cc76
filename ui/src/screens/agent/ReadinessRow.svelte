<script lang="ts">
  import FileRow from "../../components/FileRow.svelte";
  import { backend } from "../../lib/backend";

  const { agent, onimported }: { agent: string; onimported: () => void } = $props();

  async function open() {
    const connection = await backend.importReadiness(agent);
    if (connection) onimported();
    return connection;
  }
</script>

<FileRow
  title="Readiness report"
  text="The agent can prove its key without spending, with a report that is good for five minutes."
  label="Open its report…"
  action={open}
  describe={() => "The report is fresh, and signed by the account’s key."}
/>
