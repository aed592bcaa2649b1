# Opens the exports in the programs that they are for. Each target installs what it needs; make test needs none.
# Other files add their own targets to `interop`.
INTEROP := $(BUILD)/interop
CACHE_CHECKS := tests/interop/caches
GLTF_VALIDATOR := $(INTEROP)/node_modules/gltf-validator
USD_PREFIX ?= $(INTEROP)/usd
BAKED := $(INTEROP)/baked

.PHONY: interop interop-gltf interop-blender interop-usd interop-artists
interop: interop-gltf interop-blender interop-usd interop-artists

$(BAKED)/done: $(BUILD)/topple $(CACHE_CHECKS)/bake.sh $(wildcard $(CACHE_CHECKS)/*.yaml) $(CACHE_CHECKS)/cape.obj
	$(RM) -r $(@D)
	$(CACHE_CHECKS)/bake.sh $(abspath $(BUILD)/topple) $(@D)
	@touch $@

$(GLTF_VALIDATOR):
	@command -v npm > /dev/null || mk/install-packages.sh nodejs npm
	npm install --silent --no-save --no-audit --no-fund --prefix $(INTEROP) gltf-validator@2.0.0-dev.3.10

interop-gltf: $(BAKED)/done | $(GLTF_VALIDATOR)
	NODE_PATH=$(abspath $(INTEROP))/node_modules node $(CACHE_CHECKS)/validate_gltf.js $(BAKED)/*.glb

interop-blender: $(BAKED)/done
	@mk/install-packages.sh blender python3-numpy
	PYTHONPATH=$(CACHE_CHECKS) blender --background --factory-startup --python-use-system-env --python-exit-code 1 \
	    --python $(CACHE_CHECKS)/play_in_blender.py -- $(BAKED)

$(USD_PREFIX)/bin/usdchecker:
	@command -v micromamba > /dev/null || \
	    { echo "make interop-usd needs micromamba, to fetch OpenUSD from conda-forge" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(USD_PREFIX)) --channel conda-forge openusd

interop-usd: $(BAKED)/done | $(USD_PREFIX)/bin/usdchecker
	for file in $(BAKED)/*.usda; do PATH=$(abspath $(USD_PREFIX))/bin:$$PATH usdchecker $$file || exit 1; done
	$(USD_PREFIX)/bin/python $(CACHE_CHECKS)/read_in_usd.py $(BAKED)

# Follows docs/artists.md, from Blender to topple and back.
ARTISTS := $(INTEROP)/artists
ARTIST_CHECKS := tests/interop/artists
IN_BLENDER := PYTHONPATH=$(ARTIST_CHECKS) blender --background --factory-startup --python-use-system-env \
    --python-exit-code 1 --python

interop-artists: $(BUILD)/topple | $(GLTF_VALIDATOR) $(USD_PREFIX)/bin/usdchecker
	@mk/install-packages.sh blender python3-numpy
	$(RM) -r $(ARTISTS) && mkdir -p $(ARTISTS)/scenarios/assets
	$(IN_BLENDER) $(ARTIST_CHECKS)/model.py -- $(abspath $(ARTISTS))/scenarios/assets
	python3 -B $(ARTIST_CHECKS)/guide.py $(abspath $<) $(ARTISTS)
	$< run scenarios/examples/cloth/dressed_figure.yaml --set duration=10 -o $(ARTISTS)/long_walk.traj
	NODE_PATH=$(abspath $(INTEROP))/node_modules node $(CACHE_CHECKS)/validate_gltf.js $(ARTISTS)/*.glb
	$(IN_BLENDER) $(ARTIST_CHECKS)/back_in_blender.py -- $(abspath $(ARTISTS))
	for file in $(ARTISTS)/*.usda; do PATH=$(abspath $(USD_PREFIX))/bin:$$PATH usdchecker $$file || exit 1; done
	$(USD_PREFIX)/bin/python -B $(ARTIST_CHECKS)/back_in_usd.py $(ARTISTS)
