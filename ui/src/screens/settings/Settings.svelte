<script lang="ts">
  import FileRow from "../../components/FileRow.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import Tick from "../../components/Tick.svelte";
  import { backend } from "../../lib/backend";
  import { Task } from "../../lib/task.svelte";
  import StopCardRow from "../incident/StopCardRow.svelte";
  import AddressBook from "./AddressBook.svelte";
  import RestoreRow from "./RestoreRow.svelte";

  const { onrecover, onclose }: { onrecover: () => void; onclose: () => void } = $props();

  const login = new Task();
  let startsAtLogin = $state(false);
  let restores = $state(0);

  /** The tick ends as the system has it, whatever was asked for. */
  function settleLogin(wanted?: boolean) {
    startsAtLogin = wanted ?? startsAtLogin;
    void login.run(async () => {
      try {
        if (wanted !== undefined) await backend.startAtLogin(wanted);
      } finally {
        startsAtLogin = await backend.startsAtLogin();
      }
    });
  }

  settleLogin();
</script>

<Page title="Settings" back={{ action: onclose }}>
  <div class="card rows">
    <div class="stack tight">
      <Tick
        label="Start when I log in"
        hint="Tripwires are watched only while the app is open."
        bind:checked={() => startsAtLogin, settleLogin}
      />
      <Problem failure={login.failure} />
    </div>
    <StopCardRow />
  </div>
  <div class="card rows">
    <Row title="Recover agents" text="Finds a wallet’s agents on the chain, as after a lost computer.">
      <button type="button" class="compact" onclick={onrecover}>Recover…</button>
    </Row>
    <FileRow
      title="Export names and notes"
      text="They and the address book are all that the chain can’t give back. The file holds no secret."
      label="Export…"
      action={backend.exportLabels}
    />
    <RestoreRow onrestored={() => restores++} />
  </div>
  <AddressBook revision={restores} />
</Page>
