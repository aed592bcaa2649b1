#include "formats/asset/xml.h"

#include <expat.h>
#include <string.h>

#include "formats/text.h"

typedef struct XmlReader {
    XML_Parser parser;
    Arena *arena;
    XmlElement *root, *open;
    XmlElement *last, *last_closed;
    Text text; // since the last tag
    bool failed;
} XmlReader;

static void *kept(XmlReader *reader, void *block) {
    if (!block && !reader->failed) XML_StopParser(reader->parser, XML_FALSE);
    reader->failed |= !block;
    return block;
}

static void open_element(void *context, const char *name, const char **attributes) {
    XmlReader *reader = context;
    size_t count = 0;
    while (attributes[count]) count++;
    XmlElement *element =
        reader->last ? kept(reader, arena_allocate(reader->arena, 1, sizeof *element)) : reader->root;
    const char **own = kept(reader, arena_allocate(reader->arena, count + 1, sizeof *own));
    if (!element || !own) return;
    for (size_t i = 0; i < count; i++) own[i] = kept(reader, arena_copy_text(reader->arena, attributes[i]));
    *element = (XmlElement){.name = kept(reader, arena_copy_text(reader->arena, name)),
                            .attributes = own,
                            .text = "",
                            .line = (uint32_t)XML_GetCurrentLineNumber(reader->parser),
                            .column = (uint32_t)XML_GetCurrentColumnNumber(reader->parser) + 1,
                            .parent = reader->open};
    if (reader->open)
        *(reader->open->first_child ? &reader->last_closed->next : &reader->open->first_child) = element;
    if (reader->last) reader->last->following = element;
    reader->open = reader->last = element;
    reader->text.count = 0;
}

static void close_element(void *context, const char *name) {
    (void)name;
    XmlReader *reader = context;
    if (reader->failed) return;
    if (!reader->open->first_child && reader->text.count) {
        const char *text = text_string(&reader->text);
        reader->open->text = kept(reader, reader->text.failed ? NULL : arena_copy_text(reader->arena, text));
    }
    reader->last_closed = reader->open;
    reader->open = reader->open->parent;
}

static void add_text(void *context, const char *text, int length) {
    text_add_bytes(&((XmlReader *)context)->text, text, (size_t)length);
}

// The parser that robots' files are written for takes a declaration anywhere, and any dashes in a comment. So
// both become spaces, which keeps the places.
static void blank_out_remarks(char *text) {
    while ((text = strchr(text, '<'))) {
        const char *closer = strncmp(text, "<!--", 4) == 0    ? "-->"
                             : strncmp(text, "<?xml", 5) == 0 ? "?>"
                                                              : NULL;
        char *end = closer ? strstr(text + 4, closer) : text + 1;
        if (!end) return;
        for (end += closer ? strlen(closer) : 0; text < end; text++)
            if (closer && *text != '\n') *text = ' ';
    }
}

bool xml_read(const char *text, Arena *arena, XmlElement *root, Error *error) {
    XmlReader reader = {.parser = XML_ParserCreate("UTF-8"), .arena = arena, .root = root};
    char *plain = strdup(text);
    *root = (XmlElement){0};
    enum XML_Error result = XML_ERROR_NO_MEMORY;
    if (reader.parser && plain) {
        blank_out_remarks(plain);
        XML_SetUserData(reader.parser, &reader);
        XML_SetElementHandler(reader.parser, open_element, close_element);
        XML_SetCharacterDataHandler(reader.parser, add_text);
        XML_Parse(reader.parser, plain, (int)strlen(plain), XML_TRUE);
        result = reader.failed ? XML_ERROR_NO_MEMORY : XML_GetErrorCode(reader.parser);
    }
    if (result == XML_ERROR_NO_MEMORY) {
        error_no_memory(error);
    } else if (result != XML_ERROR_NONE) {
        if (reader.open && (result == XML_ERROR_TAG_MISMATCH || result == XML_ERROR_NO_ELEMENTS))
            error_set(error, ERROR_INPUT, "this is not well-formed XML: the <%s> of line %u is not closed",
                      reader.open->name, reader.open->line);
        else
            error_set(error, ERROR_INPUT, "this is not well-formed XML: %s", XML_ErrorString(result));
        *root = (XmlElement){.line = (uint32_t)XML_GetCurrentLineNumber(reader.parser),
                             .column = (uint32_t)XML_GetCurrentColumnNumber(reader.parser) + 1};
    }
    XML_ParserFree(reader.parser);
    text_free(&reader.text);
    free(plain);
    return result == XML_ERROR_NONE;
}

const char *xml_attribute(const XmlElement *element, const char *name) {
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2)
        if (strcmp(*pair, name) == 0) return pair[1];
    return NULL;
}

static const XmlElement *first_named(const XmlElement *element, const char *name) {
    while (element && strcmp(element->name, name) != 0) element = element->next;
    return element;
}

const XmlElement *xml_child(const XmlElement *element, const char *name) {
    return element ? first_named(element->first_child, name) : NULL;
}

const XmlElement *xml_next(const XmlElement *element) { return first_named(element->next, element->name); }
