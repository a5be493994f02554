# CONTRIBUTING.md has the steps for the first release, which alone needs a token.
name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      # Publishing without a token needs the npm 11 that comes with Node 24.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Check that the tag names the version
        run: test "$GITHUB_REF_NAME" = "v$(jq -r .version deno.json)"
      - run: deno task build
      # JSR skips a version that it has, so the job can be run again if npm fails.
      - run: deno publish
      # Trusted publishing cannot create a package, so the token is used while there is one.
      - name: Publish to npm
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            registry=$(npm config get registry)
            npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          fi
          npm publish --provenance --access public "./npm/pi-collie-${GITHUB_REF_NAME#v}.tgz"
