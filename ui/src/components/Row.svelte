<!-- One thing that the owner can do or set, in a card of rows. -->
<script lang="ts">
  import type { Snippet } from "svelte";

  interface Props {
    title: string;
    text: string;
    /** The controls, on the right. */
    children?: Snippet;
    below?: Snippet;
  }

  const { title, text, children, below }: Props = $props();
</script>

<section class="stack tight">
  <div class="row">
    <div class="grow">
      <h2>{title}</h2>
      <p class="muted small">{text}</p>
    </div>
    {@render children?.()}
  </div>
  {@render below?.()}
</section>

<style>
  h2 {
    font-size: 14px;
  }
  .grow {
    margin-right: 16px;
  }
</style>
