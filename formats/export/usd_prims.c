#include "formats/export/usd_prims.h"

#include <string.h>
#include <unictype.h>
#include <unistr.h>

bool usd_add_identifier(Text *text, UsdPrim prim) {
    const char *name = prim.name;
    bool changed = prim.namesake || !*name || strstr(name, "__");
    for (const char *next = name, *end = name + strlen(name); next < end;) {
        ucs4_t code;
        size_t length = (size_t)u8_mbtouc(&code, (const uint8_t *)next, (size_t)(end - next));
        bool allowed = uc_is_property_xid_continue(code),
             needs_lead = next == name && allowed && code != '_' && !uc_is_property_xid_start(code);
        if (needs_lead || !allowed) text_add_char(text, '_');
        if (allowed) text_add_bytes(text, next, length);
        changed |= needs_lead || !allowed;
        next += length;
    }
    if (changed) text_format(text, "__%zu", prim.number);
    return changed;
}

// A name that has been changed becomes the prim's display name.
void usd_begin_prim(Text *text, UsdPrim prim) {
    int indent = 4 * prim.depth;
    text_format(text, "\n\n%*sdef %s \"", indent, "", prim.type);
    bool changed = usd_add_identifier(text, prim);
    text_add(text, changed || prim.binds ? "\" (" : "\"");
    if (prim.binds) text_format(text, "\n%*s    prepend apiSchemas = [\"MaterialBindingAPI\"]", indent, "");
    if (changed) {
        Text printable = {0};
        text_format(text, "\n%*s    displayName = \"", indent, "");
        text_add_printable(&printable, prim.name);
        for (const char *next = text_string(&printable); *next; next++) {
            if (*next == '"' || *next == '\\') text_add_char(text, '\\');
            text_add_char(text, *next);
        }
        text_add_char(text, '"');
        text->failed |= printable.failed;
        text_free(&printable);
    }
    if (changed || prim.binds) text_format(text, "\n%*s)", indent, "");
    text_format(text, "\n%*s{", indent, "");
}
