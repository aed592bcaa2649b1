// The form of the tables in keys/, where each key of the format is defined once.
//
// A section is a list of rows KEY(SHAPE, member, "help", attributes...). SPEC makes a struct of the list, and
// in key.c a table too. The tables drive checking, binding, printing and the JSON Schema.
#pragma once

#include "formats/scenario/limits.h"
#include "formats/scenario/node.h"
#include "sim/scene.h"

typedef enum KeyElement {
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_COUNT,
    ELEMENT_SEED,
    ELEMENT_BOOL,
    ELEMENT_CHOICE, // bound as its place among the choices
    ELEMENT_COLOR,
    ELEMENT_TEXT,
    ELEMENT_NAME, // of the entry itself
    ELEMENT_FILE,
    ELEMENT_SECTION,
} KeyElement;

typedef enum KeyForm {
    FORM_ONE,
    FORM_TUPLE, // of `length` elements
    FORM_LIST,  // one scalar stands for a list of one
    FORM_ROWS,  // lists of `length` elements, or of any one length if that is 0; bound as one flat list
    FORM_MAP,   // names, each with one element; bound as a list of the elements
} KeyForm;

// Keys of one group exclude each other. If they are `required`, one of them is.
typedef enum KeyGroup { GROUP_NONE, GROUP_KIND, GROUP_TURN, GROUP_TIME, GROUP_INERTIA, GROUP_COUNT } KeyGroup;

// What a joint's coordinate does, as bits.
enum { MOTION_SLIDES = 1, MOTION_TURNS = 2 };

typedef struct Section Section;

typedef struct Key {
    const char *member, *help;
    const char *spelling; // where it is not the member's name, which C reserves
    KeyElement element;
    KeyForm form;
    uint32_t length, offset;
    const Section *(*section)(void);
    const char *choices;   // parted by spaces
    const char *fallback;  // the default as YAML; none where leaving the key out has a meaning of its own
    const char *with_z_up; // the default in a scenario with Z up, if that is another
    const char *implied;   // a tuple without a default, where leaving it out is the same as giving this
    const char *unit;      // NULL for a pure number
    const char *turning;   // the unit on an axis that turns; `unit` is then that on one that slides
    uint32_t motion;       // of the axes in its section, where that never varies
    float constant;        // a default that sim defines
    double low, high;      // of each number
    const char *needs;     // a key that must stand beside it
    const char *shorthand; // the key of the section that a bare value stands for
    KeyGroup group;
    // One section may serve several uses, each a bit: `variant` names the use, and `only` those with the key.
    uint32_t variant, only;
    bool required;
    bool widens;  // one number stands for a whole tuple; one row for rows; one entry for entries
    bool nonzero; // a tuple that has a direction
    // For a section that is on by default: `off` stands for a mapping in which this key is 0.
    const char *off_zeroes;
    bool may_be_off;  // `none`, `off` or `false` stands for leaving it out
    bool amends;      // what its section leaves out stays as it was
    bool gives_names; // other entries may depend on it for a name
} Key;

struct Section {
    const char *name;
    const Key *keys;
    uint32_t count, size;
};

static inline const char *key_name(const Key *key) { return key->spelling ? key->spelling : key->member; }
static inline bool key_serves(const Key *key, uint32_t variant) { return !key->only || (key->only & variant); }
static inline bool key_is_number(const Key *key) { return key->element <= ELEMENT_COUNT; }

// NULL when the section has no such key in any variant.
const Key *key_find(const Section *section, const char *name);
// The key that stands for a whole file.
const Key *key_root(void);

typedef struct KeyText {
    char text[32];
} KeyText;

// The default as YAML, or NULL. It may be kept in `room`.
const char *key_default(const Key *key, KeyText *room);
// The same, as it is in a scenario whose tree has that root.
const char *key_default_in(const Key *key, const Node *root, KeyText *room);
// Whether the value stands for leaving the key out.
bool key_is_off(const Key *key, const Node *value);
// False past the last choice.
bool key_choice(const Key *key, uint32_t index, KeyText *word);
// Reads a scalar of an element that is bound as a whole number: a count, seed, truth, choice or colour.
bool key_read_whole(const Key *key, const char *text, uint64_t *value);

