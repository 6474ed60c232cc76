<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import type { Signing } from "../../lib/backend";

  const { signing, onswitch }: { signing: Signing; onswitch: (signing: Signing) => void } = $props();
</script>

<div class="columns" role="radiogroup" aria-label="How to sign">
  <Choice
    group="signing"
    title="Sign in words"
    text="A device shows the whole order as text, and the guardian sends it."
    checked={signing === "readable"}
    onchoose={() => onswitch("readable")}
  />
  <Choice
    group="signing"
    title="Sign directly"
    text="Your wallet sends it itself. A device shows only data or a hash."
    checked={signing === "direct"}
    onchoose={() => onswitch("direct")}
  />
</div>
