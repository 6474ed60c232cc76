<!-- A question from a running task: a PIN, a passphrase or a key. The answer goes to Rust and is kept nowhere. -->
<script lang="ts">
  import type { Question } from "../lib/backend";
  import type { Task } from "../lib/task.svelte";
  import Field from "./Field.svelte";
  import Modal from "./Modal.svelte";
  import PinMatrix from "./PinMatrix.svelte";

  const { task, question }: { task: Task; question: Question } = $props();

  let text = $state("");
  let repeated = $state("");
  let mismatch = $state(false);

  const isNew = $derived(question.kind === "keyPassphrase" && question.isNew);
  const mayBeBlank = $derived(question.kind === "walletPassphrase" || question.kind === "runtimeKey");
  const title = $derived(
    {
      pin: "Enter your Trezor’s PIN",
      walletPassphrase: "Enter your Trezor’s passphrase",
      keyPassphrase: isNew ? "Choose a passphrase for agent keys" : "Unlock your agent keys",
      managementKey: "Sign in with a management key",
      runtimeKey: "A runtime key for the agent",
    }[question.kind],
  );

  function send() {
    mismatch = isNew && text !== repeated;
    if (!mismatch) task.answer({ text });
  }
</script>

<Modal
  {title}
  confirm={{ label: "Continue", action: send, disabled: !text && !mayBeBlank }}
  oncancel={() => task.cancel()}
>
  {#if question.kind === "pin"}
    <p class="muted">The device shows the digits in a shuffled grid. Press the same positions here.</p>
    <PinMatrix bind:positions={text} />
  {:else if question.kind === "walletPassphrase"}
    <p class="muted">Each passphrase opens a different wallet. Leave it blank for your standard wallet.</p>
    <Field label="Passphrase" secret bind:value={text} />
    {#if question.onDevicePossible}
      <button type="button" onclick={() => task.answer("onDevice")}>Enter it on the device instead</button>
    {/if}
  {:else if question.kind === "managementKey"}
    <p class="muted">From the hosted service’s dashboard. It is used now, and never stored.</p>
    <Field label="Management key" secret bind:value={text} />
  {:else if question.kind === "runtimeKey"}
    <p class="muted">
      From the hosted service’s dashboard: it starts with aegisrt_, and lets the agent use the service’s bundler. Leave
      it blank, and the agent’s key pays its own fees.
    </p>
    <Field label="Runtime key" secret bind:value={text} />
  {:else}
    <p class="muted">
      This passphrase encrypts agents’ keys on this computer. It is not your wallet’s PIN or recovery phrase, and you
      never need it to revoke or withdraw.
    </p>
    <Field label="Passphrase" secret bind:value={text} />
    {#if isNew}
      <Field
        label="The same again"
        secret
        bind:value={repeated}
        error={mismatch ? "The two passphrases differ. Type them again." : undefined}
      />
    {/if}
  {/if}
</Modal>
