# Builds the kernels' source into the program, for devices. A device's own compiler gets it at run time.
PROGRAM := $(BUILD)/sim/cloth/fabric/program

$(BUILD)/sim/cloth/fabric/remote.o: $(PROGRAM).inc

$(PROGRAM).cl: sim/cloth/fabric/program.cl mk/device.mk
	@mkdir -p $(@D)
	@$(CC) -E -P -x c -std=c17 -undef -nostdinc -DDEVICE -I. -MMD -MP -MT $@ -MF $(PROGRAM).d $< -o $@

$(PROGRAM).inc: $(PROGRAM).cl
	@printf '\0' | { $(call as_c_array,PROGRAM,$< -); } > $@.new
	@mv $@.new $@
