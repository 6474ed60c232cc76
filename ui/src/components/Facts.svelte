<!-- Labelled facts. Addresses and hashes are whole, and can be copied. -->
<script lang="ts">
  import type { Line } from "../lib/backend";
  import Copy from "./Copy.svelte";

  const { lines }: { lines: Line[] } = $props();
</script>

<dl>
  {#each lines as { label, text }, index (index)}
    <dt class="muted">{label}</dt>
    <dd>
      {#if /^0x[0-9a-f\s]+$/i.test(text)}
        <code>{text}</code>
        <Copy {text} label="Copy: {label}" iconOnly />
      {:else}
        <span class="grow">{text}</span>
      {/if}
    </dd>
  {/each}
</dl>

<style>
  dl {
    display: grid;
    grid-template-columns: 150px minmax(0, 1fr);
    gap: 8px 16px;
    font-size: 13px;
  }
  dd {
    display: flex;
    align-items: flex-start;
    gap: 6px;
    white-space: pre-line;
  }
</style>
