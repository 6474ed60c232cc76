<script lang="ts">
  import Modal from "../../components/Modal.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import { type AgentView, backend, type SessionModule } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import Doctor from "../agent/Doctor.svelte";
  import Label from "../agent/Label.svelte";
  import Tripwires from "../agent/Tripwires.svelte";
  import Export from "../order/Export.svelte";
  import OrderFlow from "../order/OrderFlow.svelte";

  const { agent, onclose }: { agent: AgentView; onclose: () => void } = $props();

  const removing = new Task();
  let doing = $state<"label" | "export" | "remove" | SessionModule>();

  const onback = () => (doing = undefined);

  async function remove() {
    doing = undefined;
    await removing.run(() => backend.removeAgent(agent.name));
    if (!removing.failure) onclose();
  }
</script>

{#if doing === "export"}
  <Export agent={agent.name} {onclose} />
{:else if doing === "older" || doing === "newer"}
  <OrderFlow order={{ kind: "installModule", agent: agent.name, module: doing }} {onback} {onclose} />
{:else}
  <Page title={agent.name} back={{ action: onclose }}>
    <div class="card rows">
      {#if agent.kind === "hosted" && agent.state === "active"}
        <Row title="Handoff" text="The file that the agent starts from, signed by you.">
          <button type="button" class="compact" onclick={() => (doing = "export")}>Save handoff…</button>
        </Row>
      {:else if agent.kind === "nexus" && agent.state !== "pending"}
        <Row title="Install the session module" text="Only for sessions that another tool will grant. A grant here installs it.">
          <button type="button" class="compact" onclick={() => (doing = "older")}>The older…</button>
          <button type="button" class="compact" onclick={() => (doing = "newer")}>The newer…</button>
        </Row>
      {/if}
      <Row title="Name and note" text="They are on this computer only.">
        <button type="button" class="compact" onclick={() => (doing = "label")}>Edit…</button>
      </Row>
      <Row title="Remove from the list" text="That stops nothing, and you can add it again.">
        <button type="button" class="compact danger" onclick={() => (doing = "remove")}>Remove…</button>
        {#snippet below()}<Problem failure={removing.failure} />{/snippet}
      </Row>
    </div>
    {#if agent.state !== "pending"}
      {#if agent.kind !== "chaingpt"}<Tripwires agent={agent.name} cap={agent.kind === "nexus" ? "its sessions’ caps" : undefined} />{/if}
      <Doctor {agent} />
    {/if}
  </Page>
{/if}

{#if doing === "label"}
  <Label {agent} oncancel={onback} onsaved={onclose} />
{:else if doing === "remove"}
  <Modal title="Remove it from the list?" confirm={{ label: "Remove", danger: true, action: remove }} oncancel={onback}>
    <p>It goes on as it is, and Stop all no longer covers it.</p>
    {#if agent.account}<p>To add it again you need its address: <code>{agent.account}</code></p>{/if}
  </Modal>
{/if}
