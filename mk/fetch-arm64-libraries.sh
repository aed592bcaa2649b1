#!/bin/sh
# usage: fetch-arm64-libraries.sh FOLDER PACKAGE...
# Unpacks Debian's arm64 packages into FOLDER. apt gets lists of its own, so the system's packages stay as they are.
set -eu

folder=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/root" "$(dirname "$folder")"
: > "$work/status"

arm64_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)" \
        -o "Dir::State::Lists=$work/lists" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" "$@"
}

# One unreachable source need not stop the download, which fails by itself if it needs that source.
arm64_apt update || true
(cd "$work" && arm64_apt download "$@")
for package in "$work"/*.deb; do dpkg --extract "$package" "$work/root"; done
rm -rf "$folder"
mv "$work/root" "$folder"
touch "$folder"
