<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import { alerts } from "../../lib/news.svelte";

  const allAre = (kind: string) => alerts.every(({ tripwire }) => tripwire === kind);
</script>

{#if alerts.length > 0}
  <aside aria-label="Tripwires">
    <Notice tone="danger" title={allAre("stop") ? "A stop was undone" : allAre("owner") ? "A change of owner" : "A tripwire went off"}>
      <ul>
        {#each alerts as { message }, index (index)}<li><bdi>{message}</bdi></li>{/each}
      </ul>
      {#snippet actions()}
        <button type="button" class="compact" onclick={() => alerts.splice(0)}>Dismiss</button>
      {/snippet}
    </Notice>
  </aside>
{/if}

<style>
  aside {
    flex: none;
    max-height: 25vh;
    padding-inline: 6px;
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
    background: var(--danger-soft);
  }
</style>
