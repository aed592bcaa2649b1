# make bench prints the tables of docs/performance.md. BENCH chooses parts or scenes: BENCH='rocks loading'.
BENCH_PACKAGES := g++ python3-yaml time
# Debian's, which is the one that sees python3-yaml.
BENCH_PYTHON ?= /usr/bin/python3
JOLT_PREFIX ?= $(abspath $(BUILD)/jolt-5.5)
# The definitions must be those that the conda-forge library was built with.
JOLT_FLAGS = -std=c++17 -O2 -DNDEBUG -fno-rtti -ffp-contract=off -pthread -I. -isystem $(JOLT_PREFIX)/include \
             -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
             $(if $(filter avx2,$(BACK_ENDS)),-mavx2 -mbmi -mpopcnt -mlzcnt -mf16c -mfpmath=sse)
JOLT_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard tests/bench/jolt/*.cpp))

.PHONY: bench bench-packages

bench: $(BUILD)/topple $(BUILD)/jolt-driver | bench-packages
	@$(BENCH_PYTHON) -B tests/bench/bench.py --topple $(BUILD)/topple --jolt $(BUILD)/jolt-driver $(BENCH)

bench-packages:
	@mk/install-packages.sh $(BENCH_PACKAGES)

$(JOLT_PREFIX)/lib/libJolt.so:
	@command -v micromamba > /dev/null || \
	    { echo "make bench needs micromamba, to fetch Jolt from conda-forge" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(JOLT_PREFIX) --channel conda-forge jolt-physics=5.5.0

$(JOLT_OBJECTS): $(BUILD)/%.o: %.cpp | $(JOLT_PREFIX)/lib/libJolt.so bench-packages
	@mkdir -p $(@D)
	@echo "  CXX $<"
	@$(CXX) $(JOLT_FLAGS) -Wall -Wextra -Werror -MMD -MP -c $< -o $@

$(BUILD)/jolt-driver: $(JOLT_OBJECTS)
	@$(CXX) -pthread $^ -L$(JOLT_PREFIX)/lib -Wl,-rpath,$(JOLT_PREFIX)/lib -lJolt -o $@
