<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    title: string;
    /** What is inside, in a few words. */
    note?: string;
    open?: boolean;
    children: Snippet;
  }

  let { title, note, open = $bindable(false), children }: Props = $props();
</script>

<details bind:open>
  <summary>
    <span class="mark"><Icon name="chevron" size={14} /></span>
    <span class="title">{title}</span>
    {#if note}<span class="grow muted note">{note}</span>{/if}
  </summary>
  <div class="stack inside">{@render children()}</div>
</details>

<style>
  summary {
    display: flex;
    align-items: center;
    gap: 6px;
    min-height: 24px;
    border-radius: 4px;
    font-size: 13px;
    list-style: none;
    cursor: pointer;
  }
  summary::-webkit-details-marker {
    display: none;
  }
  .mark,
  .title {
    flex: none;
    color: var(--accent);
    font-weight: 560;
  }
  [open] > summary .mark {
    transform: rotate(90deg);
  }
  .note {
    margin-left: 4px;
  }
  .inside {
    margin-top: 12px;
  }
</style>
