<script lang="ts">
  import FileRow from "../../components/FileRow.svelte";
  import Page from "../../components/Page.svelte";
  import Problem from "../../components/Problem.svelte";
  import Row from "../../components/Row.svelte";
  import Tick from "../../components/Tick.svelte";
  import { backend, type RecipientList, type UpdateOffer } from "../../lib/backend";
  import { Live } from "../../lib/live.svelte";
  import { Task } from "../../lib/task.svelte";
  import { count } from "../../lib/words";
  import StopCardRow from "../incident/StopCardRow.svelte";
  import SafeRows from "../safe/SafeRows.svelte";
  import type { Screen } from "../screen";
  import AddressBook from "./AddressBook.svelte";
  import GatewaySwitch from "./GatewaySwitch.svelte";
  import ListEditor from "./ListEditor.svelte";
  import PhoneAlerts from "./PhoneAlerts.svelte";
  import RestoreRow from "./RestoreRow.svelte";
  import VersionRow from "./VersionRow.svelte";

  interface Props {
    open: (screen: Screen) => void;
    onrecover: () => void;
    onteam: () => void;
    onupdate: (offer: UpdateOffer) => void;
    onclose: () => void;
  }

  const { open, onrecover, onteam, onupdate, onclose }: Props = $props();

  const login = new Task();
  let startsAtLogin = $state(false);
  let restores = $state(0);
  let editing = $state.raw<{ list?: RecipientList }>();

  const lists = new Live(() => [restores, editing], backend.lists);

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

{#if editing}
  <ListEditor {...editing} taken={lists.value?.map(({ name }) => name) ?? []} onclose={() => (editing = undefined)} />
{:else}
  <Page title="Settings" back={{ action: onclose }}>
    <div class="card rows">
      <div class="stack tight">
        <Tick
          label="Start when I log in"
          hint="It starts in the tray. Tripwires are watched only while the app runs."
          bind:checked={() => startsAtLogin, settleLogin}
        />
        <Problem failure={login.failure} />
      </div>
      <GatewaySwitch />
      <StopCardRow />
    </div>
    <PhoneAlerts />
    <SafeRows {open} />
    <div class="card rows">
      <Row title="Team and owner" text="Members who freeze or approve, a recovery address, and moving to a new wallet.">
        <button type="button" class="compact" onclick={onteam}>Team…</button>
      </Row>
      <Row title="Recover agents" text="Finds a wallet’s agents on the chain, as after a lost computer.">
        <button type="button" class="compact" onclick={onrecover}>Recover…</button>
      </Row>
      <FileRow
        title="Export names and notes"
        text="They, the address book and the lists are all that the chain can’t give back. The file holds no secret."
        label="Export…"
        action={backend.exportLabels}
      />
      <RestoreRow onrestored={() => restores++} />
    </div>
    <AddressBook revision={restores} />
    <div class="card rows">
      <Row title="Recipient lists" text="Addresses that one agent or several may pay, changed for all of them at once.">
        <button type="button" class="compact" onclick={() => (editing = {})}>New list…</button>
      </Row>
      {#each lists.value ?? [] as list (list.name)}
        <Row title={list.name} text="{count(list.recipients.length, 'recipient')}, for {list.agents.join(', ') || 'no agent'}.">
          <button type="button" class="compact" onclick={() => (editing = { list })}>Edit…</button>
        </Row>
      {/each}
    </div>
    <Problem failure={lists.failure} />
    <div class="card rows">
      <VersionRow {onupdate} />
      <FileRow
        title="Support bundle"
        text="For a bug report. It has your agents’ names, addresses, balances and errors, and no secret. Nothing is sent."
        label="Save bundle…"
        action={backend.saveSupportBundle}
      />
    </div>
  </Page>
{/if}
