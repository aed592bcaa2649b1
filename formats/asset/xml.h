// XML as a tree of elements that remember their places, read with expat.
#pragma once

#include "formats/asset/scan.h"

typedef struct XmlElement {
    const char *name;
    const char **attributes; // name, value, name, value... and NULL
    const char *text;        // of an element that has no children; else ""
    uint32_t line, column;
    struct XmlElement *parent, *first_child, *next; // the next child of its parent
    struct XmlElement *following;                   // the next of all, as they are written
} XmlElement;

// The text must be decoded, and the tree lies in the arena. After a failure the error has the cause alone, and
// `root` only its place.
bool xml_read(const char *text, Arena *arena, XmlElement *root, Error *error);

// Each gives NULL for what is not there, and takes NULL for an element that is not.
const char *xml_attribute(const XmlElement *element, const char *name);
const XmlElement *xml_child(const XmlElement *element, const char *name);
// The next child of its parent that has its name.
const XmlElement *xml_next(const XmlElement *element);

#define XML_EACH(child, element, name)                                                                         \
    for (const XmlElement *child = xml_child(element, name); child; child = xml_next(child))
