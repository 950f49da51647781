name: Test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "0 3 * * *"

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    # The RDMA lab takes its kernel from Debian. GitHub sets CI=true, so the run fails if the lab or
    # namespaces cannot be had, and only a privileged container can make those.
    container:
      image: debian:13
      options: --init --privileged
    steps:
      - uses: actions/checkout@v4
      - run: ./smc test ${{ github.event_name == 'schedule' && '--full' || '' }}
