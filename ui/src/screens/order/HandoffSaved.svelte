<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Icon from "../../components/Icon.svelte";
  import Page from "../../components/Page.svelte";
  import type { SavedHandoff } from "../../lib/backend";

  const { handoffs, closeLabel, onclose }: { handoffs: SavedHandoff[]; closeLabel: string; onclose: () => void } =
    $props();
</script>

<Page
  title={handoffs.length > 1 ? "The handoffs are saved" : "The handoff is saved"}
  lead="Two things are left{handoffs.length > 1 ? ' for each agent' : ''}, and both happen outside this app."
  next={{ label: closeLabel, action: onclose }}
>
  {#each handoffs as { path, messageForAgent } (path)}
    <div class="card rows">
      <section class="stack tight">
        <div class="row">
          <h2 class="grow">1. Put the file where the agent can read it</h2>
          <Copy text={path} label="Copy path" />
        </div>
        <p class="row quote"><Icon name="file" /><code class="grow">{path}</code></p>
        <p class="muted small">Treat it like a password. Don’t send it by chat or email.</p>
      </section>
      <section class="stack tight">
        <div class="row">
          <h2 class="grow">2. Paste this message to the agent</h2>
          <Copy text={messageForAgent} label="Copy message" />
        </div>
        <blockquote class="quote">{messageForAgent}</blockquote>
        <p class="muted small">The message holds no secret.</p>
      </section>
    </div>
  {/each}
</Page>

<style>
  blockquote {
    white-space: pre-wrap;
  }
</style>