typedef struct FloatPair {
    float first, second;
} FloatPair;
typedef struct Interval {
    double low, high;
} Interval;
typedef struct CountPair {
    uint32_t x, y;
} CountPair;
typedef struct CountTriple {
    uint32_t x, y, z;
} CountTriple;

#define LIST_OF(Type)                                                                                          \
    struct {                                                                                                   \
        Type *items;                                                                                           \
        uint32_t count;                                                                                        \
    }
typedef LIST_OF(void) AnyList;
typedef LIST_OF(float) FloatList;
typedef LIST_OF(uint32_t) CountList;
typedef LIST_OF(char *) TextList;

// Each shape has the type of its member, and its part of the table's row.
// clang-format off
#define TYPE_FLOAT             float
#define ROW_FLOAT              .element = ELEMENT_FLOAT
#define TYPE_DOUBLE            double
#define ROW_DOUBLE             .element = ELEMENT_DOUBLE
#define TYPE_COUNT             uint32_t
#define ROW_COUNT              .element = ELEMENT_COUNT
#define TYPE_SEED              uint64_t
#define ROW_SEED               .element = ELEMENT_SEED
#define TYPE_BOOL              bool
#define ROW_BOOL               .element = ELEMENT_BOOL
#define TYPE_CHOICE(words)     uint32_t
#define ROW_CHOICE(words)      .element = ELEMENT_CHOICE, .choices = words
#define TYPE_COLOR             uint32_t
#define ROW_COLOR              .element = ELEMENT_COLOR
#define TYPE_TEXT              char *
#define ROW_TEXT               .element = ELEMENT_TEXT
#define TYPE_NAME              char *
#define ROW_NAME               .element = ELEMENT_NAME, .gives_names = true
#define TYPE_PATH              char *
#define ROW_PATH               .element = ELEMENT_FILE
#define TYPE_PAIR              FloatPair
#define ROW_PAIR               .element = ELEMENT_FLOAT, .form = FORM_TUPLE, .length = 2
#define TYPE_INTERVAL          Interval
#define ROW_INTERVAL           .element = ELEMENT_DOUBLE, .form = FORM_TUPLE, .length = 2
#define TYPE_VECTOR            Vec3
#define ROW_VECTOR             .element = ELEMENT_FLOAT, .form = FORM_TUPLE, .length = 3
#define TYPE_FAR_VECTOR        DVec3
#define ROW_FAR_VECTOR         .element = ELEMENT_DOUBLE, .form = FORM_TUPLE, .length = 3
#define TYPE_DIRECTION         Vec3
#define ROW_DIRECTION          ROW_VECTOR, ANY, .nonzero = true
#define TYPE_QUATERNION        Quat
#define ROW_QUATERNION         .element = ELEMENT_FLOAT, .form = FORM_TUPLE, .length = 4, ANY, .nonzero = true
#define TYPE_COUNT_PAIR        CountPair
#define ROW_COUNT_PAIR         .element = ELEMENT_COUNT, .form = FORM_TUPLE, .length = 2
#define TYPE_COUNT_TRIPLE      CountTriple
#define ROW_COUNT_TRIPLE       .element = ELEMENT_COUNT, .form = FORM_TUPLE, .length = 3
#define TYPE_COUNTS            CountList
#define ROW_COUNTS             .element = ELEMENT_COUNT, .form = FORM_LIST
#define TYPE_CHOICES(words)    CountList
#define ROW_CHOICES(words)     ROW_CHOICE(words), .form = FORM_LIST
#define TYPE_TEXTS             TextList
#define ROW_TEXTS              .element = ELEMENT_TEXT, .form = FORM_LIST
#define TYPE_TEXT_PAIR         TextList
#define ROW_TEXT_PAIR          ROW_TEXTS, .length = 2
#define TYPE_PATHS             TextList
#define ROW_PATHS              .element = ELEMENT_FILE, .form = FORM_LIST
#define TYPE_FLOAT_ROWS(width) FloatList
#define ROW_FLOAT_ROWS(width)  .element = ELEMENT_FLOAT, .form = FORM_ROWS, .length = width
#define TYPE_COUNT_ROWS(width) CountList
#define ROW_COUNT_ROWS(width)  .element = ELEMENT_COUNT, .form = FORM_ROWS, .length = width
#define TYPE_FLOAT_MAP         FloatList
#define ROW_FLOAT_MAP          .element = ELEMENT_FLOAT, .form = FORM_MAP
#define TYPE_PATH_MAP          TextList
#define ROW_PATH_MAP           .element = ELEMENT_FILE, .form = FORM_MAP
#define TYPE_SECTION(Name)     struct Name *
#define ROW_SECTION(Name)      .element = ELEMENT_SECTION, .section = section_of_##Name
#define TYPE_SECTIONS(Name)    LIST_OF(struct Name)
#define ROW_SECTIONS(Name)     ROW_SECTION(Name), .form = FORM_LIST

