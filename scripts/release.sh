# shellcheck shell=bash
# Part of ./smc: builds what would be published, and checks it. It publishes nothing.
# shellcheck disable=SC2154 # ./smc defines the variables.

need_release_tools() {
    local arch missing=()
    need_build_tools
    has_header infiniband/verbs.h || missing+=(libibverbs-dev)
    has unzip || missing+=(unzip)
    has qemu-aarch64 || missing+=(qemu-user)
    for arch in x86_64:amd64 aarch64:arm64; do
        if [ "${arch%:*}" != "$(uname -m)" ] && ! CC=${arch%:*}-linux-gnu-gcc has_header stdio.h; then
            missing+=("gcc-${arch%:*}-linux-gnu" "libc6-dev-${arch#*:}-cross")
        fi
    done
    install_packages "${missing[@]//_/-}" || exit 1
}

release() {
    local output=$project/target/release commit time dated=()
    need_release_tools
    cd "$project" || exit
    commit=$(sh scripts/print-commit.sh %s)
    [[ $commit =~ ^[0-9a-f]+$ ]] || echo "smc: this is not a clean checkout, so the jars name the commit $commit" >&2
    # With the commit's time in place of the clock's, the same tools build the same bytes.
    if time=$(git --git-dir=.git log -1 --format=%ct 2>/dev/null); then
        dated=("-Dproject.build.outputTimestamp=$time")
    fi
    echo "smc: building the release; the first time, Maven downloads its dependencies" >&2
    mvn -B -q -Prelease -pl agent,integrations/spring-boot-starter -am clean deploy "${dated[@]}" \
        -Dmaven.test.skip -Dmaven.install.skip "-DaltDeploymentRepository=folder::file:$output/maven" >&2
    cp "$agent" LICENSE CHANGELOG.md "$output"
    (cd "$output" && find . -name '*.jar' -o -name '*.pom' | sort | xargs sha256sum >SHA256SUMS)
    scripts/check-release "$output" "$commit" >&2
    echo "$output"
}
