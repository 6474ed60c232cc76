<!-- A freeze as it happens, over whatever was open, which is still there afterwards. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Prompt from "../../components/Prompt.svelte";
  import StopButton from "../../components/StopButton.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { showModal } from "../../lib/focus";
  import { stopKey, stopping } from "../../lib/stopping.svelte";
  import { stopHeadline } from "./headline";
  import OtherStops from "./OtherStops.svelte";
  import StopCardRow from "./StopCardRow.svelte";
  import StopResult from "./StopResult.svelte";

  const { ondecide, onwithdraw }: { ondecide: () => void; onwithdraw: (agent: string) => void } = $props();

  const { byWallet } = stopping;
  const { byGuardian, stops, others, busy, allStopped, foundNone } = $derived(stopping);
  const [title, lead] = $derived(stopHeadline());

  const close = () => (stopping.shown = false);

  function decide() {
    close();
    ondecide();
  }

  function withdraw(agent: string) {
    close();
    onwithdraw(agent);
  }

  const mayCancel = $derived(byWallet.running || (byGuardian.running && !stopping.fromTray));
  const back = $derived(
    mayCancel ? { label: "Stop waiting", action: () => stopping.stopWaiting() } : { label: "Close", action: close },
  );
  const next = $derived.by(() => {
    if (busy || foundNone) return undefined;
    if (allStopped) return stops?.length ? { label: "Decide what’s next", action: decide } : undefined;
    return { label: "Try again", action: () => stopping.start(stopping.agents), danger: true };
  });
</script>

<dialog aria-label={title} oncancel={(event) => busy && event.preventDefault()} onclose={close} {@attach showModal}>
  <Page {title} {lead} {back} {next}>
    {#if byGuardian.running}
      <div class="card"><Waiting text={byGuardian.progress?.message ?? "Sending the stop to every network…"} /></div>
    {/if}
    <Problem failure={byGuardian.failure} />
    {#if byGuardian.failure}
      <Notice>From any wallet app, the transfer on your stop card freezes every agent.</Notice>
    {/if}
    {#if others.length > 0}<OtherStops {others} onwithdraw={withdraw} />{/if}
    {#each stops ?? [] as stop (stopKey(stop))}<StopResult {stop} />{/each}
    {#if stops?.some(({ problem, confirmations }) => problem ?? confirmations > 0)}
      <div class="card rows"><StopCardRow /></div>
    {/if}
  </Page>
  <StopButton />
</dialog>

{#if byWallet.question}{#key byWallet.question}<Prompt task={byWallet} question={byWallet.question} />{/key}{/if}

<style>
  dialog {
    inset: var(--header) 0 0;
    width: auto;
    max-width: none;
    height: auto;
    max-height: none;
    padding: 0;
    border: 0;
    background: var(--ground);
    color: inherit;
  }
  dialog[open] {
    display: flex;
  }
  dialog::backdrop {
    background: none;
  }
</style>
