import type { BudgetForm, Period, PolicyForm } from "../../../lib/backend";
import type { Feedback } from "../../../lib/feedback";

export const periods: Record<Period, string> = {
  action: "at a time",
  hour: "an hour",
  day: "a day",
  week: "a week",
  month: "a month",
};

/** A payee's budget is read only if the agent may pay. */
export const applies = ({ payee }: BudgetForm, form: PolicyForm): boolean => payee === null || form.actions.includes("transfer");

export const countsDollars = (form: PolicyForm): boolean => form.budgets.some((budget) => budget.asset === null && applies(budget, form));

export const sameAddress = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();

/** The addresses among the recipients, to choose from. A payee who has a budget stays a choice, and keeps their spelling. */
export function payeesOf(form: PolicyForm, chosen: string | null): string[] {
  const listed = form.anyone ? [] : (form.recipients.match(/\b0x[\da-f]{40}\b/gi) ?? []);
  const payees = new Map(listed.map((address) => [address.toLowerCase(), address]));
  if (chosen !== null) payees.set(chosen.toLowerCase(), chosen);
  return [...payees.values()];
}

/** The key of a payee's name, however their address was spelled when it was given. */
export const nameKey = (form: PolicyForm, payee: string): string => Object.keys(form.names).find((key) => sameAddress(key, payee)) ?? payee;

export const blankBudget = (form: PolicyForm): BudgetForm => ({ asset: form.assets[0]?.asset ?? null, payee: null, period: "month", amount: "" });

/** All that is wrong with a row goes under its amount. */
export function budgetFeedback(feedback: Feedback, index: number, amount: string): ReturnType<Feedback> {
  const at = (part: string) => feedback(`budgets.${String(index)}${part}`, amount);
  const errors = [".amount", ".asset", ".payee", ""].map((part) => at(part).error).filter(Boolean);
  return { error: errors.length > 0 ? errors.join("\n") : undefined, echo: at(".amount").echo };
}
