<!-- Offers, once, to start the app at login. -->
<script lang="ts">
  import Notice from "../../components/Notice.svelte";
  import Problem from "../../components/Problem.svelte";
  import { backend } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";

  const enabling = new Task();
  let offered = $state(false);

  backend.offersLogin().then(
    (offers) => (offered = offers),
    // Settings has the same switch, and says what is wrong with it.
    () => undefined,
  );
</script>

{#if enabling.succeeded}
  <Notice tone="good">Aegis Owner will start when you log in. You can change that in Settings.</Notice>
{:else if offered}
  <Notice title="Keep watch after a restart?">
    Agents are watched only while this app runs.
    {#snippet actions()}
      <button type="button" class="compact" onclick={() => (offered = false)}>No thanks</button>
      <button type="button" class="compact" onclick={() => enabling.run(() => backend.startAtLogin(true))}>Start when I log in</button>
    {/snippet}
  </Notice>
  <Problem failure={enabling.failure} />
{/if}
