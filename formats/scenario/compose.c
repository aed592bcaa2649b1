#include "formats/scenario/compose.h"

#include "formats/asset/model.h"
#include "formats/path.h"
#include "formats/scenario/inputs.h"
#include "formats/scenario/lookup.h"
#include "formats/scenario/override.h"
#include "formats/scenario/parse.h"
#include "formats/scenario/robot/robot.h"

#include <string.h>
#include <unistr.h>

// What a mere opening of a file counts as, so that files that name files cannot multiply for free.
enum { VALUES_PER_FILE = 256 };

// A file by one of its paths. It is parsed once, however often it is named.
typedef struct KnownFile {
    const char *path, *identity;
    Node root;
    bool parsed;
} KnownFile;

typedef struct Library {
    Reader *reader;
    ARRAY(KnownFile *) files;
    Lookup by_path, parsed_identities;
} Library;

// A file that is being read, and the one that named it.
typedef struct OpenFile {
    Library *library;
    KnownFile *known; // NULL for the scenario itself
    const char *identity;
    const struct OpenFile *outer;
    uint32_t depth;
} OpenFile;

static const char *identity_of(Reader *reader, const char *path) {
    const char *identity = path_real(&reader->arena, path);
    if (!identity) reader_no_memory(reader);
    return identity ? identity : "";
}

enum { ESCAPE_LENGTH = sizeof "\\u0000" - 1 };

// 0 unless the text starts with \uXXXX.
static uint16_t read_escape(const char *text) {
    char digits[ESCAPE_LENGTH] = {0};
    if (text[0] != '\\' || text[1] != 'u' || strnlen(text, ESCAPE_LENGTH) < ESCAPE_LENGTH) return 0;
    return (uint16_t)strtoul(memcpy(digits, text + 2, ESCAPE_LENGTH - 2), NULL, 16);
}

// JSON writes a character past U+FFFF as two escapes, which libyaml refuses. YAML's one escape is shorter.
static void join_surrogate_escapes(char *text) {
    char *to = text;
    while (*text) {
        uint16_t first = read_escape(text);
        ucs4_t character;
        if (first && u16_mbtoucr(&character, (uint16_t[]){first, read_escape(text + ESCAPE_LENGTH)}, 2) == 2) {
            *to++ = '\\';
            *to++ = 'U';
            for (int shift = 28; shift >= 0; shift -= 4) *to++ = "0123456789abcdef"[character >> shift & 15];
            text += 2 * ESCAPE_LENGTH;
            continue;
        }
        if (text[0] == '\\' && text[1]) *to++ = *text++;
        *to++ = *text++;
    }
    *to = '\0';
}

static bool keep_source(Reader *reader, const char *path, Bytes *bytes, Node *whole) {
    Error error = {0};
    if (!parse_add_source(reader, (SourceText){path, path, ""}, whole) || !inputs_note_file(reader, path, NULL))
        return false;
    if (!bytes_decode_text(bytes, &error)) return reader_pass_on(reader, whole, "this is no scenario", &error);
    char *text = arena_copy(&reader->arena, bytes->data, bytes->size + 1, 1);
    if (!text) return reader_no_memory(reader);
    if (text[strspn(text, " \t\n")] == '{') join_surrogate_escapes(text);
    reader->sources.items[whole->source].text = text;
    return true;
}

// Gives a mapping with items of its own, and without the keys that only hold anchors or guide an editor.
static bool parse_file(Reader *reader, const char *path, Bytes *bytes, Node *root) {
    Node whole;
    bool kept = keep_source(reader, path, bytes, &whole);
    bytes_free(bytes);
    if (!kept || !parse_source(reader, whole.source, root)) return false;
    if (node_is_null(root)) *root = node_at(root, NODE_MAPPING);
    if (root->kind != NODE_MAPPING)
        return reader_error(reader, root, "a scenario is a mapping of keys to values, such as 'steps: 60'");
    Node written = *root;
    if (!reader_own_items(reader, root, 0)) return false;
    root->count = 0;
    for (uint32_t i = 0; i < written.count; i++)
        if (strncmp(node_key(&written, i)->text, "x-", 2) != 0 &&
            strcmp(node_key(&written, i)->text, "$schema") != 0)
            memcpy(node_key(root, root->count++), node_key(&written, i), 2 * sizeof(Node));
    return true;
}

// NULL after an error.
static KnownFile *find_file(Library *library, const Node *name) {
    Reader *reader = library->reader;
    if (name->kind != NODE_SCALAR || node_is_null(name)) {
        reader_error(reader, name, "the name of a file is needed here");
        return NULL;
    }
    const char *path = reader_path(reader, name);
    uint32_t index = lookup_find(&library->by_path, path, strlen(path));
    if (index < library->files.count) return library->files.items[index];
    KnownFile *known = reader_allocate(reader, 1, sizeof *known);
    if (known && lookup_set(&library->by_path, path, strlen(path), (uint32_t)library->files.count) &&
        ARRAY_PUSH(library->files, known)) {
        *known = (KnownFile){.path = path, .identity = identity_of(reader, path)};
        return known;
    }
    reader_no_memory(reader);
    return NULL;
}

