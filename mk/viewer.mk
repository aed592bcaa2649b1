# Builds the viewer's page into the program, checks it in a browser, and draws the gallery.
WEB := formats/viewer/web
# In an order in which each file finds the constants that it starts with.
WEB_SCRIPTS := $(patsubst %,$(WEB)/%.js,camera skin run shaders model marks scene panel finder plot player viewer)

as_c_array = echo 'static const unsigned char $(1)[] = {'; cat $(2) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '};'

$(BUILD)/formats/viewer/viewer.o: $(BUILD)/formats/viewer/web.inc

$(BUILD)/formats/viewer/web.inc: $(WEB)/page.css $(WEB)/page.html $(WEB_SCRIPTS) mk/viewer.mk
	@mkdir -p $(@D)
	@{ $(call as_c_array,PAGE_STYLE,$(WEB)/page.css); $(call as_c_array,PAGE_BODY,$(WEB)/page.html); \
	   $(call as_c_array,PAGE_SCRIPT,$(WEB_SCRIPTS)); } > $@.new
	@mv $@.new $@

.PHONY: interop-browser interop-three
interop: interop-browser interop-three

THREE := $(BUILD)/interop/three

$(THREE)/node_modules/three:
	@command -v npm > /dev/null || mk/install-packages.sh nodejs npm
	npm install --silent --no-save --no-audit --no-fund --prefix $(THREE) three@0.188.0

interop-three: $(BUILD)/interop/baked/done | $(THREE)/node_modules/three
	@mk/install-packages.sh chromium python3
	python3 -B tests/interop/browser/three_bake.py $(<D) $|

interop-browser: $(BUILD)/topple
	@mk/install-packages.sh chromium python3
	python3 tests/interop/browser/play.py $(abspath $<) $(BUILD)/interop/browser

# The pictures of the README. Each is a scenario under scenarios/, and the flags that draw it.
GALLERY := examples/demo kits/ragdoll_stairs kits/proving_ground kits/crane_lift examples/cloth/flag \
           examples/cloth/presets
VIEW_demo := --steps 84 --view 22,16 --zoom 1.05
VIEW_ragdoll_stairs := --steps 36 --view 50,18
VIEW_proving_ground := --steps 180 --view 35,20 --zoom 1.3
VIEW_crane_lift := --steps 320
VIEW_flag := --steps 120 --focus flag --view 20,12
VIEW_presets := --view 20,22

.PHONY: gallery $(GALLERY:%=gallery-%)
gallery: $(GALLERY:%=gallery-%)

$(GALLERY:%=gallery-%): gallery-%: $(BUILD)/topple
	$< run scenarios/$*.yaml --set record.events=true --quiet -o $(BUILD)/gallery/$(*F).traj
	$< render $(BUILD)/gallery/$(*F).traj -o docs/gallery/$(*F).png --size 560 --no-caption $(VIEW_$(*F))
