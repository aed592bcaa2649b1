# Builds the scenarios of `topple init` into the program: the starters, and each example that names no other file.
STARTERS := $(sort $(wildcard cli/starters/*.yaml))
EXAMPLES := $(sort $(wildcard scenarios/examples/*.yaml scenarios/examples/*/*.yaml))
NAMES_A_FILE := ^[^\#]*\.(yaml|yml|json|obj|stl|ply|png|r16|csv|txt|pc2|mdd|glb|gltf|urdf|dae)

$(BUILD)/cli/init.o: $(BUILD)/cli/starters.inc

$(BUILD)/cli/starters.inc: $(STARTERS) $(EXAMPLES) mk/starters.mk
	@mkdir -p $(@D)
	@taken=; for file in $(STARTERS) $(EXAMPLES); do \
	    name=$$(basename $$file .yaml); \
	    case "$$taken" in *"/$$name/"*) continue;; esac; \
	    if grep -qiE '$(NAMES_A_FILE)' $$file || ! grep -qE '^(steps|duration):' $$file; then continue; fi; \
	    taken="$$taken/$$name/"; \
	    echo "{\"$$name\", (const unsigned char[]){"; \
	    od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
	    echo '0}},'; \
	done > $@.new
	@mv $@.new $@
