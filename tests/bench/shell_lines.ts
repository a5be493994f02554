/** What a coding agent runs in a day. These lines are only ever parsed. */
export const SHELL_LINES = [
  "ls -la",
  "git status --short",
  "npm test",
  "cd packages/api && npm run build 2>&1 | tail -20",
  'grep -rn "createServer" src --include="*.ts" | head -30',
  "git diff HEAD~1 -- src/server.ts",
  "find . -name '*.test.ts' -not -path './node_modules/*' | xargs wc -l",
  "sed -n '120,180p' src/routes/users.ts",
  "cat package.json | jq '.scripts'",
  'git add src/cache.ts && git commit -m "Expire cache entries after a minute"',
  "mkdir -p build/reports && NODE_ENV=test timeout 120 npx vitest run > build/reports/unit.log 2>&1",
  "sed -i 's/retryCount/attempts/g' src/client.ts src/client.test.ts",
  'for f in src/*.ts; do echo "$f: $(grep -c TODO "$f")"; done',
  "cat > scripts/seed.py <<'EOF'\nimport json\n\nrows = [{'id': n, 'name': f'user {n}'} for n in range(100)]\n" +
  "print(json.dumps(rows, indent=2))\nEOF\npython3 scripts/seed.py",
  "docker compose up -d db && sleep 2 && docker compose logs --tail 20 db",
  "rm -rf build && cp -r templates/base build",
  "git log --oneline -10",
  "bash -c 'cd tools && cargo test --quiet'",
  "python manage.py check",
  "git push --force origin feature/cache",
];
