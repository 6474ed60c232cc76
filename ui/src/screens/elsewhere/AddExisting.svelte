<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { type Addition, type AgentKind, backend, type NetworkView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import { kindNames } from "../../lib/words";
  import ServiceFields from "./ServiceFields.svelte";

  interface Props {
    kind: AgentKind;
    networks: NetworkView[];
    onback: () => void;
    onclose: () => void;
  }

  const { kind, networks, onback, onclose }: Props = $props();

  const id = $props.id();
  const task = new Task();
  const addition = $state<Addition>({
    name: "",
    kind: untrack(() => kind),
    network: "",
    account: "",
    permission: "",
    service: { apiUrl: "", signIn: "wallet" },
  });

  const lead = $derived(
    kind === "chaingpt"
      ? "Its policy file is looked for in its usual place, unless you choose another."
      : "Watching it needs no wallet. To move its money, connect its owner’s in Settings, under Recover.",
  );

  async function add(fromFile: boolean) {
    if (await task.run(() => backend.addAgent(addition, fromFile))) onclose();
  }
</script>

<Page
  title="Add an agent of {kindNames[kind]}"
  {lead}
  back={{ action: onback }}
  next={{ label: "Add", action: () => add(false), disabled: task.running }}
>
  <section class="card stack">
    <Field label="Name" hint="Only this computer knows it." bind:value={addition.name} />
    {#if kind !== "chaingpt"}
      <div class="stack tight">
        <label for={id}><strong>Network</strong></label>
        <select {id} class="control" bind:value={addition.network}>
          <option value="">Choose…</option>
          {#each networks as { name, label } (name)}<option value={name}>{label}</option>{/each}
        </select>
      </div>
      <Field label="The account’s address" mono placeholder="0x…" bind:value={addition.account} />
    {/if}
    {#if kind === "hosted"}
      <Field
        label="Its permission’s id"
        mono
        placeholder="The newest"
        hint="Or give only a name, and add it from its handoff. No secret in it is read."
        bind:value={addition.permission}
      />
    {/if}
  </section>
  {#if kind === "hosted"}<ServiceFields bind:service={addition.service} />{/if}
  {#if task.running}<Waiting text="Reading it…" />{/if}
  <Problem failure={task.failure} />
  {#snippet extra()}
    {#if kind !== "nexus"}
      <button type="button" disabled={task.running || !addition.name.trim()} onclick={() => add(true)}>
        {kind === "hosted" ? "Add from its handoff…" : "Choose the file…"}
      </button>
    {/if}
  {/snippet}
</Page>
