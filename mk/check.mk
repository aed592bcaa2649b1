# make lint, make sanitize and make same-bits. Each other build has a folder of its own under $(BUILD), and
# `make setup-checks` installs the tools. All three gain from -j.
CHECK_PACKAGES := clang clang-format clang-tidy libclang-rt-dev mandoc shellcheck mypy black python3-typeshed \
                  node-typescript gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user zsh
REGRESSION := scenarios/regression

find_code = $(sort $(shell find cli formats sim tests mk packaging -name node_modules -prune -o -name '$(1)' -print))
C_FILES = $(call find_code,*.c)
PYTHON_FILES = $(call find_code,*.py)

.PHONY: setup-checks lint lint-format lint-tidy lint-warnings lint-man lint-scripts sanitize sanitize-address \
        sanitize-threads same-bits

setup-checks:
	@mk/install-packages.sh $(PACKAGES) $(CHECK_PACKAGES)

# The other builds

ARM64_ROOT := $(BUILD)/arm64-libraries
ARM64_FOLDERS := $(ARM64_ROOT)/usr/lib/aarch64-linux-gnu $(ARM64_ROOT)/lib/aarch64-linux-gnu
VARIANTS := gcc clang unoptimised aarch64 threads
VARIANT_gcc := CC=gcc OPTIMIZE=-O2 CFLAGS=-Werror
VARIANT_clang := CC=clang OPTIMIZE=-O2 CFLAGS=-Werror
VARIANT_unoptimised := CC=gcc OPTIMIZE=-O0
VARIANT_aarch64 := CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar OPTIMIZE=-O2 CFLAGS=-Werror PKG_CONFIG=true \
    CPPFLAGS='-isystem $(ARM64_ROOT)/usr/include -isystem $(ARM64_ROOT)/usr/include/aarch64-linux-gnu' \
    LDFLAGS='-static $(addprefix -L,$(ARM64_FOLDERS))' LDLIBS='-lcyaml -lyaml -lpng16 -lz -lqhullstatic_r -ljansson -lm'
VARIANT_address := CC=clang OPTIMIZE='-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all'
VARIANT_threads := CC=clang OPTIMIZE='-O1 -g1 -fsanitize=thread'
in_variant = --no-print-directory --silent BUILD=$(BUILD)/$(1) $(VARIANT_$(1))

$(VARIANTS:%=$(BUILD)/%/topple): $(BUILD)/%/topple: FORCE
	@echo "  building $@"
	@$(MAKE) $(call in_variant,$*) $@ > /dev/null

$(VARIANTS:%=$(BUILD)/%/unit-tests): $(BUILD)/%/unit-tests: $(BUILD)/%/topple
	@$(MAKE) $(call in_variant,$*) $@ > /dev/null

$(BUILD)/aarch64/topple: | $(ARM64_ROOT)
$(ARM64_ROOT):
	mk/fetch-arm64-libraries.sh $@ $(LIBRARY_PACKAGES)

# Lint

lint: lint-format lint-man lint-scripts lint-warnings lint-tidy

lint-format:
	@clang-format --dry-run --Werror $(C_FILES) $(foreach ending,h cpp hpp,$(call find_code,*.$(ending)))

lint-man:
	mandoc -Tlint $(wildcard man/*.[15])

# Each folder of Python is checked as a program of its own, and JavaScript through the nearest tsconfig.json.
lint-scripts:
	shellcheck .ci/run $(call find_code,*.sh) $(call find_code,*.sbatch)
	@black --quiet --check --diff --line-length 112 $(PYTHON_FILES)
	$(foreach folder,$(sort $(dir $(PYTHON_FILES))),mypy --strict --cache-dir $(BUILD)/mypy $(folder) &&) true
	$(foreach project,$(call find_code,tsconfig.json),tsc --noEmit --project $(project) &&) true

lint-warnings: $(BUILD)/gcc/unit-tests $(BUILD)/clang/unit-tests

# The analyser's default budget of paths takes several times as long.
TIDY_FLAGS = -std=c17 $(INCLUDES) -Xclang -analyzer-config -Xclang max-nodes=20000
TIDY_BACK_END = $(FLAGS_$(lastword $(BACK_ENDS)))
HEADERS := $(call find_code,*.h)

lint-tidy: $(C_FILES:%=$(BUILD)/tidy/%.clean)

# The program comes first for the sake of its generated sources.
$(BUILD)/tidy/%.clean: % $(HEADERS) .clang-tidy | $(BUILD)/topple
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(TIDY_FLAGS) $(if $(filter %_wide.c,$<),$(TIDY_BACK_END)) > $@.log 2>&1 || \
	    { cat $@.log; exit 1; }
	@mv $@.log $@

# Sanitizers

sanitize: sanitize-address sanitize-threads

# Without these settings a leak or undefined behaviour is printed, and the test still passes.
sanitize-address: export ASAN_OPTIONS = abort_on_error=1:allocator_may_return_null=1
sanitize-address: export UBSAN_OPTIONS = halt_on_error=1:abort_on_error=1:print_stacktrace=1
sanitize-address:
	$(MAKE) $(call in_variant,address) test CHECKED_SCENARIOS=$(REGRESSION)

# Criterion does not start under ThreadSanitizer, so the program itself is run.
sanitize-threads: export TSAN_OPTIONS = halt_on_error=1
sanitize-threads: $(BUILD)/threads/topple
	$< check $(REGRESSION) --jobs 2 --threads 3

# Same bits: an exact check compares the hash of every step with the golden's.

same-bits: $(BUILD)/topple $(BUILD)/clang/topple $(BUILD)/unoptimised/topple $(BUILD)/aarch64/topple
	$(BUILD)/topple check $(REGRESSION) --threads 1
	$(BUILD)/topple check $(REGRESSION) --threads 2 --jobs 1
	$(BUILD)/topple check $(REGRESSION) --threads 7 --jobs 1
	$(BUILD)/topple check $(REGRESSION) --isa portable
	$(BUILD)/clang/topple check $(REGRESSION)
	$(BUILD)/clang/topple check $(REGRESSION) --isa portable
	$(BUILD)/unoptimised/topple check $(REGRESSION)
	qemu-aarch64 $(BUILD)/aarch64/topple check $(REGRESSION) --isa neon
