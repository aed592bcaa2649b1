# Builds the kernels' source into the program, for devices. A device's own compiler gets it at run time.
PROGRAM := $(BUILD)/sim/cloth/fabric/program

$(BUILD)/sim/cloth/fabric/remote.o: $(PROGRAM).inc

$(PROGRAM).cl: sim/cloth/fabric/program.cl mk/device.mk
	@mkdir -p $(@D)
	@$(CC) -E -P -x c -std=c17 -undef -nostdinc -DDEVICE -I. -MMD -MP -MT $@ -MF $(PROGRAM).d $< -o $@

$(PROGRAM).inc: $(PROGRAM).cl
	@printf '\0' | { $(call as_c_array,PROGRAM,$< -); } > $@.new
	@mv $@.new $@

# make test-devices needs a driver, and Oclgrind. `make setup-checks` installs that and pocl, which needs no GPU.
DEVICE ?= Portable Computing Language

.PHONY: test-devices

$(BUILD)/device-tests: $(call objects,tests/support/command.c $(call sources,tests/devices)) $(LIBRARY)
	@$(LINK) $^ $(LDLIBS) $$($(PKG_CONFIG) --libs criterion) -o $@

# One at a time, so that each finds the kernels in the driver's cache.
test-devices: $(BUILD)/topple $(BUILD)/topple-faulty $(BUILD)/device-tests
	TOPPLE=$(abspath $<) TOPPLE_DEVICE='$(DEVICE)' $(BUILD)/device-tests --jobs 1
