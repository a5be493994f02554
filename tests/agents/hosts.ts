/** How each agent is set up and started, and how it spells the calls that the tests write as Pi's. */
import { join } from "node:path";

const marked = (mark, text) => text.replace(/\n$/, "").replace(/^/gm, mark);

function patch(heading, ...lines) {
  const input = ["*** Begin Patch", `*** ${heading}`, ...lines, "*** End Patch", ""].join("\n");
  return { name: "apply_patch", input };
}

const claude = {
  env: ({ url, temporary }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_TMPDIR: temporary,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
  }),
  files: ({ cwd }) => ({
    "~/.claude.json": {
      hasCompletedOnboarding: true,
      projects: { [cwd]: { hasTrustDialogAccepted: true } },
    },
  }),
  args: (prompt, session) => [
    ...["--print", prompt, "--output-format=stream-json", "--verbose"],
    ...["--permission-mode=acceptEdits", "--allowedTools=Bash,Read,Edit,Write,Agent,Monitor"],
    ...session ? ["--resume", session] : [],
  ],
  sessionField: "session_id",
  tools: {
    bash: ({ command }) => ({ name: "Bash", input: { command } }),
    read: ({ path }, cwd) => ({ name: "Read", input: { file_path: join(cwd, path) } }),
    write: ({ path, content }, cwd) => (
      { name: "Write", input: { file_path: join(cwd, path), content } }
    ),
    edit: ({ path, edits: [{ oldText, newText }] }, cwd) => ({
      name: "Edit",
      input: { file_path: join(cwd, path), old_string: oldText, new_string: newText },
    }),
    own: (call) => call,
    delegate: ({ task }) => (
      { name: "Agent", input: { description: "Help", prompt: task, run_in_background: false } }
    ),
  },
};

const CODEX_FEATURES_OFF = [
  "api_key_model_discovery",
  "apps",
  "daemon_auto_start",
  "enable_request_compression",
  "plugins",
  "unbounded_connection_retries",
];

const codex = {
  env: () => ({ SCRIPTED_KEY: "dummy" }),
  files: ({ cwd, url }) => ({
    "~/.codex/config.toml": [
      // This model makes plain calls. Most others write a script that makes them.
      'model = "gpt-5.5"',
      'model_provider = "scripted"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      'otel.metrics_exporter = "none"',
      ...CODEX_FEATURES_OFF.map((name) => `features.${name} = false`),
      "[model_providers.scripted]",
      'name = "scripted"',
      `base_url = "${url}/v1"`,
      'env_key = "SCRIPTED_KEY"',
      `[projects.${JSON.stringify(cwd)}]`,
      'trust_level = "trusted"',
      "",
    ].join("\n"),
  }),
  // Its sandbox needs user namespaces, which a CI machine may refuse. Hooks run outside it anyway.
  args: (prompt, session) => [
    ...["exec", "--json", "--sandbox=danger-full-access"],
    ...session ? ["resume", session] : [],
    prompt,
  ],
  sessionField: "thread_id",
  tools: {
    bash: ({ command, workdir }) => (
      { name: "exec_command", input: { cmd: command, workdir, login: false } }
    ),
    read: ({ path }) => codex.tools.bash({ command: `cat ${path}` }),
    write: ({ path, content }) => patch(`Add File: ${path}`, marked("+", content)),
    edit: ({ path, edits: [{ oldText, newText }] }) =>
      patch(`Update File: ${path}`, "@@", marked("-", oldText), marked("+", newText)),
    script: ({ code }) => ({ name: "exec", input: code }),
    delegate: ({ task }) => (
      { name: "spawn_agent", namespace: "multi_agent_v1", input: { message: task } }
    ),
    wait: ({ id }) => (
      { name: "wait_agent", namespace: "multi_agent_v1", input: { targets: [id] } }
    ),
  },
};

export const HOSTS = { claude, codex };
