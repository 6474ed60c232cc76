<!-- Which agents move to the newest contracts, then their handoffs and orders, and last the new stop card. -->
<script lang="ts">
  import Badge from "../../components/Badge.svelte";
  import GroupError from "../../components/GroupError.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Tick from "../../components/Tick.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { namesOf, whom } from "../../lib/words";
  import StopCardRow from "../incident/StopCardRow.svelte";
  import Handoff from "../order/Handoff.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import { candidatesOf, sharedReasons } from "./candidates";

  interface Props {
    /** The agent to start with. Without it, all that can move. */
    only?: string;
    onpractice?: (practice: boolean) => void;
    onclose: () => void;
  }

  const { only, onpractice, onclose }: Props = $props();

  const listed = new Live(
    () => only,
    async () => candidatesOf(...(await Promise.all([backend.upgradeAdvice(), backend.agents()]))),
  );
  const ticked = $state<Record<string, boolean>>({});
  let stage = $state<"choose" | "move" | "card">("choose");
  let trusting = $state.raw<AgentView>();
  let attempted = $state(false);

  const candidates = $derived(listed.value ?? []);
  const shared = $derived(sharedReasons(candidates));
  const id = ({ network, account }: AgentView) => `${network} ${account}`;
  const isTicked = ({ view, needsTrust }: (typeof candidates)[number]) =>
    ticked[id(view)] ?? (only ? view.name === only : !needsTrust);
  const agents = $derived(candidates.filter(isTicked).map(({ view }) => view));

  $effect(() => {
    if (agents.length > 0) onpractice?.(agents.every(({ practice }) => practice));
  });

  function next() {
    attempted = true;
    if (agents.length === 0) void showFirstProblem();
    else stage = "move";
  }

  /** The owner may also leave with nothing moved, and the old card is then still the right one. */
  async function finish() {
    const moved = await Promise.all(namesOf(agents).map((name) => backend.hasOldAccount(name).catch(() => true)));
    if (moved.includes(true)) stage = "card";
    else onclose();
  }
</script>

{#if trusting}
  <OrderFlow
    order={{ kind: "trust", network: trusting.network, owner: trusting.owner, limits: null }}
    onback={() => (trusting = undefined)}
    {onclose}
  />
{:else if stage === "choose"}
  <Page
    title="Upgrade to the newest contracts"
    lead="Each agent gets a new account and a new handoff. It keeps its name, key, limits, money and history."
    back={{ label: "Later", action: onclose }}
    next={{ action: next, disabled: candidates.length === 0 }}
  >
    {#if listed.value}
      <fieldset class="card rows" aria-label="Agents">
        {#each candidates as candidate (candidate.agent)}
          {const { view, atRisk, reasons, needsTrust } = $derived(candidate)}
          <div class="agent">
            <div class="row">
              <div class="grow name">
                <Tick label={view.name} bind:checked={() => isTicked(candidate), (is) => (ticked[id(view)] = is)} />
              </div>
              <span class="muted small">{view.networkLabel}</span>
              {#if view.state === "frozen"}<Badge icon="pause" text="Stays frozen" />{/if}
              {#if atRisk}<Badge tone="caution" icon="alert" text="At risk" />{/if}
            </div>
            {#each reasons.filter((reason) => !shared.includes(reason)) as reason (reason)}
              <p class="small reason">{reason}</p>
            {/each}
            {#if needsTrust}
              <div class="row reason">
                <p class="grow small">{needsTrust}</p>
                <button type="button" class="compact" onclick={() => (trusting = view)}>Trust it…</button>
              </div>
            {/if}
          </div>
        {:else}
          <p class="muted">Every agent is on the newest contracts already.</p>
        {/each}
      </fieldset>
      <GroupError error={attempted && agents.length === 0 ? "Tick at least one agent." : undefined} />
      {#if shared.length > 0}
        <section class="stack tight">
          <h2>Until an agent is upgraded</h2>
          <ul class="muted small">
            {#each shared as reason (reason)}<li>{reason}</li>{/each}
          </ul>
        </section>
      {/if}
    {:else if listed.failure}
      <Problem failure={listed.failure} onretry={() => listed.refresh()} />
    {:else}
      <Waiting text="Reading your agents from their networks…" />
    {/if}
  </Page>
{:else if stage === "move"}
  <Handoff
    agent={agents.length === 1 ? whom(agents) : null}
    title="{agents.length === 1 ? 'A new handoff' : 'New handoffs'} for {whom(agents)}"
    lead="An agent’s account changes, so it can’t pay until it has its new handoff."
    ordersFor={(handoff) => backend.upgradeOrders(namesOf(agents), handoff)}
    back={{ action: () => (stage = "choose") }}
    onclose={() => void finish()}
  />
{:else}
  <Page
    title="Print your stop card again"
    lead="The old card can’t stop the new accounts, so throw it away."
    next={{ label: "Done", action: onclose }}
  >
    <div class="card rows"><StopCardRow /></div>
  </Page>
{/if}

<style>
  .agent {
    padding-block: 12px;
  }
  .name {
    font-weight: 560;
  }
  .reason {
    margin: 4px 0 0 28px;
    overflow-wrap: anywhere;
  }
  ul {
    margin: 0;
    padding-left: 18px;
    list-style: disc;
  }
</style>
