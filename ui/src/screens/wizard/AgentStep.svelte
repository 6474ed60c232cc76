<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Tick from "../../components/Tick.svelte";
  import { backend, type Setup } from "../../lib/backend";
  import { feedbackFrom } from "../../lib/feedback";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { chooseServer } from "./draft";

  let { setup = $bindable(), onback, onnext }: { setup: Setup; onback: () => void; onnext: () => void } = $props();

  let ownKey = $state(setup.agentAddress !== "");
  let address = $state(setup.agentAddress);
  let attempted = $state(false);

  $effect(() => {
    setup.agentAddress = ownKey ? address : "";
  });

  const check = new Live(
    () => [setup.network, setup.name, setup.agentAddress] as const,
    (typed) => backend.checkAgent(...typed),
  );
  const feedback = $derived(feedbackFrom(check.value, attempted));
  const addressMissing = $derived(ownKey && !address.trim());

  async function next() {
    const checked = await check.refresh();
    attempted = true;
    if (checked?.errors.length === 0 && !addressMissing) onnext();
    else await showFirstProblem();
  }
</script>

<Page
  title="Who is the agent?"
  lead="It gets an account of its own, and a key that can act only within your limits."
  back={{ action: onback }}
  next={{ action: next }}
>
  <section class="card stack">
    <Field
      label="Name"
      hint="For you and the agent, such as “Invoices”. It doesn’t go on the chain."
      error={feedback("name", setup.name).error}
      bind:value={setup.name}
    />
    <div class="columns" role="radiogroup" aria-label="The agent’s key">
      <Choice
        group="key"
        title="Make a key for it"
        text="Made on this computer, and given to the agent in the handoff."
        checked={!ownKey}
        onchoose={() => (ownKey = false)}
      />
      <Choice
        group="key"
        title="It has its own key"
        text="You give its address, and the key never comes here."
        checked={ownKey}
        onchoose={() => (ownKey = true)}
      />
    </div>
    {#if ownKey}
      <Field
        label="The agent’s address"
        mono
        placeholder="0x…"
        hint="The public address only. Never paste a private key."
        {...feedback("agentAddress", address)}
        {...attempted && addressMissing ? { error: "Paste the agent’s address, or have a key made for it." } : {}}
        bind:value={address}
      />
    {:else}
      <Tick
        label="Keep a copy of its key"
        hint="Otherwise ours is erased once the agent has shown that it holds it, and another handoff needs a new key."
        bind:checked={setup.keepKey}
      />
    {/if}
  </section>
  <section class="card stack">
    <h2 id="place">Where does it run?</h2>
    <div class="columns" role="radiogroup" aria-labelledby="place">
      <Choice
        group="place"
        title="On this computer"
        text="It can ask this app for your approval directly."
        checked={!setup.onServer}
        onchoose={() => chooseServer(setup, false)}
      />
      <Choice
        group="place"
        title="On a server"
        text="It can ask through an SSH tunnel, or send you a file."
        checked={setup.onServer}
        onchoose={() => chooseServer(setup, true)}
      />
    </div>
  </section>
  <Problem failure={check.failure} />
  {#if !setup.onServer}
    <Notice title="Trust only your device’s screen">
      An agent that runs on this computer as your user can read this app’s files, use other agents’ handoffs, and falsify
      what this window shows. It can’t sign as you, so it can’t widen its own limits. If you can, run it as another user
      or on another machine.
    </Notice>
  {/if}
</Page>
