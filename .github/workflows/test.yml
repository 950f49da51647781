name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    # The RDMA lab takes its kernel from Debian. GitHub sets CI=true, so the run fails if the lab cannot be had.
    container:
      image: debian:13
      options: --init
    steps:
      # The last release is built from the history. Without git, the checkout would be an archive that has none.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # The folder belongs to the runner's user, and the container's is root.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ./smc test
