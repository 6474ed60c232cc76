<!-- Who else acts for an owner, and who may become the owner. -->
<script lang="ts">
  import Facts from "../../components/Facts.svelte";
  import Notice from "../../components/Notice.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type TeamOrder, type TeamView } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import AddMember from "./AddMember.svelte";
  import ForAnother, { type Errand } from "./ForAnother.svelte";
  import Members from "./Members.svelte";
  import NameAddress from "./NameAddress.svelte";
  import PendingChange from "./PendingChange.svelte";

  const { onpractice, onclose }: { onpractice: (practice: boolean) => void; onclose: () => void } = $props();

  const BACK = "Back to the team";

  let form = $state<"member" | "recovery" | "owner">();
  let errand = $state<Errand>();
  let order = $state.raw<TeamOrder>();
  let picked = $state("");

  const teams = new Live(() => null, backend.teams);
  const keyOf = ({ network, owner }: TeamView) => `${network} ${owner}`;
  const team = $derived(teams.value?.find((each) => keyOf(each) === picked) ?? teams.value?.[0]);

  $effect(() => {
    if (team && !errand) onpractice(team.practice);
  });

  const give = (given: TeamOrder) => (order = given);
  const leave = () => (form = errand = undefined);

  function done() {
    teams.value = form = errand = order = undefined;
    void teams.refresh();
  }
</script>

{#if errand}
  <ForAnother {errand} {team} {onpractice} onback={leave} {onclose} />
{:else if team && form === "member"}
  <AddMember {team} closeLabel={BACK} onback={leave} onclose={done} />
{:else if team && (form === "recovery" || form === "owner")}
  <NameAddress role={form} {team} closeLabel={BACK} onback={leave} onclose={done} />
{:else if team && order}
  <OrderFlow
    order={{ kind: "team", network: team.network, wallet: team.owner, order }}
    closeLabel={BACK}
    onback={() => (order = undefined)}
    onclose={done}
  />
{:else}
  <Page title="Team and owner" lead="Who may help with your agents, and who gets them if you change or lose your wallet." back={{ action: onclose }}>
    {#if teams.value && teams.value.length > 1}
      <label class="row small">
        For
        <select class="control" bind:value={() => (team ? keyOf(team) : ""), (key) => (picked = key)}>
          {#each teams.value as each (keyOf(each))}<option value={keyOf(each)}>{each.networkLabel} · {each.owner}</option>{/each}
        </select>
      </label>
    {/if}
    {#if team?.problem?.code === "needs_upgrade"}
      <Notice title="These agents need an upgrade first">{team.problem.message}</Notice>
    {:else if team?.problem}
      <Problem title="The team is unknown" failure={team.problem} onretry={() => teams.refresh()} />
    {:else if team}
      {#if team.change}
        <PendingChange change={team.change} oncancel={() => give({ kind: "cancelChange" })} ontakeover={() => (errand = "takeOver")} />
      {/if}
      <Members members={team.members} onadd={() => (form = "member")} onremove={(address) => give({ kind: "removeMember", address })} />
      <div class="card rows">
        <Row title="Recovery address" text={team.recovery ? "It can name a new owner, unless you cancel within 14 days." : "There is none, so a lost wallet loses the agents’ money."}>
          {#if team.recovery}
            <button type="button" class="compact" aria-label="Remove the recovery address" onclick={() => give({ kind: "setRecovery", address: null })}>
              Remove…
            </button>
          {/if}
          <button type="button" class="compact" onclick={() => (form = "recovery")}>{team.recovery ? "Replace…" : "Name one…"}</button>
          {#snippet below()}
            {#if team.recovery}<Facts lines={[{ label: team.recovery.label ?? "Address", text: team.recovery.address }]} />{/if}
          {/snippet}
        </Row>
        <Row title="Owner" text="A new wallet can take over all your agents on {team.networkLabel}, 2 days after you name it.">
          <button type="button" class="compact" onclick={() => (form = "owner")}>Change owner…</button>
          {#snippet below()}<Facts lines={[{ label: "Now", text: team.owner }]} />{/snippet}
        </Row>
      </div>
    {:else if teams.value}
      <Notice>Members and a recovery address come after your first agent.</Notice>
    {:else if teams.failure}
      <Problem failure={teams.failure} onretry={() => teams.refresh()} />
    {:else}
      <Waiting text="Reading the team from the chain…" />
    {/if}
    <h2>With a wallet that isn’t the owner’s</h2>
    <div class="card rows">
      <Row title="As a member" text="Freezes every agent of the owner’s. Held actions are approved on the home screen.">
        <button type="button" class="compact" onclick={() => (errand = "freeze")}>Freeze…</button>
      </Row>
      <Row title="As the recovery address" text="Names a new owner, for one who has lost their wallet. It takes 14 days.">
        <button type="button" class="compact" onclick={() => (errand = "recover")}>Ask for a new owner…</button>
      </Row>
      <Row title="As the new owner" text="Accepts, and once the delay is over takes the agents over.">
        <button type="button" class="compact" onclick={() => (errand = "takeOver")}>Take over…</button>
      </Row>
    </div>
  </Page>
{/if}
