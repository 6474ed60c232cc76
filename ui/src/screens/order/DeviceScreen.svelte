<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import type { Preview } from "../../lib/backend";

  const { preview }: { preview: Preview } = $props();
</script>

<div class="stack tight">
  <dl>
    {#each preview.lines as { label, value }, index (index)}
      <dt class="muted small">{label}</dt>
      <dd><code>{value}</code></dd>
    {/each}
  </dl>
  {#if preview.notes.length > 0}
    <Notice tone="caution">
      <ul class={{ bullets: preview.notes.length > 1 }}>
        {#each preview.notes as note, index (index)}<li>{note}</li>{/each}
      </ul>
    </Notice>
  {/if}
</div>

<style>
  dl {
    display: grid;
    grid-template-columns: 110px minmax(0, 1fr);
    gap: 8px 12px;
    padding: 14px;
    border: 2px solid var(--edge);
    border-radius: var(--radius);
    background: var(--ground);
  }
</style>
