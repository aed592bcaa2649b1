# make lint, make sanitize and make same-bits. `make setup-checks` installs their tools.
CHECK_PACKAGES := clang clang-format clang-tidy libclang-rt-dev mandoc shellcheck mypy black python3-typeshed \
                  node-typescript gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user zsh chromium \
                  pocl-opencl-icd oclgrind
REGRESSION := scenarios/regression

find_code = $(sort $(shell find cli formats sim tests mk packaging scenarios -name node_modules -prune -o -name '$(1)' -print))
C_FILES := $(call find_code,*.c)
HEADERS := $(call find_code,*.h)
PYTHON_FILES = $(call find_code,*.py)

.PHONY: setup-checks lint lint-format lint-layout lint-tidy lint-man lint-scripts sanitize sanitize-address \
        sanitize-threads same-bits same-bits-release same-bits-unoptimised same-bits-aarch64

# The other builds, each in a folder of its own under $(BUILD). They are most of CI's time, so they are few, and
# the two under sanitizers also show optimised clang's bits.

ARM64_ROOT := $(BUILD)/arm64-libraries
ARM64_FOLDERS := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu $(ARM64_ROOT)/lib/aarch64-linux-gnu
# The portable back end is slow to compile, and these builds need it only to link.
IDLE_PORTABLE := FLAGS_portable='$(FLAGS_portable) -O0 -fno-sanitize=all'
VARIANT_unoptimised := CC=clang OPTIMIZE=-O0
VARIANT_aarch64 := CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar OPTIMIZE=-O2 PKG_CONFIG=true \
    $(IDLE_PORTABLE) \
    CPPFLAGS='-DWIDE_INLINE_FREELY $(addprefix -isystem $(ARM64_ROOT)/usr/,include include/aarch64-linux-gnu)' \
    LDFLAGS='-static $(addprefix -L,$(ARM64_FOLDERS))' LDLIBS='-lcyaml -lyaml -lpng16 -lturbojpeg -lz -ljansson -lexpat -lcsv -lunistring -lm'
# The kernels are instrumented once, in the fastest back end: the portable one takes four times as long with ASan.
VARIANT_address := CC=clang CPPFLAGS=-DWIDE_INLINE_FREELY FLAGS_portable='$(FLAGS_portable) -fno-sanitize=all' \
    OPTIMIZE='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
VARIANT_threads := CC=clang CPPFLAGS=-DWIDE_INLINE_FREELY OPTIMIZE='-O1 -g1 -fsanitize=thread' $(IDLE_PORTABLE)
in_variant = --no-print-directory --silent BUILD=$(BUILD)/$(1) ASSERTIONS=yes $(VARIANT_$(1))

$(patsubst %,$(BUILD)/%/topple,unoptimised aarch64 threads): $(BUILD)/%/topple: FORCE
	@$(MAKE) $(call in_variant,$*) $@ > /dev/null

$(BUILD)/aarch64/topple: | $(ARM64_ROOT)
$(ARM64_ROOT): mk/setup.mk
	mk/fetch-arm64-libraries.sh $@ $(LIBRARY_PACKAGES)

setup-checks: | $(ARM64_ROOT)
	@mk/install-packages.sh $(PACKAGES) $(CHECK_PACKAGES)

# Lint

lint: lint-format lint-layout lint-man lint-scripts lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS) $(call find_code,*.cl) $(call find_code,*.cpp) $(call find_code,*.hpp)

lint-layout:
	@python3 -B mk/check_layout.py

# mandoc finds the pages that refer to each other only in the current folder.
lint-man:
	cd man && mandoc -Tlint *.[15]

# Each folder of Python is checked as a program of its own, and JavaScript through the nearest tsconfig.json.
lint-scripts:
	shellcheck .ci/run $(call find_code,*.sh) $(call find_code,*.sbatch)
	@black --quiet --check --diff --line-length 112 $(PYTHON_FILES)
	$(foreach folder,$(sort $(dir $(PYTHON_FILES))),mypy --strict --cache-dir $(BUILD)/mypy $(folder) &&) true
	$(foreach project,$(call find_code,tsconfig.json),tsc --noEmit --project $(project) &&) true

