<script lang="ts">
  import type { Failure } from "../lib/backend";
  import { reveal } from "../lib/focus";
  import Notice from "./Notice.svelte";

  interface Props {
    failure: Failure | undefined;
    title?: string;
    onretry?: () => void;
  }

  const { failure, title, onretry }: Props = $props();
</script>

{#snippet retry()}
  <button type="button" class="compact" onclick={onretry}>Try again</button>
{/snippet}

{#if failure}
  <div data-problem tabindex="-1" {@attach reveal}>
    <Notice tone={failure.code === "cancelled" ? "info" : "danger"} {title} actions={onretry && retry}>
      <p>{failure.message}</p>
    </Notice>
  </div>
{/if}

<style>
  div {
    scroll-margin: 24px;
  }
  p {
    white-space: pre-line;
  }
</style>
