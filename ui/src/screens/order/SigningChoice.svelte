<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import type { Signing } from "../../lib/backend";

  interface Props {
    signing: Signing;
    forSafe?: boolean;
    onswitch: (signing: Signing) => void;
  }

  const { signing, forSafe, onswitch }: Props = $props();
</script>

<div class="columns" role="radiogroup" aria-label="How to sign">
  <Choice
    group="signing"
    title="Sign in words"
    text={forSafe
      ? "Co-signers pass a file round, and each device shows the whole order as text."
      : "A device shows the whole order as text, and the guardian sends it."}
    checked={signing === "readable"}
    onchoose={() => onswitch("readable")}
  />
  <Choice
    group="signing"
    title={forSafe ? "Use the Transaction Builder" : "Sign directly"}
    text="{forSafe ? 'The Safe' : 'Your wallet'} sends it itself. A device shows only data or a hash."
    checked={signing === "direct"}
    onchoose={() => onswitch("direct")}
  />
</div>