# The analyser's default budget of paths takes several times as long.
TIDY_FLAGS = -std=c17 $(WARNINGS) $(INCLUDES) -Xclang -analyzer-config -Xclang max-nodes=10000
# The header of the intrinsics takes longer than a kernel does, so only files that tell back ends apart read it.
tidy_back_end = $(FLAGS_$(if $(shell grep -l 'WIDE_PORTABLE' $(1)),$(lastword $(BACK_ENDS)),portable))

lint-tidy: $(C_FILES:%=$(BUILD)/tidy/%.clean)

$(BUILD)/tidy/tests/%: WARNINGS := -Wall -Wextra -Wno-psabi
# The analyser is slow on the macros of the tests, which the sanitizers run anyway.
$(BUILD)/tidy/tests/%: TIDY_OPTIONS := '--checks=-clang-analyzer-*'

# The program comes first for the sake of its generated sources.
$(BUILD)/tidy/%.clean: % $(HEADERS) .clang-tidy | $(BUILD)/topple
	@mkdir -p $(@D)
	@clang-tidy --quiet $(TIDY_OPTIONS) $< -- $(TIDY_FLAGS) $(if $(filter %_wide.c,$<),$(call tidy_back_end,$<)) > $@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	@mv $@.log $@

# The regression scenarios are too small to keep several threads busy. The first steps of the benchmarks do,
# and are compared with what the release build makes of them on one thread.

LARGE := tests/bench/scenes --set steps=4 --golden $(BUILD)/large-goldens --quiet

$(BUILD)/large-goldens: $(BUILD)/topple $(wildcard tests/bench/scenes/*.yaml)
	@$(RM) -r $@
	$< bless $(LARGE) --threads 1

# Sanitizers

sanitize: sanitize-address sanitize-threads

# Without these settings a leak or undefined behaviour is printed, and the test still passes.
sanitize-address: export ASAN_OPTIONS = abort_on_error=1:allocator_may_return_null=1
sanitize-address: export UBSAN_OPTIONS = halt_on_error=1:abort_on_error=1:print_stacktrace=1
# These take two fifths of the tests' time, and run on the release build only.
sanitize-address: export CRITERION_TEST_PATTERN = !(soak_*|accuracy_*|hard_*|cli_manual/*)
sanitize-address:
	@$(MAKE) $(call in_variant,address) test-here fuzz-replay-here CHECKED_SCENARIOS=$(REGRESSION)

# Criterion does not start under ThreadSanitizer, so the program itself is run.
sanitize-threads: export TSAN_OPTIONS = halt_on_error=1
sanitize-threads: $(BUILD)/threads/topple $(BUILD)/large-goldens
	$< check $(REGRESSION) --jobs 2 --threads 2 --quiet
	$< check $(LARGE) --jobs 1 --threads 3

# Same bits: an exact check compares the hash of every step with the golden's.

same-bits: same-bits-aarch64 same-bits-unoptimised same-bits-release sanitize-threads

same-bits-release: $(BUILD)/topple $(BUILD)/large-goldens
	$< check $(REGRESSION) --quiet --threads 1
	$< check $(REGRESSION) --quiet --threads 2 --jobs 1
	$< check $(REGRESSION) --quiet --threads 7 --jobs 1
	$< check $(REGRESSION) --quiet --threads 1 --isa portable
	$< check $(LARGE) --threads 2 --jobs 1
	$< check $(LARGE) --threads 7 --jobs 1

# A dump holds every vertex and face of its hulls, so those of the awkward ones are compared byte for byte.
HULLS := $(BUILD)/hulls
same_hulls = $(1) run $(HULLS).yaml --quiet --threads 1 -o $(<D)/hulls.traj && cmp $(HULLS).traj $(<D)/hulls.traj

$(HULLS).traj: $(BUILD)/topple tests/same_bits/awkward_hulls.py
	python3 -B tests/same_bits/awkward_hulls.py > $(HULLS).yaml
	$< run $(HULLS).yaml --quiet -o $@

same-bits-unoptimised: $(BUILD)/unoptimised/topple $(HULLS).traj
	$< check $(REGRESSION) --quiet --threads 1
	$(call same_hulls,$<)

same-bits-aarch64: $(BUILD)/aarch64/topple $(HULLS).traj
	qemu-aarch64 $< check $(REGRESSION) --quiet --threads 1 --isa neon
	$(call same_hulls,qemu-aarch64 $<)
