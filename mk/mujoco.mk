# Compares topple with MuJoCo: on random URDF trees in make interop, and on two arms in make bench.
MUJOCO_PREFIX ?= $(abspath $(BUILD)/mujoco-3.12)
MUJOCO_PYTHON := $(MUJOCO_PREFIX)/bin/python

.PHONY: interop-mujoco bench-robots
interop: interop-mujoco
ifeq ($(BENCH),)
bench: bench-robots
endif

$(MUJOCO_PYTHON):
	@command -v micromamba > /dev/null || \
	    { echo "this needs micromamba, to fetch MuJoCo from conda-forge" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(MUJOCO_PREFIX) --channel conda-forge mujoco-python=3.12

interop-mujoco: $(BUILD)/topple | $(MUJOCO_PYTHON)
	$(MUJOCO_PYTHON) -B tests/interop/mujoco/random_trees.py $(BUILD)/topple

bench-robots: $(BUILD)/topple | $(MUJOCO_PYTHON)
	@$(MUJOCO_PYTHON) -B tests/bench/robots.py --topple $(BUILD)/topple
