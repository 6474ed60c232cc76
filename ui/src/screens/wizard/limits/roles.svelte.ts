import { backend, type NetworkView, type PolicyForm, type Role } from "../../../lib/backend";

export const isBlank = ({ actions, assets, expiry }: PolicyForm): boolean => actions.length + assets.length === 0 && !expiry;

export function roleOf({ actions }: PolicyForm, network: NetworkView): Role {
  const paying = actions.includes("transfer");
  const matches = paying && actions.length === 1 ? "payer" : !paying && actions.includes("swap") && "trader";
  return matches && network.roles.includes(matches) ? matches : "custom";
}

/** What was typed under each role, so that looking at another loses nothing. */
export class RoleForms {
  readonly #typed: Partial<Record<Role, PolicyForm>> = {};

  keep(role: Role, form: PolicyForm): void {
    if (!isBlank(form)) this.#typed[role] = $state.snapshot(form);
  }

  async open(role: Role, network: string): Promise<PolicyForm> {
    return this.#typed[role] ?? backend.roleForm(network, role);
  }
}
