# The program again, with allocations, writes and calls of a driver that go wrong on demand.
FAULTY_CALLS := malloc calloc realloc aligned_alloc strdup asprintf vasprintf fwrite rename fsync flock dlsym

$(BUILD)/topple-faulty: $(CLI_OBJECTS) $(call objects,$(call sources,tests/faults)) $(LIBRARY)
	@$(LINK) $(foreach name,$(FAULTY_CALLS),-Wl,--wrap=$(name)) $^ $(LDLIBS) -o $@

test-here: $(BUILD)/topple-faulty
