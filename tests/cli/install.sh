#!/bin/sh
# Uses an installed topple from another folder: once from the Debian package, and once from `make install`.
# Usage: install.sh PACKAGE.deb
set -eu

package=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

fail() {
    echo "install: $*" >&2
    exit 1
}

try_prefix() (
    PATH=$1/bin:$PATH
    share=$1/share
    cd "$(mktemp -d -p "$folder")"
    [ "$(command -v topple)" = "$1/bin/topple" ] || fail "$1 has no program"
    topple validate --quiet "$share/topple/scenarios"
    topple check --quiet "$share/topple/scenarios/examples/demo.yaml"
    topple init > /dev/null
    topple run --quiet starter.yaml
    for file in "$share"/man/man1/topple.1* "$share"/man/man5/topple-scenario.5* \
        "$share"/man/man5/topple-trajectory.5* "$share"/bash-completion/completions/topple "$share"/zsh/*/_topple \
        "$share"/topple/topple.sbatch "$share"/topple/topple.schema.json starter.traj; do
        [ -s "$file" ] || fail "$file is missing"
    done
)

dpkg-deb --field "$package" Depends | grep -q libcyaml || fail "the package does not ask for its libraries"
dpkg-deb --extract "$package" "$folder/package"
try_prefix "$folder/package/usr"

"${MAKE:-make}" --silent install DESTDIR="$folder/staged root" PREFIX=/opt/topple
try_prefix "$folder/staged root/opt/topple"
"${MAKE:-make}" --silent uninstall DESTDIR="$folder/staged root" PREFIX=/opt/topple
[ -z "$(find "$folder/staged root" -type f)" ] || fail "make uninstall left files behind"
echo "install: the package and make install both work"
