# make fuzz runs libFuzzer on each reader in turn, and make fuzz-NAME on one. What it learns is kept in
# $(BUILD)/fuzz, and so is any input that fails. Once that is fixed, add the input to tests/fuzz/corpus/NAME.
# make fuzz-replay only reads that corpus, in the build that make sanitize uses.
FUZZ_TARGETS := scenario robot mesh gltf table image cache trajectory
FUZZ_SECONDS ?= 600
FUZZ_CORPUS := tests/fuzz/corpus
VARIANT_fuzz := CC=clang CPPFLAGS='-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION -DWIDE_INLINE_FREELY' \
    OPTIMIZE='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%) fuzz-replay fuzz-replay-here

$(BUILD)/scenario-fuzzer $(BUILD)/scenario-replay: FUZZ_LINK := -Wl,--wrap=bytes_read_file,--wrap=realpath
$(BUILD)/robot-fuzzer $(BUILD)/robot-replay: FUZZ_LINK := -Wl,--wrap=bytes_read_file
$(BUILD)/scenario-fuzzer: $(BUILD)/tests/fuzz/scenario_mutator.o

$(FUZZ_TARGETS:%=$(BUILD)/%-fuzzer): $(BUILD)/%-fuzzer: $(BUILD)/tests/fuzz/%_fuzz.o $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer $(FUZZ_LINK) $^ $(LDLIBS) -o $@

$(FUZZ_TARGETS:%=$(BUILD)/%-replay): $(BUILD)/%-replay: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/replay.o $(LIBRARY)
	@$(LINK) $(FUZZ_LINK) $^ $(LDLIBS) -o $@

# Trajectories to start from are made anew, so that they are always of the current format.
$(BUILD)/trajectory-seeds: $(BUILD)/topple $(wildcard $(FUZZ_CORPUS)/trajectory/*.yaml)
	@$(RM) -r $@
	@$< run --quiet $(filter %.yaml,$^) -o $@
	@$< bless --quiet $(FUZZ_CORPUS)/trajectory/rigid.yaml --set record.every=2 --golden $@

fuzz_inputs = $(FUZZ_CORPUS)/$(1) $(if $(filter trajectory,$(1)),$(BUILD)/trajectory-seeds)

fuzz:
	$(foreach name,$(FUZZ_TARGETS),$(MAKE) --no-print-directory fuzz-$(name) &&) true

fuzz-trajectory: $(BUILD)/trajectory-seeds
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%:
	@$(MAKE) $(call in_variant,fuzz) $(BUILD)/fuzz/$*-fuzzer > /dev/null
	@mkdir -p $(BUILD)/fuzz/$*
	$(BUILD)/fuzz/$*-fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=20 -artifact_prefix=$(BUILD)/fuzz/$*- \
	    $(BUILD)/fuzz/$* $(call fuzz_inputs,$*)

fuzz-replay:
	@$(MAKE) $(call in_variant,address) fuzz-replay-here

# With whatever CC and OPTIMIZE say.
fuzz-replay-here: $(FUZZ_TARGETS:%=$(BUILD)/%-replay) $(BUILD)/trajectory-seeds
	$(foreach name,$(FUZZ_TARGETS),$(BUILD)/$(name)-replay $(addsuffix /*,$(call fuzz_inputs,$(name))) &&) true
