<!-- Gives an AI app on this computer the agent's account, as MCP tools. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type McpClient } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  const { handoff, onconnected }: { handoff: string; onconnected: () => void } = $props();

  const clients: [McpClient, string][] = [
    ["claudeDesktop", "Claude Desktop"],
    ["claudeCode", "Claude Code"],
    ["cursor", "Cursor"],
    ["codex", "Codex"],
  ];
  const task = new Task();
  let connected = $state<string>();

  async function connect(client: McpClient, name: string) {
    connected = await task.run(() => backend.connectClient(handoff, client).then(() => name));
    if (connected) onconnected();
  }
</script>

<section class="card stack tight">
  <h2>Connect an AI app on this computer</h2>
  <p class="muted small">It gets tools to pay from this account, within your limits. Its other settings stay as they are.</p>
  <div class="row clients">
    {#each clients as [client, name], index (client)}
      <button type="button" aria-label="Connect to {name}" disabled={task.running} onclick={() => connect(client, name)}>
        {index === 0 ? `Connect to ${name}` : name}
      </button>
    {/each}
  </div>
  {#if connected}<Notice tone="good">Restart {connected}, and ask it what it may spend.</Notice>{/if}
  <Problem title="It wasn’t connected" failure={task.failure} />
</section>

<style>
  .clients {
    flex-wrap: wrap;
  }
</style>
