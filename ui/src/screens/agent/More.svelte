<!-- What an owner does with an agent less often. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import FileRow from "../../components/FileRow.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import { type AgentView, backend, defaults } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { count } from "../../lib/words";
  import Export from "../order/Export.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";
  import Rotate from "../order/Rotate.svelte";
  import Upgrade from "../upgrade/Upgrade.svelte";
  import UpgradeRows from "../upgrade/UpgradeRows.svelte";
  import Execute from "./Execute.svelte";
  import Label from "./Label.svelte";
  import Renew from "./Renew.svelte";
  import Tripwires from "./Tripwires.svelte";

  const REPORT_DAYS = [1, 7, 30, 365];

  const { agent, onclose }: { agent: AgentView; onclose: () => void } = $props();

  const removing = new Task();
  let doing = $state<"label" | "renew" | "export" | "rotate" | "withdraw" | "withdrawAmount" | "execute" | "upgrade" | "oldAccount">();
  let tokens = $state("");
  let amount = $state("");
  let days = $state(defaults.reportDays);

  const exists = $derived(agent.state !== "pending");
  const live = $derived(exists && agent.state !== "revoked");
  const onback = () => (doing = undefined);

  async function remove() {
    await removing.run(() => backend.removeAgent(agent.name));
    if (!removing.failure) onclose();
  }
</script>

{#if doing === "export"}
  <Export agent={agent.name} onrotate={() => (doing = "rotate")} {onclose} />
{:else if doing === "renew"}
  <Renew {agent} {onclose} />
{:else if doing === "rotate"}
  <Rotate agents={[agent]} {onback} {onclose} />
{:else if doing === "upgrade"}
  <Upgrade only={agent.name} {onclose} />
{:else if doing === "oldAccount"}
  <OrderFlow order={{ kind: "withdrawFromOldAccount", agent: agent.name, tokens: [] }} {onback} {onclose} />
{:else if doing === "withdraw"}
  <OrderFlow
    order={{ kind: "withdraw", agents: [agent.name], tokens: tokens.split(/[\s,;]+/).filter(Boolean) }}
    {onback}
    {onclose}
  />
{:else if doing === "withdrawAmount"}
  <OrderFlow order={{ kind: "withdrawAmount", agent: agent.name, amount }} {onback} {onclose} />
{:else if doing === "execute"}
  <Execute agent={agent.name} {onback} {onclose} />
{:else}
  <Page title={agent.name} back={{ action: onclose }}>
    {#if live}
      <Tripwires agent={agent.name} />
      <div class="card rows">
        <FileRow
          title="A held action"
          text="Open the request file of an action that waits for your approval."
          label="Open a request…"
          action={backend.addHold}
          describe={({ amount }) => `The request for ${amount.text} now waits for you on the home screen.`}
        />
        <Row title="Renew" text="Moves its expiry. Every other limit stays.">
          <button type="button" class="compact" onclick={() => (doing = "renew")}>Renew…</button>
        </Row>
        <Row title="Handoff" text="Another copy, for the key that it has now.">
          <button type="button" class="compact" onclick={() => (doing = "export")}>Save handoff…</button>
        </Row>
        <Row title="Rotate its key" text="The old key and its handoff stop working. Limits and money stay.">
          <button type="button" class="compact" onclick={() => (doing = "rotate")}>Rotate…</button>
        </Row>
      </div>
    {/if}
    {#if exists}
      <UpgradeRows agent={agent.name} onupgrade={() => (doing = "upgrade")} onwithdraw={() => (doing = "oldAccount")} />
      <div class="card rows">
        <FileRow
          title="Incident report"
          text="What it moved and to whom, and when it was stopped."
          label="Save a report…"
          action={() => backend.saveReport(agent.name, days)}
        >
          <select class="control small" aria-label="The report’s period" bind:value={days}>
            {#each REPORT_DAYS as period (period)}<option value={period}>Last {count(period, "day")}</option>{/each}
          </select>
        </FileRow>
        <Field label="Withdraw only part" placeholder="50 USDC" hint="It goes to your wallet, and the rest stays." bind:value={amount}>
          {#snippet action()}
            <button type="button" disabled={!amount.trim()} onclick={() => (doing = "withdrawAmount")}>Withdraw this…</button>
          {/snippet}
        </Field>
        <Field
          label="Unlisted tokens to withdraw"
          mono
          placeholder="0x…"
          hint="Their addresses, with spaces between. Everything else in the account is withdrawn with them."
          bind:value={tokens}
        >
          {#snippet action()}
            <button type="button" disabled={!tokens.trim()} onclick={() => (doing = "withdraw")}>Withdraw…</button>
          {/snippet}
        </Field>
        {#if agent.state === "revoked"}
          <Row title="A call of your own" text="From its account, for what Withdraw can’t bring home.">
            <button type="button" class="compact" onclick={() => (doing = "execute")}>Make a call…</button>
          </Row>
        {/if}
      </div>
    {/if}
    <div class="card rows">
      <Row title="Name and note" text="They are on this computer only.">
        <button type="button" class="compact" onclick={() => (doing = "label")}>Edit…</button>
      </Row>
      <Row title="Remove from the list" text="Only once it is revoked and empty. Recover finds it again.">
        <button type="button" class="compact danger" disabled={removing.running} onclick={remove}>Remove</button>
        {#snippet below()}<Problem failure={removing.failure} />{/snippet}
      </Row>
    </div>
  </Page>
{/if}

{#if doing === "label"}<Label {agent} oncancel={onback} onsaved={onclose} />{/if}