static bool open_file(Reader *reader, const Node *name, const OpenFile *outer, OpenFile *file) {
    KnownFile *known = find_file(outer->library, name);
    if (!known) return false;
    *file = (OpenFile){outer->library, known, known->identity, outer, outer->depth + 1};
    for (; outer; outer = outer->outer)
        if (strcmp(outer->identity, file->identity) == 0)
            return reader_error(reader, name,
                                "'%s' is already being read: the files name each other in a cycle", name->text);
    if (file->depth > LIMIT_FILE_DEPTH)
        return reader_error(reader, name, "files name files past the limit of %d levels", LIMIT_FILE_DEPTH);
    return parse_count_repeats(reader, name, VALUES_PER_FILE);
}

// Gives a mapping with items of its own. From its second use on, a file counts as an alias does.
static bool read_file(Reader *reader, const Node *name, const OpenFile *file, Node *root) {
    KnownFile *known = file->known;
    if (!known->parsed) {
        Bytes bytes;
        Error error = {0};
        if (!bytes_read_file(&bytes, known->path, LIMIT_SCENARIO_BYTES, false, &error))
            return reader_pass_on(reader, name, reader_format(reader, "cannot read %s", known->path), &error);
        known->parsed = parse_file(reader, known->path, &bytes, &known->root);
        if (!known->parsed) return false;
    }
    *root = known->root;
    Lookup *seen = &file->library->parsed_identities;
    size_t length = strlen(file->identity);
    bool counted = lookup_find(seen, file->identity, length) != NO_INDEX
                       ? parse_count_repeats(reader, name, root->weight)
                       : lookup_set(seen, file->identity, length, 0) || reader_no_memory(reader);
    return counted && reader_own_items(reader, root, 0);
}

static bool join_lists(Reader *reader, Node *later, const Node *earlier) {
    Node joined = *earlier;
    if (!parse_count_repeats(reader, later, earlier->count / VALUES_PER_FILE) ||
        !reader_own_items(reader, &joined, later->count))
        return false;
    if (later->count) memcpy(joined.items + joined.count, later->items, later->count * sizeof(Node));
    later->items = joined.items;
    later->count += earlier->count;
    return true;
}

// An empty list or section adds nothing. A set that is no list is kept, so that it is refused and not dropped.
static bool gives_way(const Key *key, const Node *later, const Node *earlier) {
    if (node_is_null(later)) return key->form == FORM_LIST || key->form == FORM_MAP || key->section;
    return key->form == FORM_LIST && key->section && earlier->kind != NODE_LIST && !node_is_null(earlier);
}

static bool join_maps(Reader *reader, Node *later, const Node *earlier) {
    Node own = *later;
    if (!reader_own_items(reader, later, earlier->count)) return false;
    for (uint32_t i = 0; i < earlier->count; i++)
        if (!node_find(&own, node_key(earlier, i)->text))
            memcpy(node_key(later, later->count++), node_key(earlier, i), 2 * sizeof(Node));
    return true;
}

// Adds to `later` what only `earlier` says. Lists are joined, and sections are merged in turn.
static bool merge(Reader *reader, const Section *section, Node *later, const Node *earlier) {
    Node own = *later;
    if (!reader_own_items(reader, later, earlier->count)) return false;
    own.items = later->items;
    for (uint32_t i = 0; i < earlier->count; i++) {
        const Key *key = key_find(section, node_key(earlier, i)->text);
        const Node *old = node_value(earlier, i);
        Node *new = key ? node_find(&own, key_name(key)) : NULL;
        if (!new) {
            if (!key || !override_rival(section, key, &own))
                memcpy(node_key(later, later->count++), node_key(earlier, i), 2 * sizeof(Node));
        } else if (gives_way(key, new, old)) {
            *new = *old;
        } else if (key->form == FORM_LIST && old->kind == NODE_LIST && new->kind == NODE_LIST) {
            if (!join_lists(reader, new, old)) return false;
        } else if (key->form == FORM_MAP && old->kind == NODE_MAPPING && new->kind == NODE_MAPPING) {
            if (!join_maps(reader, new, old)) return false;
        } else if (key->section && old->kind == NODE_MAPPING && new->kind == NODE_MAPPING) {
            if (!merge(reader, key->section(), new, old)) return false;
        }
    }
    return true;
}

static bool expand_kits(Reader *reader, Node *holder, const OpenFile *file);

