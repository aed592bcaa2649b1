# Builds into $(BUILD). The files in mk/ add the targets for checking, measuring and installing.
BUILD ?= build
# Assertions are compiled out unless this is yes, as it is for `make test` and the checks' other builds.
ASSERTIONS ?= no
OPTIMIZE ?= -O2 -g
PKG_CONFIG ?= pkg-config
LIBRARIES := libcyaml yaml-0.1 zlib libpng libturbojpeg jansson expat

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Wstrict-prototypes \
            -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wno-psabi
# The same bits everywhere: the compiler may neither fuse a multiply with an add nor vectorise on its own.
EXACT := -std=c17 -ffp-contract=off -fno-tree-vectorize -fno-math-errno
INCLUDES := -I. -I$(BUILD) -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES) 2>/dev/null))
COMPILE = $(CC) $(EXACT) $(OPTIMIZE) $(WARNINGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -pthread -MMD -MP
LDLIBS ?= $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lcsv -lunistring -lm
LINK = $(CC) $(OPTIMIZE) $(CFLAGS) $(LDFLAGS) -pthread

ifneq ($(ASSERTIONS),yes)
COMPILE += -DNDEBUG
endif

# A file named *_wide.c holds 8-lane kernels, and is compiled once for each back end that the target has.
MACHINE := $(shell $(CC) -dumpmachine)
BACK_ENDS := portable $(if $(filter x86_64%,$(MACHINE)),avx2) $(if $(filter aarch64% arm64%,$(MACHINE)),neon)
FLAGS_portable := -DWIDE_PORTABLE
FLAGS_avx2 := -DWIDE_AVX2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
FLAGS_neon := -DWIDE_NEON

sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %_wide.c,$(1))) \
          $(foreach end,$(BACK_ENDS),$(patsubst %.c,$(BUILD)/%.$(end).o,$(filter %_wide.c,$(1))))

LIBRARY := $(BUILD)/libtopple.a
LIBRARY_OBJECTS := $(call objects,$(call sources,sim formats))
CLI_OBJECTS := $(call objects,$(call sources,cli))
# `make test TESTS=tests/sim/cloth` builds and runs one folder's tests.
TESTS ?= tests/sim tests/formats tests/cli
TEST_OBJECTS := $(call objects,$(call sources,tests/support $(TESTS)))

.PHONY: all test test-here clean FORCE
all: $(BUILD)/topple

$(BUILD)/topple: $(CLI_OBJECTS) $(LIBRARY)
	$(LINK) $^ $(LDLIBS) -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	@$(RM) $@
	@$(AR) qcs $@ $^

$(BUILD)/unit-tests: $(TEST_OBJECTS) $(LIBRARY) FORCE
	@$(LINK) $(filter-out FORCE,$^) $(LDLIBS) $$($(PKG_CONFIG) --libs criterion) -o $@

# Criterion's macros do not pass the strict warnings.
$(BUILD)/tests/%.o: WARNINGS := -Wall -Wextra -Wno-psabi

test:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/asserting ASSERTIONS=yes test-here

# Tests the build in $(BUILD) itself, which by default is the one that is released.
test-here: $(BUILD)/topple $(BUILD)/unit-tests
	TOPPLE=$(abspath $(BUILD)/topple) $(BUILD)/unit-tests

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -c $< -o $@

define back_end_rule
$(BUILD)/%.$(1).o: %.c
	@mkdir -p $$(@D)
	@echo "  CC $$< ($(1))"
	@$$(COMPILE) $(FLAGS_$(1)) -c $$< -o $$@
endef
$(foreach end,$(BACK_ENDS),$(eval $(call back_end_rule,$(end))))

clean:
	$(RM) -r $(BUILD)

include $(wildcard mk/*.mk)
-include $(shell find $(BUILD)/sim $(BUILD)/formats $(BUILD)/cli $(BUILD)/tests -name '*.d' 2>/dev/null)
