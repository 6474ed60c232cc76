<script lang="ts">
  import FileRow from "../../components/FileRow.svelte";
  import { backend } from "../../lib/backend";
</script>

<FileRow
  title="Stop card"
  text="A page to print and keep with your wallet: how to freeze every agent from any wallet app. It holds no secret."
  label="Save the card…"
  action={backend.saveStopCard}
/>
