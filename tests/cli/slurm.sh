#!/bin/sh
# Starts a one-node Slurm cluster and shares a sweep and a check among the tasks of packaging/topple.sbatch.
# The cluster trusts every caller, so it lives in a network namespace of its own, which has only a loopback.
set -eu

fail() {
    echo "slurm: $*" >&2
    exit 1
}

if [ "${1:-}" != inside ]; then
    for program in slurmctld slurmd sbatch ip unshare; do
        command -v "$program" >/dev/null || fail "$program is missing; install slurmctld, slurmd, slurm-client and iproute2"
    done
    [ "$(id -u)" = 0 ] || fail "the cluster and its namespace need root"
    exec unshare --net "$0" inside
fi

[ "$(ip -o link show up | wc -l)" = 0 ] || fail "this is not a new network namespace"
ip link set lo up
# With no second address, the resolver finds nothing for 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

script=$PWD/packaging/topple.sbatch
host=$(uname -n | cut -d. -f1)
folder=$(mktemp -d)
daemons=
clean_up() {
    for daemon in $daemons; do kill "$daemon" || true; done
    wait
    rm -rf "$folder"
}
trap clean_up EXIT
trap 'exit 1' INT TERM
cd "$folder"

mkdir state spool scenarios
export SLURM_CONF="$folder/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=topple
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=ALL Default=YES
END
slurmctld -D >controller.log 2>&1 &
daemons=$!
slurmd -D >node.log 2>&1 &
daemons="$daemons $!"

tries=0
until [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; do
    tries=$((tries + 1))
    [ "$tries" -lt 60 ] || fail "the cluster did not start: $(tail -n 5 controller.log node.log)"
    sleep 0.5
done

submit() {
    timeout 120 sbatch --quiet --wait --array=1-3 --cpus-per-task=1 "$script" "$@"
}

for height in 1 2 3 4 5; do
    echo "{steps: 30, dynamic: [{name: ball, sphere: {radius: 0.5}, position: [0, $height, 0]}]}" \
        >"scenarios/drop$height.yaml"
done

sweep=dynamic.ball.linear_damping=0,1,2,3,4,5,6
"$TOPPLE" run scenarios/drop1.yaml --sweep "$sweep" -o alone --quiet
submit run scenarios/drop1.yaml --sweep "$sweep" -o shared --json || fail "the sweep failed: $(cat topple-*.log)"
[ "$(tail -qn +2 shared/manifest-?-of-3.csv | cut -d, -f1-4 | sort)" = \
    "$(tail -n +2 alone/manifest.csv | cut -d, -f1-4 | sort)" ] || fail "the shards' manifests are not the sweep's"
for dump in alone/*.traj; do "$TOPPLE" diff "$dump" "shared/${dump#alone/}" >/dev/null; done
[ "$(cat topple-*.log | grep -c '"threads":1,')" = 7 ] || fail "the thread count is not the one that Slurm gave"

"$TOPPLE" bless scenarios --quiet
sed -i 's/\[0, 4, 0\]/[0, 4.5, 0]/' scenarios/drop4.yaml
status=0
submit check scenarios --junit results/%a.xml || status=$?
[ "$status" = 1 ] || fail "a check with one failure gave status $status"
[ "$(cat results/[123].xml | grep -c '<testcase')" = 5 ] || fail "the shards did not check each scenario once"
[ "$(cat results/[123].xml | grep -c '<failure')" = 1 ] || fail "the shards did not find the one failure"
echo "slurm: a sweep and a check agree across 3 tasks"
