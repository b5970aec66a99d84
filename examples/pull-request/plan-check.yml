# Copy to .github/workflows/, and check-plan.js to .github/, in a repository that depends on countersign.
# Then make the job a required check, and protect .github/ with code owners: a pull request can edit its own check.
name: Plan
on: pull_request
permissions:
  contents: read
jobs:
  approved:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci --ignore-scripts
      - run: node .github/check-plan.js PLAN.md "$GITHUB_REPOSITORY#$NUMBER"
        env:
          NUMBER: ${{ github.event.number }}
          COUNTERSIGN_URL: ${{ vars.COUNTERSIGN_URL }}
          COUNTERSIGN_KEY: ${{ secrets.COUNTERSIGN_KEY }}
