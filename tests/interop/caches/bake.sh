#!/bin/sh
# Usage: bake.sh TOPPLE FOLDER. Runs bake.yaml, and leaves its tables and its exports in the folder.
set -eu
topple=$1
scenario=$(realpath "$(dirname "$0")/bake.yaml")
mkdir -p "$2"
cd "$2"

"$topple" run "$scenario" -o bake.traj --quiet
"$topple" dump bake.traj > bodies.csv
"$topple" dump bake.traj --table cloth > cloth.csv

bake() { "$topple" export bake.traj --quiet "$@"; }
for ending in glb usda; do
    bake -o "whole.$ending" --fps 30
    bake -o "turned.$ending" --fps 30 --up z --scale 100
    bake -o "film.$ending" --fps 24000/1001
    bake -o "still.$ending" --steps 20
    bake -o "bodies.$ending" --only 'crate*'
    bake -o "cloth.$ending" --only '旗*'
    bake -o "static.$ending" --only hills --only door --steps 20:
done
"$topple" run "$(dirname "$scenario")/long.yaml" -o long.traj --quiet
"$topple" dump long.traj --table cloth > long.csv
"$topple" export long.traj --quiet -o long.glb --only flag
"$topple" export long.traj --quiet -o blade.glb --only blade --fps 25 --steps 0:60
"$topple" export long.traj --quiet -o blade.usda --only blade --fps 25 --steps 0:60
bake -o cape_y.pc2 --fps 30 --only cape
bake -o cape_z.mdd --fps 30 --only cape --up z --scale 100
bake -o film.mdd --fps 24000/1001 --only cape
bake -o cloths.pc2 --fps 24000/1001
bake -o crate.pc2 --fps 30 --only crate_0
bake -o frames/frame.obj --fps 30 --steps 0:8
