import assert from "node:assert/strict";
import { sessionOf } from "../lifecycle/session.ts";

const shown = (result) => sessionOf([], { presets: ["secrets"] }).result("read", { path: "a" }, { result }).result;
const noise = (length, letters = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7") => letters.repeat(99).slice(0, length);
const edge = (word, kind = "RSA ") => `-----${word} ${kind}PRIVATE KEY-----`;
const BODY = `${noise(64)}\n${noise(64)}\n${noise(22)}==`;

Deno.test("each kind of token is hidden, and the text around it stays", () => {
  const tokens = [
    ["ghp_", noise(36)],
    ["github_pat_", `${noise(22)}_${noise(59)}`],
    ["glpat-", noise(20)],
    ["AKIA", noise(16, "Q7ZX2M")],
    ["sk-ant-", `api03-${noise(40)}_${noise(50)}-AA`],
    ["sk-proj-", noise(120)],
    ["sk-", noise(48)],
    ["xoxb-", `1234567890-123456789-${noise(24)}`],
    ["sk_live_", noise(24)],
    ["AIza", noise(35)],
    ["npm_", noise(36)],
    ["eyJ", `${noise(30)}.eyJ${noise(60)}.${noise(43)}`],
  ].map((parts) => parts.join(""));
  for (const token of tokens) {
    for (const [before, after] of [["use ", " here"], ['{"log":"a\\n', '"}'], ["", ""]]) {
      assert.equal(shown(before + token + after), `${before}[REDACTED:secrets/tokens]${after}`);
    }
  }
});

Deno.test("a password is hidden by what it stands after", () => {
  const places = [
    "mysql://root:…@localhost/db",
    "redis://:…@cache",
    "export PGPASSWORD=…",
    'JWT_SECRET="…"',
    "    - STRIPE_API_KEY=…",
    "aws_secret_access_key = …",
    "//registry.example.com/:_authToken=…",
    '{ "client_secret": "…", "id": 4 }',
    "password: …\nuser: me",
  ];
  for (const place of places) {
    assert.equal(shown(place.replace("…", noise(24))), place.replace("…", "[REDACTED:secrets/passwords]"));
  }
});

Deno.test("a private key is hidden whole, cut at either end, indented or inside JSON", () => {
  const whole = `${edge("BEGIN")}\n${BODY}\n${edge("END")}`;
  const forms = [
    whole,
    `${edge("BEGIN", "OPENSSH ")}\n${BODY}`,
    `${BODY}\n${edge("END", "")}`,
    whole.replaceAll("\n", "\r\n    "),
    whole.replace("\n", "\nProc-Type: 4,ENCRYPTED\n\n"),
    JSON.stringify({ private_key: whole }),
  ];
  for (const form of forms) assert.ok(!(shown(form) ?? form).includes(noise(12)), form);
  assert.match(shown(`${whole}\nnext: line`), /PRIVATE KEY-----\nnext: line$/);
});

Deno.test("hashes, ids and code that only names a secret stay whole", () => {
  const texts = [
    `"integrity": "sha512-${noise(86)}=="`,
    `id 123e4567-e89b-42d3-a456-426614174000 at ${noise(40, "0f3c9a")}`,
    `"nextPageToken": "${noise(30)}"`,
    "const password = await readPassword(user);",
    "connect(password=settings.DB_PASSWORD, token=token_v2_raw)",
    "  secret: Uint8Array\n  apiKey: config.keys.v2,",
    "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}",
    'API_KEY="$(cat key)" SECRET=$OTHER TOKEN=<your token> OPENAI_API_KEY=sk-...',
    '"password": "Password must have 8 characters"',
    "class=task-list-item-checkbox-with-a-very-long-name ssh://git@example.com:22/a",
    `const [head, tail] = ["${edge("BEGIN")}", "${edge("END")}"];`,
  ];
  assert.deepEqual(texts.map(shown).filter(Boolean), []);
});
