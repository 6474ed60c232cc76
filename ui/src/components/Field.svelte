<script lang="ts">
  import type { Snippet } from "svelte";
  import Icon from "./Icon.svelte";

  interface Props {
    label: string;
    value: string;
    /** Under the field: the error, else what was understood, else the hint. */
    error?: string;
    echo?: string;
    hint?: string;
    placeholder?: string;
    unit?: string;
    rows?: number;
    mono?: boolean;
    secret?: boolean;
    disabled?: boolean;
    /** Beside the label. */
    option?: Snippet;
    /** Beside the input. */
    action?: Snippet;
  }

  let {
    label,
    value = $bindable(),
    error,
    echo,
    hint,
    placeholder,
    unit,
    rows,
    mono,
    secret,
    disabled,
    option,
    action,
  }: Props = $props();

  const id = $props.id();
  const shared = $derived({
    id,
    placeholder,
    disabled,
    class: ["control", { mono, "with-unit": unit }],
    spellcheck: false,
    autocapitalize: "off" as const,
    autocorrect: "off" as const,
    "aria-invalid": error !== undefined,
    "aria-describedby": `${id}-note`,
  });
</script>

<div class="field">
  <label for={id}>{label}</label>
  <div class="row entry">
    <div class="grow box">
      {#if rows}
        <textarea {...shared} {rows} bind:value></textarea>
      {:else}
        <input {...shared} type={secret ? "password" : "text"} bind:value />
      {/if}
      {#if unit && !/[a-z]/i.test(value)}<span class="unit" aria-hidden="true">{unit}</span>{/if}
    </div>
    {@render action?.()}
  </div>
  {#if option}<div class="option">{@render option()}</div>{/if}
  <p id="{id}-note" class={["note", { error }]} aria-live="polite">
    {#if error !== undefined}
      <Icon name="alert" size={15} /><span class="grow">{error}</span>
    {:else if echo}
      <Icon name="check" size={15} /><span class="grow">{echo}</span>
    {:else if hint}
      {hint}
    {/if}
  </p>
</div>

<style>
  .field {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    align-content: start;
    align-items: center;
  }
  label {
    font-size: 13px;
    font-weight: 560;
  }
  .option {
    grid-area: 1 / 2;
  }
  .entry,
  .note {
    grid-column: 1 / -1;
    margin-top: 5px;
  }
  .box {
    position: relative;
  }
  .with-unit {
    padding-right: 64px;
  }
  .unit {
    position: absolute;
    top: 9px;
    right: 12px;
    max-width: 48px;
    overflow: hidden;
    color: var(--muted);
    font-size: 13px;
    white-space: nowrap;
    pointer-events: none;
  }
  .note {
    display: flex;
    gap: 5px;
    color: var(--muted);
    font-size: 12.5px;
    white-space: pre-line;
  }
  .note > :global(svg) {
    margin-top: 2px;
  }
  .error {
    color: var(--danger);
  }
</style>