// Ranges leave room for products of several values in a float.
#define RANGE(from, to) .low = (from), .high = (to)
#define ANY             RANGE(-1e9, 1e9)
#define NEARBY          RANGE(-1e6, 1e6)
#define NOT_NEGATIVE    RANGE(0, 1e6)
#define POSITIVE        RANGE(1e-6, 1e6)
#define SHARE           RANGE(0, 1)
#define LOAD            RANGE(-1e15, 1e15)
#define STRENGTH        RANGE(0, 1e15)
#define FORCE_CAP       RANGE(0, 3e38)
#define SECONDS         RANGE(0, 1e9)
#define DEFAULT(yaml)   .fallback = yaml
#define WITH_Z_UP(yaml) .with_z_up = yaml
#define AT_ZERO         DEFAULT("[0, 0, 0]")
#define OFF             DEFAULT("false")
#define REQUIRED        .required = true
#define OPTIONAL        .required = false
#define ELSE_ZERO       .implied = "[0, 0, 0]"
#define UNIT(text)      .unit = text
#define SLIDES          .motion = MOTION_SLIDES
#define TURNS           .motion = MOTION_TURNS
#define AXIS_UNITS(sliding, when_turning) .unit = sliding, .turning = when_turning
#define ONE_KIND        .group = GROUP_KIND, REQUIRED
// clang-format on

#define KEY_MEMBER(shape, name, ...) TYPE_##shape name;
#define KEY_ROW(shape, name, text, ...)                                                                        \
    {.member = #name, .help = text, .offset = offsetof(Spec, name), ROW_##shape, __VA_ARGS__},

// `node` is the mapping that the struct was bound from; NULL if all of it is defaults.
#define SPEC_STRUCT(Name, KEYS)                                                                                \
    const Section *section_of_##Name(void);                                                                    \
    typedef struct Name {                                                                                      \
        const Node *node;                                                                                      \
        KEYS(KEY_MEMBER)                                                                                       \
    } Name

#ifdef KEY_DEFINE_TABLES
#define SPEC(Name, title, KEYS)                                                                                \
    SPEC_STRUCT(Name, KEYS);                                                                                   \
    const Section *section_of_##Name(void) {                                                                   \
        typedef Name Spec;                                                                                     \
        static const Key keys[] = {KEYS(KEY_ROW)};                                                             \
        static const Section section = {title, keys, COUNT_OF(keys), sizeof(Spec)};                            \
        return &section;                                                                                       \
    }                                                                                                          \
    struct Name
#else
#define SPEC(Name, title, KEYS) SPEC_STRUCT(Name, KEYS)
#endif

// Whether a key was written, and the place to blame for it. The compiler checks that the member exists.
#define GIVEN(spec, member) (sizeof((spec)->member) && node_find((spec)->node, #member))
#define PLACE(spec, member) ((void)sizeof((spec)->member), node_place((spec)->node, #member))
