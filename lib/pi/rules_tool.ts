import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { RulesRequest } from "../config/edit/manage.ts";
import { printable } from "../lifecycle/printable.ts";
import type { Session } from "./session.ts";

const DESCRIPTION = `List, add, update or delete the user's pi-collie rules. Use it in place of editing a rule file. \
Rules are checked, and their examples run, before they are saved. A change applies at once.
A rule has "name", "reason" (told to the model when it fires) and a condition:
- shell command: {"runs": "git push", "with": ["-f"]}; file: {"writes": "**/.env"} or {"reads": GLOB}
- regex: {"field": "command|path|text|result", "pattern": REGEX}, with "tool": "edit|write" to narrow it
- wording of a reply: {"action": "retry", "pattern": REGEX}; several conditions: {"conditions": [...]}
"hook": tool_call (default), tool_result, message_end, agent_end. \
"action": block (default), ask, rewrite (with "replacement"), notify, steer, retry. \
Add "examples": {"match": [...], "noMatch": [...]}.`;

const TRUST_NOTE = "Tell the user that from its next start, Pi reads this project's rules only once they trust it.";

const PARAMETERS = {
  type: "object",
  required: ["action"],
  properties: {
    action: { type: "string", enum: ["list", "add", "update", "delete"] },
    rule: { type: "object", additionalProperties: true, description: "For add: the rule." },
    changes: {
      type: "object",
      additionalProperties: true,
      description: "For update: the fields to set. null removes one.",
    },
    name: { type: "string", description: "For update and delete: the rule's name." },
    index: {
      type: "integer",
      minimum: 0,
      description: "In place of name: the rule's place in its scope, as list shows it.",
    },
    scope: { type: "string", enum: ["global", "project"], description: "The default for writes is global." },
    verbose: { type: "boolean", description: "For list: show each rule in full." },
  },
};

export function registerRulesTool(session: Session): void {
  session.pi.registerTool({
    name: "shepherd_rules",
    label: "Rules",
    description: DESCRIPTION,
    parameters: PARAMETERS as unknown as ToolDefinition["parameters"],
    // An index means nothing if a sibling call is moving the rules.
    executionMode: "sequential",
    async execute(_id, parameters, signal, _onUpdate, ctx) {
      const request = parameters as RulesRequest;
      const { manageRules } = await import("../config/edit/manage.ts");
      await session.refresh(ctx);
      const { options, loaded } = session.live;
      const confirm = (title: string, detail: string): Promise<boolean> =>
        ctx.ui.confirm(printable(title), printable(detail), { signal });
      const text = await manageRules(request, {
        options,
        loaded,
        confirm: ctx.hasUI ? confirm : undefined,
      });
      await session.refresh(ctx);
      const needsTrust = options.trust === "provisional" && request.action === "add" && request.scope === "project";
      return { content: [{ type: "text", text: needsTrust ? `${text}\n${TRUST_NOTE}` : text }], details: undefined };
    },
  });
}
