<!-- An address to send to: whole, to copy, and as a QR code. -->
<script lang="ts">
  import type { Snippet } from "svelte";
  import { backend } from "../lib/backend";
  import Copy from "./Copy.svelte";
  import QrCode from "./QrCode.svelte";

  const { address, label, children }: { address: string; label: string; children: Snippet } = $props();
</script>

<div class="row quote">
  {#await backend.addressCode(address) then rows}
    <QrCode {rows} {label} size={111} />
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
</style>
