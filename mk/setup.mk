# make setup installs what the program and its tests need; make demo shows it at work.
LIBRARY_PACKAGES := libcyaml-dev libyaml-dev zlib1g-dev libpng-dev libturbojpeg0-dev libjansson-dev libcsv-dev libunistring-dev \
                    libexpat1-dev
PACKAGES := gcc libc6-dev make pkg-config dpkg-dev python3 $(LIBRARY_PACKAGES) opencl-c-headers libcriterion-dev
DEMO := scenarios/examples/demo.yaml
CHECKED_SCENARIOS ?= scenarios

.PHONY: setup demo check-scenarios

# The Makefile asks the compiler and pkg-config as it is read. Installing as the recipe of an included file makes
# make read it again afterwards, and only then start on the other goals of the same call.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
ifndef MAKE_RESTARTS
include $(BUILD)/installed.mk
$(BUILD)/installed.mk: FORCE
	@mk/install-packages.sh $(PACKAGES)
	@mkdir -p $(@D)
	@touch $@
endif
endif

# These goals use every processor unless -j says otherwise. Others, such as clean and bench, must go in turn.
PARALLEL_GOALS := all setup demo test test-here install deb lint sanitize same-bits
ifeq ($(MAKELEVEL)$(filter-out $(PARALLEL_GOALS),$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc 2> /dev/null || echo 1)
endif

setup:
	@echo "The packages are installed."

demo: $(BUILD)/topple
	$< run $(DEMO) -o $(BUILD)/demo.traj
	$< render $(BUILD)/demo.traj -o $(BUILD)/demo.png --sheet 4
	$< export $(BUILD)/demo.traj -o $(BUILD)/demo.html
	$< check $(DEMO)

# A run of one folder's tests leaves the scenarios out.
ifeq ($(origin TESTS),file)
test-here: check-scenarios
endif

check-scenarios: $(BUILD)/topple
	$< check $(CHECKED_SCENARIOS)
