<!-- An address to send to: whole, to copy, and as a QR code. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { backend } from "../lib/backend";
  import Copy from "./Copy.svelte";

  const QUIET_ZONE = 4;

  const { address, label, children }: { address: string; label: string; children: Snippet } = $props();

  const squares = (rows: boolean[][]) =>
    rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${String(x)} ${String(y)}h1v1h-1z` : ""))).join("");
</script>

<div class="row quote">
  {#await backend.addressCode(address) then rows}
    {const side = $derived(rows.length + 2 * QUIET_ZONE)}
    <svg viewBox="{-QUIET_ZONE} {-QUIET_ZONE} {side} {side}" role="img" aria-label="{label}, as a QR code">
      <path d={squares(rows)} />
    </svg>
  {/await}
  <div class="grow stack tight">
    <h3>{label}</h3>
    <p class="row"><code>{address}</code><Copy text={address} label="Copy: {label}" iconOnly /></p>
    <p class="muted small">{@render children()}</p>
  </div>
</div>

<style>
  .quote {
    gap: 16px;
  }
  /* Black on white in either theme: not every scanner reads an inverted code. */
  svg {
    flex: none;
    width: 111px;
    height: 111px;
    border-radius: 6px;
    background: white;
    fill: black;
    shape-rendering: crispEdges;
  }
</style>
