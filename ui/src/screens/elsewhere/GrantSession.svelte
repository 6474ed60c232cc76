<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import Field from "../../components/Field.svelte";
  import Fold from "../../components/Fold.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend, type Failure, type SessionModule } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";

  const { agent, onclose }: { agent: string; onclose: () => void } = $props();

  const choosing = new Task();
  const typed = $state({ caps: "", until: "30d", uses: "", targets: "", agentAddress: "" });
  let module = $state<SessionModule>("newer");
  let file = $state.raw({ path: "", replace: false });
  let reviewing = $state(false);
  let refusal = $state.raw<Failure>();

  /** The native dialog asks before it gives the path of a file that exists. */
  async function choose(inDialog: boolean) {
    const path = await choosing.run(() => backend.sessionDestination(agent, inDialog));
    if (path) file = { path, replace: inDialog };
  }

  function intercept(failure: Failure) {
    if (/^(grant|amount|expiry|address)_|^unknown_asset$/.test(failure.code)) [refusal, reviewing] = [failure, false];
  }

  void choose(false);
</script>

{#if reviewing}
  {const lists = $derived({ caps: typed.caps.split("\n"), targets: typed.targets.split("\n") })}
  <OrderFlow
    order={{ kind: "grantSession", agent, module, ...typed, ...lists, ...file }}
    {intercept}
    onback={() => (reviewing = false)}
    {onclose}
  />
{:else}
  <Page
    title="Grant a session on {agent}"
    lead="It needs a cap and an end. A cap is for the session’s whole life, and never refills."
    back={{ label: "Cancel", action: onclose }}
    next={{ label: "Review", action: () => ([refusal, reviewing] = [undefined, true]), disabled: !file.path }}
  >
    <Problem failure={refusal ?? choosing.failure} />
    <section class="card stack">
      <Field label="Caps" rows={2} placeholder="100 USDC" hint="One asset a line. It may pay a token to anyone." bind:value={typed.caps} />
      <div class="columns">
        <Field label="Until" hint="A date, or a span such as 30d." bind:value={typed.until} />
        <Field label="Uses" placeholder="No limit" hint="How many operations it may make." bind:value={typed.uses} />
      </div>
      <Field
        label="Targets"
        rows={2}
        mono
        placeholder="None"
        hint="One a line: an address that it may pay the coin to, or a function, as in 0x…:deposit(uint256)."
        bind:value={typed.targets}
      />
      <Fold title="Its key and module">
        <Field
          label="The agent’s own address"
          mono
          placeholder="0x…"
          hint="Leave it blank, and a new key goes in the file."
          bind:value={typed.agentAddress}
        />
        <div class="columns" role="radiogroup" aria-label="Module">
          <Choice group="module" title="The newer module" checked={module === "newer"} onchoose={() => (module = "newer")} />
          <Choice
            group="module"
            title="The older, for ChainGPT"
            checked={module === "older"}
            onchoose={() => (module = "older")}
          />
        </div>
      </Fold>
    </section>
    <section class="card stack tight">
      <h2>Save its file as</h2>
      <div class="row">
        <p class="grow quote"><code>{file.path}</code></p>
        <button type="button" onclick={() => choose(true)}>Change…</button>
      </div>
    </section>
  </Page>
{/if}
