<script lang="ts">
  import Copy from "../../components/Copy.svelte";
  import Icon from "../../components/Icon.svelte";
  import Page from "../../components/Page.svelte";
  import type { SavedHandoff } from "../../lib/backend";

  const { handoff, onclose }: { handoff: SavedHandoff; onclose: () => void } = $props();
</script>

<Page
  title="The handoff is saved"
  lead="Two things are left, and both happen outside this app."
  next={{ label: "Back to your agents", action: onclose }}
>
  <section class="card stack tight">
    <div class="row">
      <h2 class="grow">1. Put the file where the agent can read it</h2>
      <Copy text={handoff.path} label="Copy path" />
    </div>
    <p class="row quote"><Icon name="file" /><code class="grow">{handoff.path}</code></p>
    <p class="muted small">Treat it like a password. Don’t send it by chat or email.</p>
  </section>
  <section class="card stack tight">
    <div class="row">
      <h2 class="grow">2. Paste this message to the agent</h2>
      <Copy text={handoff.messageForAgent} label="Copy message" />
    </div>
    <blockquote class="quote">{handoff.messageForAgent}</blockquote>
    <p class="muted small">The message holds no secret.</p>
  </section>
</Page>

<style>
  .quote {
    padding: 12px 14px;
    border-radius: var(--radius-small);
    background: var(--ground);
    font-size: 13.5px;
  }
  blockquote {
    white-space: pre-wrap;
  }
</style>
