<script lang="ts">
  import { untrack } from "svelte";
  import Field from "../../components/Field.svelte";
  import Modal from "../../components/Modal.svelte";
  import Problem from "../../components/Problem.svelte";
  import { type AgentView, backend } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  const { agent, oncancel, onsaved }: { agent: AgentView; oncancel: () => void; onsaved: () => void } = $props();

  const task = new Task();
  let name = $state(untrack(() => agent.name));
  let note = $state(untrack(() => agent.note));

  async function save() {
    await task.run(async () => {
      await backend.setNote(agent.name, note);
      if (name !== agent.name) await backend.renameAgent(agent.name, name);
    });
    if (!task.failure) onsaved();
  }
</script>

<Modal title="Name and note" confirm={{ label: "Save", action: save, disabled: task.running }} {oncancel}>
  <Field label="Name" bind:value={name} />
  <Field label="Note" rows={3} hint="It isn’t encrypted, so keep secrets out of it." bind:value={note} />
  <Problem failure={task.failure} />
</Modal>
