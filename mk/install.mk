# make install, make uninstall and make deb; make test-install tries all three in a scratch folder.
PREFIX ?= /usr/local
INSTALL ?= install
SHARE = $(DESTDIR)$(PREFIX)/share
MAN_PAGES := $(wildcard man/*.[15])
# Goldens go with the examples, so that `topple check` can test an installation. The folders keep their places
# because scenarios name kits and assets by relative paths.
SHARED_FOLDERS := $(wildcard scenarios/examples scenarios/kits scenarios/assets golden/examples golden/kits)
BASH_COMPLETION = $(SHARE)/bash-completion/completions/topple
ZSH_FOLDER ?= site-functions
ZSH_COMPLETION = $(SHARE)/zsh/$(ZSH_FOLDER)/_topple
man_page_path = $(SHARE)/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

.PHONY: install uninstall deb test-install

$(BUILD)/completion.bash $(BUILD)/completion.zsh: $(BUILD)/completion.%: $(BUILD)/topple
	$< completion $* > $@.new
	@mv $@.new $@

$(BUILD)/topple.schema.json: $(BUILD)/topple
	$< validate --schema > $@.new
	@mv $@.new $@

install: $(BUILD)/topple $(BUILD)/completion.bash $(BUILD)/completion.zsh $(BUILD)/topple.schema.json
	$(INSTALL) -D -m 755 $(BUILD)/topple "$(DESTDIR)$(PREFIX)/bin/topple"
	$(INSTALL) -D -m 644 $(BUILD)/completion.bash "$(BASH_COMPLETION)"
	$(INSTALL) -D -m 644 $(BUILD)/completion.zsh "$(ZSH_COMPLETION)"
	$(INSTALL) -D -m 644 -t "$(SHARE)/topple" $(BUILD)/topple.schema.json packaging/topple.sbatch
	$(INSTALL) -D -m 644 -t "$(SHARE)/doc/topple" $(wildcard README.md CHANGELOG.md LICENSE*)
	@$(foreach page,$(MAN_PAGES),$(INSTALL) -D -m 644 $(page) "$(call man_page_path,$(page))" &&) true
	@find $(SHARED_FOLDERS) -type f | while read -r file; do \
	    $(INSTALL) -D -m 644 "$$file" "$(SHARE)/topple/$$file" || exit; done
	@find docs -type f | while read -r file; do \
	    $(INSTALL) -D -m 644 "$$file" "$(SHARE)/doc/topple/$$file" || exit; done

uninstall:
	$(RM) "$(DESTDIR)$(PREFIX)/bin/topple" "$(BASH_COMPLETION)" "$(ZSH_COMPLETION)"
	$(RM) $(foreach page,$(MAN_PAGES),"$(call man_page_path,$(page))")
	$(RM) -r "$(SHARE)/topple" "$(SHARE)/doc/topple"

# Debian's zsh looks in vendor-completions.
deb: $(BUILD)/topple
	$(RM) -r $(BUILD)/deb $(BUILD)/topple_*.deb
	umask 022 && $(MAKE) install DESTDIR=$(BUILD)/deb/root PREFIX=/usr ZSH_FOLDER=vendor-completions
	packaging/make-deb.sh $(BUILD)/deb $(BUILD)

test-install: deb
	MAKE=$(MAKE) tests/cli/install.sh $(BUILD)/topple_*.deb
