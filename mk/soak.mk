# make soak runs a passive and a driven random scene for each of SOAK_SEEDS seeds from SOAK_FIRST, and leaves
# those that fail in $(BUILD)/soak. Cut one down line by line with make soak-replay SOAK_FILES=FILE, and once
# the fault is fixed keep it in tests/sim/soak/kept.
SOAK_FIRST ?= 1
SOAK_SEEDS ?= 2000

.PHONY: soak soak-replay

$(BUILD)/soak-tests: $(call objects,$(call sources,tests/support tests/sim/soak)) $(LIBRARY)
	@$(LINK) $^ $(LDLIBS) $$($(PKG_CONFIG) --libs criterion) -o $@

soak: $(BUILD)/soak-tests
	@mkdir -p $(BUILD)/soak
	SOAK_FOLDER=$(BUILD)/soak SOAK_FIRST=$(SOAK_FIRST) SOAK_SEEDS=$(SOAK_SEEDS) $< --filter 'soak_random/*'

soak-replay: $(BUILD)/soak-tests
	SOAK_FILES='$(SOAK_FILES)' $< --filter 'soak_kept/*'
