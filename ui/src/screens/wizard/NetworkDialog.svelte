<!-- Adds a network, or changes one's RPCs. A URL goes to Rust, and only its host comes back. -->
<script lang="ts">
  import Field from "../../components/Field.svelte";
  import Modal from "../../components/Modal.svelte";
  import Problem from "../../components/Problem.svelte";
  import Waiting from "../../components/Waiting.svelte";
  import { backend, type NetworkView } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  interface Props {
    network: NetworkView | undefined;
    onsaved: (network: NetworkView) => void;
    oncancel: () => void;
  }

  const { network, onsaved, oncancel }: Props = $props();

  const task = new Task();
  let name = $state("");
  let rpcUrls = $state("");
  let agentRpcUrl = $state("");

  async function save() {
    const settings = {
      name: network?.name ?? name,
      rpcUrls: rpcUrls.split(/\s+/).filter(Boolean),
      agentRpcUrl: agentRpcUrl.trim() || null,
      bundlerUrl: null,
    };
    const saved = await task.run(() => (network ? backend.setNetwork(settings) : backend.addNetwork(settings)));
    if (saved) onsaved(saved);
  }

  const keeps = (host: string | null | undefined) => (host ? `Keep ${host}` : undefined);
</script>

<Modal
  title={network ? `RPCs for ${network.label}` : "Add a network"}
  confirm={{ label: "Save", action: save, disabled: task.running }}
  {oncancel}
>
  {#if !network}<Field label="Network name" placeholder="my-network" bind:value={name} />{/if}
  <Field
    label="Your RPC URL"
    rows={2}
    mono
    placeholder={keeps(network?.rpcHosts.join(", ")) ?? "https://"}
    hint="Put any fallbacks on further lines. Only a URL’s host is ever shown again."
    bind:value={rpcUrls}
  />
  <Field
    label="The agent’s RPC URL"
    mono
    placeholder={keeps(network?.agentRpcHost) ?? "https://"}
    hint="It goes in handoffs, so the agent can read any key in it."
    bind:value={agentRpcUrl}
  />
  {#if task.running}<Waiting text="Asking the RPC which chain it serves…" />{/if}
  <Problem failure={task.failure} />
</Modal>
