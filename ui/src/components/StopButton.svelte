<!-- Always in the same corner. A modal dialog makes the rest of the page inert, so each has its own. -->
<script lang="ts">
  import { stopping } from "../lib/stopping.svelte";
  import Icon from "./Icon.svelte";
</script>

<button type="button" class="compact danger" title="Freeze every agent now" onclick={() => stopping.start()}>
  <Icon name="pause" size={16} />Stop all
</button>

<style>
  button {
    position: fixed;
    top: 9px;
    right: 20px;
    width: 104px;
    border-color: var(--danger);
  }
</style>
