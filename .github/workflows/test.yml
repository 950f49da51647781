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
    name: Java ${{ matrix.java }}
    strategy:
      fail-fast: false
      matrix:
        java: [17, 21, 25]
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    # The RDMA lab takes its kernel from Debian. GitHub sets CI=true, so the run fails if the lab or
    # namespaces cannot be had, and only a privileged container can make those.
    container:
      image: debian:13
      options: --init --privileged
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - run: ./smc test ${{ github.event_name == 'schedule' && '--full' || '' }}

  # It builds and checks the release, and keeps nothing.
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: debian:13
    steps:
      - uses: actions/checkout@v4
      - run: ./smc release
