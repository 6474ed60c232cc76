<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    /** For screen readers, where the label alone is ambiguous. */
    name?: string;
    hint?: string;
    small?: boolean;
    invalid?: boolean;
  }

  let { label, name, checked = $bindable(), hint, small, invalid }: Props = $props();
</script>

<label class={{ small }}>
  <input type="checkbox" bind:checked aria-label={name} aria-invalid={invalid} />
  <span class="grow">
    <span class={{ titled: hint }}>{label}</span>
    {#if hint}<span class="hint muted">{hint}</span>{/if}
  </span>
</label>

<style>
  label {
    display: flex;
    gap: 10px;
    cursor: pointer;
  }
  input {
    margin-top: 1px;
  }
  input[aria-invalid="true"] {
    border: 2px solid var(--danger);
  }
  .small {
    gap: 6px;
    color: var(--muted);
  }
  .small input {
    width: 16px;
    height: 16px;
    margin-top: 2px;
  }
  .titled {
    font-weight: 560;
  }
  .hint {
    display: block;
    font-size: 13px;
  }
</style>
