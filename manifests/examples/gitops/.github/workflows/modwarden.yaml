name: modwarden
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # Your copy of Modwarden's repository, at a full commit id.
      MODWARDEN: git+https://git.example.com/modwarden.git#COMMIT
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: |
          npm install --prefix "$RUNNER_TEMP/modwarden" "$MODWARDEN"
          echo "$RUNNER_TEMP/modwarden/node_modules/.bin" >> "$GITHUB_PATH"
      - run: modwarden check cluster --base "$BASE" --fetch --output github
