<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Connection } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  const { agent, connection, ondeleted }: { agent: string; connection: Connection; ondeleted: () => void } = $props();

  const task = new Task();

  async function remove() {
    await task.run(() => backend.deleteHandoffs(agent));
    ondeleted();
  }
</script>

{#if connection.leftoverHandoffs.length > 0}
  <Notice>
    The agent has what it needs, so this copy of its secrets can go:
    {#each connection.leftoverHandoffs as path (path)}<p><code>{path}</code></p>{/each}
    {#snippet actions()}
      <button type="button" class="compact" disabled={task.running} onclick={remove}>Delete the ZIP</button>
    {/snippet}
  </Notice>
{/if}
<Problem title="It wasn’t deleted" failure={task.failure} />
