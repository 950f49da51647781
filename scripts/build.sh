# shellcheck shell=bash
# Part of ./smc: builds a module unless it is up to date.
# shellcheck disable=SC2154,SC2034 # ./smc defines and uses the variables.

# Whether the class path is whole, and newer than all that goes into it. is_built MODULE CLASS_PATH_FILE
is_built() {
    local entries
    [ -s "$2" ] && [ -d "$project/$1/target/classes" ] || return 1
    IFS=: read -r -a entries <<<"$(<"$2")"
    ls -d "${entries[@]}" >/dev/null 2>&1 || return 1
    [ -z "$(find "$project"/{pom.xml,{smc-engine,netty-transport-smc,"$1"}/{pom.xml,src/main}} -newer "$2")" ] &&
        { ! has_header infiniband/verbs.h ||
            compgen -G "$project/smc-engine/target/classes/*/native/*verbs*" >/dev/null; }
}

# Leaves the command that starts a JVM for the module in the array java. build MODULE
build() {
    local file=$project/$1/target/classpath.txt options
    if ! is_built "$1" "$file"; then
        need_build_tools
        echo "smc: building $1; the first time, Maven downloads its dependencies" >&2
        rm -f "$file"
        mvn -B -q -f "$project/pom.xml" -pl "$1" -am package -Dmaven.test.skip dependency:build-classpath \
            -DincludeScope=runtime -Dmdep.outputFile=target/classpath.txt >&2
    fi
    read -r -a options <<<"${JAVA_OPTS-}"
    # DiSNI reads buffer addresses through sun.nio.ch.
    java=("${JAVA_HOME:+$JAVA_HOME/bin/}java" --add-exports=java.base/sun.nio.ch=ALL-UNNAMED
        --enable-native-access=ALL-UNNAMED "${options[@]}" -cp "$project/$1/target/classes:$(<"$file")")
}

# Brings the jar at $agent up to date.
build_agent() {
    if [ ! -f "$agent" ] ||
        [ -n "$(find "$project"/{pom.xml,{smc-engine,agent}/{pom.xml,src/main}} -newer "$agent")" ]; then
        need_build_tools
        echo "smc: building the agent; the first time, Maven downloads its dependencies" >&2
        mvn -B -q -f "$project/pom.xml" -pl agent -am package -Dmaven.test.skip >&2 </dev/null
    fi
}
