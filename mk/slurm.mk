# Runs the shipped sbatch script on a one-node Slurm cluster. It needs root, and Debian's slurm-wlm and iproute2.
.PHONY: interop interop-slurm
interop: interop-slurm

interop-slurm: $(BUILD)/topple
	TOPPLE=$(abspath $(BUILD)/topple) tests/cli/slurm.sh
