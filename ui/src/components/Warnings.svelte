<script lang="ts">
  import type { Warning } from "../lib/backend";
  import Notice from "./Notice.svelte";

  const { warnings }: { warnings: Warning[] } = $props();
</script>

{#if warnings.length > 0}
  <Notice tone="caution">
    <ul class={{ bullets: warnings.length > 1 }}>
      {#each warnings as { message }, index (index)}<li>{message}</li>{/each}
    </ul>
  </Notice>
{/if}
