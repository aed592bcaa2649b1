#!/bin/sh
# Shares a `topple run`, `check` or `bless` among the tasks of a Slurm job array:
#
#   sbatch --array=0-7 --cpus-per-task=4 topple.sbatch run drop.yaml --sweep seed=1,2,3,4,5,6,7,8 -o out
#   sbatch --array=0-7 --wait topple.sbatch check scenarios --junit results/%a.xml
#
# Each task takes its shard and its thread count from Slurm. In the value of --junit, --report or --manifest,
# %a stands for the task's number. Set TOPPLE if the program is not on the nodes' PATH.
#
#SBATCH --job-name=topple
#SBATCH --array=0-3
#SBATCH --output=topple-%A-%a.log
set -eu

previous=
for word; do
    shift
    case "$previous $word" in
    '--junit '* | '--report '* | '--manifest '* | *' --junit='* | *' --report='* | *' --manifest='*)
        word=$(printf '%s\n' "$word" | sed "s/%a/$SLURM_ARRAY_TASK_ID/g")
        ;;
    esac
    set -- "$@" "$word"
    previous=$word
done

# With exec, Slurm's SIGTERM at the time limit reaches topple, which then saves its checkpoint.
exec "${TOPPLE:-topple}" "$@" --shard auto
