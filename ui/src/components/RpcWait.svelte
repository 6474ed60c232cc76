<script lang="ts">
  import { rpc } from "../lib/news.svelte";
  import Waiting from "./Waiting.svelte";
</script>

{#if rpc.waiting}
  <div><Waiting text={rpc.waiting} /></div>
{/if}

<style>
  /* Over the page, so that nothing moves under the pointer when a wait begins. */
  div {
    position: fixed;
    z-index: 1;
    top: calc(var(--header) + 8px);
    left: 50%;
    width: max-content;
    max-width: calc(100vw - 40px);
    padding: 7px 14px;
    border: 1px solid var(--line);
    border-radius: 999px;
    background: var(--caution-soft);
    font-size: 13px;
    pointer-events: none;
    translate: -50%;
  }
</style>
