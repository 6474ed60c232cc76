<!-- An order that waits for a Safe: for its co-signers' signatures, or for it to run a batch. -->
<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type SafeWait } from "../../lib/backend";
  import { reveal } from "../../lib/focus";
  import { Task } from "../../lib/task.svelte";
  import Cosigners from "./Cosigners.svelte";

  interface Props {
    wait: SafeWait;
    /** The Safe has done its part. */
    onready: () => void;
    onleave: () => void;
  }

  let { wait, onready, onleave }: Props = $props();

  const task = new Task();
  let news = $state<string>();

  async function save() {
    news = undefined;
    const path = await task.run(() => backend.saveForSafe(wait.order));
    if (path) news = `Saved as ${path}`;
  }

  function goOn(latest: SafeWait, otherwise: string) {
    if (latest.isReady) onready();
    else [wait, news] = [latest, otherwise];
  }

  async function takeSignatures() {
    news = undefined;
    const latest = await task.run(backend.takeSignatures);
    if (latest?.order === wait.order) goOn(latest, "Its signatures are added. Pass the file on.");
    else if (latest) news = `That file is for another order, “${latest.title}”. Its signatures are added there.`;
  }

  async function check() {
    news = undefined;
    const latest = await task.run(() => backend.safeWait(wait.order));
    if (latest) goOn(latest, "The Safe hasn’t run this batch yet.");
    else if (task.succeeded) onready();
  }
</script>

<Page
  title={wait.signatures ? "Pass it to the other co-signers" : "Run it in the Safe’s own app"}
  lead={wait.title}
  back={{ label: "Finish later", action: onleave }}
  next={wait.signatures
    ? { label: "Open the signed file…", action: takeSignatures, disabled: task.running }
    : { label: "Check whether it has run", action: check, disabled: task.running }}
>
  <section class="card row">
    <ol class="grow">
      {#if wait.signatures}
        <li>Save the order’s file, and send it round. It holds no secret.</li>
        <li>Each co-signer chooses Co-sign an order, and reads it on their own device.</li>
        <li>When the file comes back, open it here.</li>
      {:else}
        <li>Save the batch, and load it in the Safe’s Transaction Builder.</li>
        <li>Have the co-signers sign it there, and run it once.</li>
        <li>Come back here. The app finds it on the chain.</li>
      {/if}
    </ol>
    <button type="button" disabled={task.running} onclick={save}>Save the {wait.signatures ? "file" : "batch"}…</button>
  </section>
  <Problem failure={task.failure} />
  {#if news}<div role="status" {@attach reveal}><Notice>{news}</Notice></div>{/if}
  {#if wait.signatures}<Cosigners signatures={wait.signatures} />{/if}
  <div class="card">
    <Facts
      lines={[
        { label: "Safe", text: wait.safe },
        { label: "Network", text: wait.networkLabel },
      ]}
    />
  </div>
</Page>

<style>
  ol {
    display: grid;
    gap: 4px;
    padding-left: 20px;
    list-style: decimal;
  }
  button {
    flex: none;
  }
</style>
