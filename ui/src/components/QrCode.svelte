<script lang="ts">
  const QUIET_ZONE = 4;

  /** In `rows`, true is dark. `size` is in pixels. */
  const { rows, label, size }: { rows: boolean[][]; label: string; size: number } = $props();

  const side = $derived(rows.length + 2 * QUIET_ZONE);
  const squares = $derived(
    rows.flatMap((row, y) => row.map((dark, x) => (dark ? `M${String(x)} ${String(y)}h1v1h-1z` : ""))).join(""),
  );
</script>

<svg width={size} height={size} viewBox="{-QUIET_ZONE} {-QUIET_ZONE} {side} {side}" role="img" aria-label="{label}, as a QR code">
  <path d={squares} />
</svg>

<style>
  /* Black on white in either theme: not every scanner reads an inverted code. */
  svg {
    flex: none;
    border-radius: 6px;
    background: white;
    fill: black;
    shape-rendering: crispEdges;
  }
</style>
