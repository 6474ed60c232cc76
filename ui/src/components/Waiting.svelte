<script lang="ts">
  import Spinner from "./Spinner.svelte";

  const { text }: { text: string } = $props();
</script>

<p class="row muted" role="status"><Spinner /><span class="grow">{text}</span></p>
