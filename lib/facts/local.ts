/** What proving a rule needs from this machine. The parser loads only for a rule that has `syntax`. */
import type { Problem } from "../base/problems.ts";
import type { Need } from "../language/condition.ts";
import type { Rule } from "../language/rule.ts";
import { testsIn } from "../language/tree.ts";
import { answerLocally } from "./answers.ts";

export const hasSyntax = ({ condition }: Rule): boolean => testsIn(condition).some(({ name }) => name === "syntax");

export async function localFaults(rule: Rule): Promise<Problem[]> {
  return hasSyntax(rule) ? await (await import("./syntax.ts")).syntaxFaults(rule) : [];
}

export function localFacts(cwd: string): { answer(need: Need): Promise<unknown>; faultsOf: typeof localFaults } {
  return { answer: (need) => answerLocally(need, cwd), faultsOf: localFaults };
}