// A file that two others include comes in once; `included` holds those that have.
static bool resolve_includes(Reader *reader, Node *root, const OpenFile *file, Lookup *included) {
    const Node *found = node_find(root, "include");
    if (!found) return true;
    Node value = *found,
         names = value.kind == NODE_LIST ? value : (Node){.count = !node_is_null(&value), .items = &value};
    node_remove(root, "include");
    Node sum = node_at(root, NODE_MAPPING);
    for (uint32_t i = 0; i < names.count; i++) {
        OpenFile inner = {0};
        Node fragment = {0};
        if (!open_file(reader, &names.items[i], file, &inner)) return false;
        size_t length = strlen(inner.identity);
        if (lookup_find(included, inner.identity, length) != NO_INDEX) continue;
        if (!lookup_set(included, inner.identity, length, 0)) return reader_no_memory(reader);
        if (!read_file(reader, &names.items[i], &inner, &fragment) ||
            !resolve_includes(reader, &fragment, &inner, included) ||
            !merge(reader, key_root()->section(), &fragment, &sum))
            return false;
        sum = fragment;
    }
    return merge(reader, key_root()->section(), root, &sum);
}

static bool include_all(Reader *reader, Node *root, const OpenFile *file) {
    Lookup included = {0};
    bool resolved = resolve_includes(reader, root, file, &included);
    lookup_free(&included);
    return resolved;
}

// An entry of the kit that has the name of a robot's is merged into that, and so changes a link or a joint.
static bool amend_entries(Reader *reader, const Section *section, Node *own, Node *made) {
    Lookup names = {0};
    bool fine = reader_own_items(reader, own, 0);
    for (uint32_t i = 0; fine && i < made->count; i++) {
        const Node *name = node_find(&made->items[i], "name");
        fine = lookup_set(&names, name->text, name->count, i) || reader_no_memory(reader);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; fine && i < own->count; i++) {
        Node entry = own->items[i];
        const Node *name = node_find(&entry, "name");
        uint32_t twin =
            name && name->kind == NODE_SCALAR ? lookup_find(&names, name->text, name->count) : NO_INDEX;
        fine = twin == NO_INDEX || merge(reader, section, &entry, &made->items[twin]);
        *(twin == NO_INDEX ? &own->items[kept++] : &made->items[twin]) = entry;
    }
    own->count = kept;
    lookup_free(&names);
    return fine;
}

static bool expand_robot(Reader *reader, Node *kit) {
    Node fragment;
    if (!robot_read(reader, kit, &fragment)) return false;
    node_remove(kit, "file");
    for (uint32_t i = 0; i < fragment.count; i++) {
        const Key *key = key_find(key_root()->section(), node_key(&fragment, i)->text);
        Node *own = node_find(kit, key_name(key));
        if (key->section && own && own->kind == NODE_LIST &&
            !amend_entries(reader, key->section(), own, node_value(&fragment, i)))
            return false;
    }
    return merge(reader, key_root()->section(), kit, &fragment);
}

// Such a file is left for the builder.
static bool is_of_pieces(const Node *name) {
    return name->kind == NODE_SCALAR && (model_is_path(name->text) || file_has_ending(name->text, ".obj"));
}

static bool expand_kit(Reader *reader, Node *kit, const OpenFile *file) {
    if (!reader_own_items(reader, kit, 0) || !expand_kits(reader, kit, file)) return false;
    const Node *name = node_find(kit, "file");
    if (!name || is_of_pieces(name)) return true;
    if (name->kind == NODE_SCALAR && robot_is_path(name->text)) return expand_robot(reader, kit);
    OpenFile inner = {0};
    Node fragment = {0};
    if (!open_file(reader, name, file, &inner) || !read_file(reader, name, &inner, &fragment) ||
        !include_all(reader, &fragment, &inner) || !expand_kits(reader, &fragment, &inner))
        return false;
    const Node *version = node_find(&fragment, "version");
    if (version && version->kind == NODE_SCALAR && strcmp(version->text, "1") == 0)
        node_remove(&fragment, "version");
    node_remove(kit, "file");
    return merge(reader, key_root()->section(), kit, &fragment);
}

// Replaces each kit's `file` by what the file holds. The holder's items must be its own.
static bool expand_kits(Reader *reader, Node *holder, const OpenFile *file) {
    Node *kits = node_find(holder, "kits");
    if (!kits || kits->kind != NODE_LIST) return true;
    if (!reader_own_items(reader, kits, 0)) return false;
    for (uint32_t i = 0; i < kits->count; i++)
        if (kits->items[i].kind == NODE_MAPPING && !expand_kit(reader, &kits->items[i], file)) return false;
    return true;
}

bool compose_scenario(Reader *reader, const char *path, Bytes *bytes, ScenarioOptions options, Node *root) {
    Library library = {.reader = reader};
    OpenFile file = {.library = &library, .identity = identity_of(reader, path)};
    bool whole = parse_file(reader, path, bytes, root) &&
                 override_apply(reader, root, options, OVERRIDE_INCLUDE) && include_all(reader, root, &file) &&
                 override_apply(reader, root, options, OVERRIDE_KIT_FILE) && expand_kits(reader, root, &file) &&
                 override_apply(reader, root, options, OVERRIDE_VALUE);
    ARRAY_FREE(library.files);
    lookup_free(&library.by_path);
    lookup_free(&library.parsed_identities);
    return whole;
}
