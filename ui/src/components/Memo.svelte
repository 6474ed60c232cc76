<!-- An agent's own words, marked as such. -->
<script lang="ts">
  const { text }: { text: string | null } = $props();
</script>

{#if text}<p class="small"><span class="muted">The agent says:</span> <q><bdi>{text}</bdi></q></p>{/if}

<style>
  p {
    overflow: hidden;
    overflow-wrap: anywhere;
  }
</style>
