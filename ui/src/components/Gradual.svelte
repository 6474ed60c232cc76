<!-- A long list of cards, of which more are made as its end comes near: by scrolling, or by Tab. -->
<script lang="ts" generics="T">
  import type { Snippet } from "svelte";

  const { items, key, row }: { items: T[]; key: (item: T) => string; row: Snippet<[T]> } = $props();

  /** About a window's worth. */
  const FIRST = 2;
  const MORE = 4;

  let count = $state(FIRST);

  function growWhenNear(end: HTMLElement) {
    const observer = new IntersectionObserver(
      (entries) => {
        if (entries.some(({ isIntersecting }) => isIntersecting)) count += MORE;
      },
      { root: end.closest(".scroller"), rootMargin: "100%" },
    );
    // After the frame that is being made, and not as part of it.
    const timer = setTimeout(() => observer.observe(end), 50);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }
</script>

{#each items.slice(0, count) as item (key(item))}{@render row(item)}{/each}
{#if count < items.length}
  {#key count}<p class="muted" {@attach growWhenNear}>{items.length - count} more…</p>{/key}
{/if}
