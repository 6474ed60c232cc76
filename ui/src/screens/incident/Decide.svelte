<!-- What becomes of one agent or several: new keys, going on as before, or the end. -->
<script lang="ts">
  import Choice from "../../components/Choice.svelte";
  import GroupError from "../../components/GroupError.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import StateBadge from "../../components/StateBadge.svelte";
  import Tick from "../../components/Tick.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type AgentView, backend } from "../../lib/backend";
  import { showFirstProblem } from "../../lib/focus";
  import { Live } from "../../lib/live.svelte";
  import { namesOf } from "../../lib/words";
  import { Indexing } from "../activity/indexing.svelte";
  import AskedOrders from "../order/AskedOrders.svelte";
  import Revoke from "../order/Revoke.svelte";
  import Rotate from "../order/Rotate.svelte";
  import LastDay from "./LastDay.svelte";
  import { byUrgency, isUndecided, recapOf, verdict } from "./triage";

  interface Props {
    /** The agent to start with. Without it, the frozen ones. */
    only?: string;
    onpractice: (practice: boolean) => void;
    onclose: () => void;
  }

  const { only, onpractice, onclose }: Props = $props();

  const decisions = [
    ["rotate", "Go on with new keys", "Rotates the keys and unfreezes. A key that leaked stops working, and each agent gets a new handoff."],
    ["unfreeze", "Unfreeze as is", "For a false alarm only: a key that leaked works again."],
    ["revoke", "Revoke for good", "Ends the permissions, and can bring all the money back to your wallet."],
  ] as const;

  const uid = $props.id();
  const listed = new Live(() => only, backend.agents);
  const indexing = new Indexing(() => "");
  const days = new Live(() => indexing.changes, backend.lastDay);
  const ticked = $state<Record<string, boolean>>({});
  let choice = $state<"rotate" | "unfreeze" | "revoke">("rotate");
  let decided = $state(false);
  let attempted = $state(false);

  const candidates = $derived(listed.value?.filter(isUndecided));
  const ranked = $derived(byUrgency(candidates ?? [], days.value, only));
  const id = ({ network, account }: AgentView) => `${network} ${account}`;
  const isTicked = (agent: AgentView) => ticked[id(agent)] ?? (only ? agent.name === only : agent.state === "frozen");
  const agents = $derived(candidates?.filter(isTicked) ?? []);
  const frozen = $derived(agents.filter(({ state }) => state === "frozen"));
  const error = $derived.by(() => {
    if (agents.length === 0) return "Tick at least one agent.";
    return choice === "unfreeze" && frozen.length === 0 ? "None of the ticked agents is frozen." : undefined;
  });

  $effect(() => {
    if (agents.length > 0) onpractice(agents.every(({ practice }) => practice));
  });

  function next() {
    attempted = true;
    if (error) void showFirstProblem();
    else decided = true;
  }

  const unfreezes = () => backend.unfreezeOrders(namesOf(frozen));

  const onback = () => (decided = false);
</script>

{#if !decided}
  <Page
    title="What should happen next?"
    lead={ranked.length > 1 ? "Tick the agents to decide on. One order covers any number of a wallet’s agents on one network." : undefined}
    back={{ label: "Later", action: onclose }}
    next={{ action: next, disabled: !candidates?.length }}
  >
    {#snippet pinned()}
      {#if candidates?.length}
        <div class="stack tight decision">
          <div class="columns" role="radiogroup" aria-label="What to do" aria-describedby={uid}>
            {#each decisions as [decision, title] (decision)}
              <Choice group="decision" {title} checked={choice === decision} onchoose={() => (choice = decision)} />
            {/each}
          </div>
          <p id={uid} class="muted small" aria-live="polite">{decisions.find(([decision]) => decision === choice)?.[2]}</p>
          <GroupError error={attempted ? error : undefined} />
        </div>
      {/if}
    {/snippet}
    {#if candidates}
      <div class="stack tight">
        <div class="row">
          <h2 class="grow">The last 24 hours</h2>
          {#if days.value && indexing.rounds > 0 && !indexing.failure}<p class="muted small">{verdict(ranked, days.value)}</p>{/if}
        </div>
        {#if indexing.failure}
          <Problem title="The latest couldn’t be read, so this may lack some" failure={indexing.failure} onretry={() => indexing.retry()} />
        {/if}
        <Problem failure={days.failure} onretry={() => days.refresh()} />
        <fieldset class="card rows" aria-label="Agents">
          {#each ranked as agent (agent.name)}
            {const recap = $derived(recapOf(agent, days.value))}
            <div class="agent">
              <div class="row">
                <div class="grow name">
                  <Tick label={agent.name} bind:checked={() => isTicked(agent), (is) => (ticked[id(agent)] = is)} />
                </div>
                <span class="muted small">{agent.networkLabel}</span>
                <StateBadge state={agent.state} />
              </div>
              {#if recap && (indexing.rounds > 0 || recap.actions + recap.unusual.length > 0)}
                <LastDay {recap} stale={indexing.rounds === 0 || !!indexing.failure} alone={ranked.length === 1 || agent.name === only} />
              {:else if !days.failure}
                <p class="muted small reading">Reading its last day…</p>
              {/if}
            </div>
          {:else}
            <p class="muted">Every agent is revoked already, so there is nothing to decide.</p>
          {/each}
        </fieldset>
      </div>
    {:else if listed.failure}
      <Problem failure={listed.failure} onretry={() => listed.refresh()} />
    {:else}
      <Waiting text="Reading your agents from their networks…" />
    {/if}
  </Page>
{:else if choice === "rotate"}
  <Rotate {agents} {onback} {onclose} />
{:else if choice === "revoke"}
  <Revoke {agents} {onback} {onclose} />
{:else}
  <AskedOrders ask={unfreezes} {onback} {onclose} />
{/if}

<style>
  .agent {
    padding-block: 12px;
  }
  .decision {
    margin-bottom: 8px;
  }
  .name {
    font-weight: 560;
  }
  .reading {
    margin: 2px 0 0 28px;
  }
</style>
