#include "formats/scenario/color.h"

#include "sim/base/hash.h"
#include "sim/base/memory.h"

#include <strings.h>

// The values are those of CSS.
static const struct {
    const char *name;
    uint32_t color;
} named[] = {
    {"beige", 0xf5f5dc},  {"black", 0x000000},   {"blue", 0x0000ff},      {"brown", 0xa52a2a},
    {"coral", 0xff7f50},  {"crimson", 0xdc143c}, {"cyan", 0x00ffff},      {"gold", 0xffd700},
    {"gray", 0x808080},   {"green", 0x008000},   {"grey", 0x808080},      {"indigo", 0x4b0082},
    {"ivory", 0xfffff0},  {"khaki", 0xf0e68c},   {"lime", 0x00ff00},      {"magenta", 0xff00ff},
    {"maroon", 0x800000}, {"navy", 0x000080},    {"olive", 0x808000},     {"orange", 0xffa500},
    {"pink", 0xffc0cb},   {"purple", 0x800080},  {"red", 0xff0000},       {"salmon", 0xfa8072},
    {"silver", 0xc0c0c0}, {"skyblue", 0x87ceeb}, {"steelblue", 0x4682b4}, {"tan", 0xd2b48c},
    {"teal", 0x008080},   {"tomato", 0xff6347},  {"turquoise", 0x40e0d0}, {"violet", 0xee82ee},
    {"white", 0xffffff},  {"yellow", 0xffff00},
};

bool color_read(const char *text, uint32_t *color) {
    if (text[0] == '#') {
        size_t digits = strspn(text + 1, "0123456789abcdefABCDEF");
        if (text[1 + digits] || (digits != 3 && digits != 6)) return false;
        uint32_t value = (uint32_t)strtoul(text + 1, NULL, 16);
        *color = digits == 6 ? value : ((value & 0xf00) << 8 | (value & 0xf0) << 4 | (value & 0xf)) * 0x11;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        *color = named[i].color;
        if (strcasecmp(text, named[i].name) == 0) return true;
    }
    return false;
}

const char *color_name(uint32_t index) { return index < COUNT_OF(named) ? named[index].name : NULL; }

uint32_t color_for_name(const char *name, bool scenery) {
    static const uint32_t greys[] = {0x9aa0a6, 0xa8a49c, 0x8f989e, 0xb0b3b0};
    static const uint32_t hues[] = {0x4f86c6, 0xe8913a, 0xd9594c, 0x56b3a7, 0x6aa84f, 0xe6c245,
                                    0xa678b5, 0xe58fa5, 0xb5835a, 0x6fb7de, 0xa3bf4f, 0x7c7fd1};
    uint64_t hash = hash_bytes(0, name, strlen(name));
    return scenery ? greys[hash % COUNT_OF(greys)] : hues[hash % COUNT_OF(hues)];
}
