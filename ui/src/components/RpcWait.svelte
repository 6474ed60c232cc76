<script lang="ts">
  import { rpc } from "../lib/news.svelte";
  import Waiting from "./Waiting.svelte";
</script>

<!-- In the header's free space, so that nothing moves under the pointer when a wait begins. -->
<div class="grow">
  {#if rpc.waiting}<Waiting text={rpc.waiting} />{/if}
</div>

<style>
  div {
    display: flex;
    justify-content: center;
    font-size: 13px;
    letter-spacing: normal;
    line-height: 1.25;
  }
</style>
