# The program again, with allocations and writes that go wrong on demand, for tests/cli/faults_test.c.
FAULTY_CALLS := malloc calloc realloc aligned_alloc strdup asprintf vasprintf fwrite rename fsync flock

$(BUILD)/topple-faulty: $(CLI_OBJECTS) $(BUILD)/tests/faults/faults.o $(LIBRARY)
	@$(LINK) $(foreach name,$(FAULTY_CALLS),-Wl,--wrap=$(name)) $^ $(LDLIBS) -o $@

test-here: $(BUILD)/topple-faulty
