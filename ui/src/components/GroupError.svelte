<!-- An error about several controls together. -->
<script lang="ts">
  import Notice from "./Notice.svelte";

  const { error }: { error: string | undefined } = $props();
</script>

{#if error}
  <div data-problem tabindex="-1"><Notice tone="danger">{error}</Notice></div>
{/if}
