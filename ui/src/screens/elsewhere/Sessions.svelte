<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import Facts from "../../components/Facts.svelte";
  import Fold from "../../components/Fold.svelte";
  import type { SessionView } from "../../lib/backend";

  const { sessions, onrevoke }: { sessions: SessionView[]; onrevoke: (id: string) => void } = $props();
</script>

{#each sessions as { id, module, live, capped, summary, details } (module + id)}
  <section class="stack tight">
    <div class="row">
      <h3>Session <code>{id.slice(0, 10)}</code></h3>
      {#if !live}<Badge text="Ended" />{:else if !capped}<Badge tone="caution" icon="alert" text="Not capped" />{/if}
      <span class="grow"></span>
      <button type="button" class="quiet" onclick={() => onrevoke(id)}>{live ? "Revoke it" : "Remove it"}</button>
    </div>
    <p class="small">{summary}</p>
    <Fold title="Its key and targets"><Facts lines={details} /></Fold>
  </section>
{/each}

<style>
  section {
    padding-left: 14px;
    border-left: 3px solid var(--line);
  }
</style>
