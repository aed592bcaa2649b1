# Runs the shipped sbatch script on a one-node Slurm cluster. It needs root, and Debian's slurmctld, slurmd,
# slurm-client and iproute2. It does not install those, as their packages start system services.
.PHONY: interop interop-slurm
interop: interop-slurm

interop-slurm: $(BUILD)/topple
	TOPPLE=$(abspath $(BUILD)/topple) tests/cli/slurm.sh
