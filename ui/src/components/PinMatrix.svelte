<script lang="ts">
  import { count } from "../lib/words";

  let { positions = $bindable() }: { positions: string } = $props();

  const keys = [
    ["7", "Top left"],
    ["8", "Top middle"],
    ["9", "Top right"],
    ["4", "Middle left"],
    ["5", "Centre"],
    ["6", "Middle right"],
    ["1", "Bottom left"],
    ["2", "Bottom middle"],
    ["3", "Bottom right"],
  ] as const;

  const erase = () => (positions = positions.slice(0, -1));

  // A numeric keypad has the grid's own layout.
  function type({ key }: KeyboardEvent) {
    if (/^[1-9]$/.test(key)) positions += key;
    if (key === "Backspace") erase();
  }
</script>

<svelte:window onkeydown={type} />

<div class="matrix">
  {#each keys as [position, name] (position)}
    <button type="button" class="key" aria-label={name} onclick={() => (positions += position)}>●</button>
  {/each}
  <p role="status">
    <span aria-hidden="true">{"●".repeat(positions.length)}</span>
    <span class="unseen">{count(positions.length, "digit")} entered</span>
  </p>
  <button type="button" class="quiet" disabled={!positions} onclick={erase}>Delete</button>
</div>

<style>
  .matrix {
    display: grid;
    grid-template-columns: repeat(3, 68px);
    align-items: center;
    justify-content: center;
    gap: 8px;
  }
  .key {
    height: 56px;
    color: var(--muted);
  }
  p {
    grid-column: span 2;
    font-size: 11px;
    letter-spacing: 3px;
  }
</style>
