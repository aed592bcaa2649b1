#!/bin/sh
# Installs those of the named Debian or Ubuntu packages that are missing, through sudo unless run as root.
set -eu

if ! command -v apt-get > /dev/null; then
    echo "There is no apt-get here. Install this system's equivalents of: $*" >&2
    exit 1
fi

missing=
for package in "$@"; do
    dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2> /dev/null | grep -qx installed ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

echo "Installing$missing"
# One unreachable source need not stop the installation, which fails by itself if it needs that source.
as_root apt-get update -qq || true
# shellcheck disable=SC2086 # a list of words
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
