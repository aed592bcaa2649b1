#include "formats/asset/titles.h"

#include <ctype.h>
#include <string.h>

// Units that are told from other words, only to be refused. A nm is also a nautical mile.
static const char *const UNTAKEN[] = {
    [QUANTITY_TIME] = "ps frames ticks steps samples days",
    [QUANTITY_LENGTH] =
        "nm nanometres nanometers angstroms mi miles mil mils thou fathoms furlongs px pixels voxels",
    [QUANTITY_ANGLE] = "mrad grad gon gradians turns rev revolutions arcmin arcsec",
    [QUANTITY_SHARE] = ""};

static const char *const SUBJECTS[] = {
    [QUANTITY_TIME] = "t time times timestamp timestamps",
    [QUANTITY_LENGTH] =
        ("height heights elevation elevations altitude altitudes pos position positions coordinate "
         "coordinates coords length lengths distances dimensions translation translations vertical"),
    [QUANTITY_ANGLE] = "angle angles rotation rotations",
    [QUANTITY_SHARE] = ""};

#define WHOLE_TABLE "unit units all everything values numbers data measurements terrain path table"
#define NOT_IN_TABLE                                                                                           \
    "spacing size cellsize resolution extent width radius horizontal speed velocity accuracy error tolerance " \
    "duration interval step"

typedef enum Subject { SUBJECT_NONE, SUBJECT_OURS, SUBJECT_OTHER, SUBJECT_UNKNOWN } Subject;

// What the words so far say of a unit that comes next.
typedef struct Phrase {
    Subject subject;
    unsigned axes;  // that it names
    bool after_in;  // just after "in"
    bool wordy;     // "heights in", and then other words
    bool of_units;  // its subject is "units"
    bool needs_one; // as after "units:"
    bool has_unit;
    bool after_colon; // or a comma, an equals sign or a bracket
} Phrase;

typedef struct UnitSearch {
    Quantity quantity;
    TitleAxis axis;
    UnitSize size;
    uint32_t line; // where it was found, or 0
} UnitSearch;

static bool parts_words(char c) { return strchr("#\"()[]{}:;=,| \t\r", c) != NULL; }

bool titles_word(Span *rest, Span *word) {
    const char *next = rest->text, *end = next + rest->length;
    while (next < end && (parts_words(*next) || *next == '.')) next++;
    word->text = next;
    while (next < end && !parts_words(*next)) next++;
    while (next > word->text && next[-1] == '.') next--;
    word->length = (size_t)(next - word->text);
    *rest = (Span){next, (size_t)(end - next)};
    return word->length > 0;
}

// The next character that is no space, or 0.
static char first_of(Span rest) {
    rest = scan_trim(rest);
    return *(rest.length ? rest.text : "");
}

static bool is_number(Span word) {
    double value;
    return word.length && scan_is_number(word, &value);
}

static bool is_among(Span word, const char *const lists[]) {
    for (Quantity quantity = 0; quantity < QUANTITY_SHARE; quantity++)
        if (scan_is_listed(word, lists[quantity])) return true;
    return false;
}

static bool is_any_unit(Span word) {
    return !is_number(word) && (columns_is_unit(word) || is_among(word, UNTAKEN));
}

static unsigned axes_named(Span word) {
    if (scan_is_listed(word, "xyz x/y/z")) return TITLE_X | TITLE_Y | TITLE_Z;
    return scan_is_listed(word, "x rx")   ? TITLE_X
           : scan_is_listed(word, "y ry") ? TITLE_Y
           : scan_is_listed(word, "z rz") ? TITLE_Z
                                          : 0;
}

// Some units are also plain words, as in "min 0, max 5".
static bool stands_as_unit(const Phrase *phrase, Span word, Span rest) {
    char mark = first_of(rest);
    Span next;
    bool more = titles_word(&rest, &next);
    bool awaited = phrase->after_in || phrase->of_units;
    bool in_sentence =
        more && mark == *next.text && !is_any_unit(next) && !is_among(next, SUBJECTS) && !axes_named(next);
    // As in "foot path" and "MS Excel".
    bool plain = scan_is_listed(word, "in foot second minute hour min h us days miles rev turns");
    if (in_sentence && ((plain && !awaited) || (word.length <= 2 && isupper((unsigned char)*word.text))))
        return false;
    if (scan_equals(word, "in") && !more && !awaited && !phrase->after_colon) return false;
    if (scan_equals(word, "in"))
        return !more || strchr(",;)]|", mark) || (phrase->of_units && phrase->has_unit && is_any_unit(next));
    if (scan_is_listed(word, "min frames steps samples") && more &&
        (is_number(next) || scan_equals(next, "max")))
        return false;
    return is_any_unit(word);
}

// Either of y and z may be up, but two axes span the ground.
static bool covers(unsigned axes, const UnitSearch *search) {
    if (!axes || search->quantity == QUANTITY_TIME) return true;
    return search->axis ? axes & search->axis
                        : axes == TITLE_Y || axes == TITLE_Z || axes == (TITLE_X | TITLE_Y | TITLE_Z);
}

static bool refuse_unknown(Span word, uint32_t line, Error *error) {
    return error_set(error, ERROR_INPUT,
                     "line %u: the unit '%.*s' is not understood; convert the numbers, or write one as in "
                     "'units: ms, mm, rad'",
                     line, scan_shown(word), word.text);
}

static bool take_unit(UnitSearch *search, Span word, bool sure, uint32_t line, Error *error) {
    UnitSize size;
    if (!columns_read_unit(word, search->quantity, &size))
        return !sure || !scan_is_listed(word, UNTAKEN[search->quantity]) || refuse_unknown(word, line, error);
    if (!sure)
        return size.times == size.over || (word.length <= 2 && isupper((unsigned char)*word.text)) ||
               error_set(error, ERROR_INPUT,
                         "line %u: '%.*s' may be the unit of the numbers; write 'units: %.*s' if it is, or "
                         "else leave it out",
                         line, scan_shown(word), word.text, scan_shown(word), word.text);
    if (search->line && (size.times != search->size.times || size.over != search->size.over))
        return error_set(error, ERROR_INPUT,
                         "line %u: '%.*s' is not the unit given before it, on line %u; put each column's unit "
                         "in the header, as in 'x (mm)'",
                         line, scan_shown(word), word.text, search->line);
    search->size = size;
    search->line = line;
    return true;
}

// For a word that is no unit. False if it stands where only a unit can.
static bool follow(Phrase *phrase, Span word, Span rest) {
    bool ours = phrase->subject == SUBJECT_OURS, goes_on = ours && !phrase->has_unit;
    unsigned axes = axes_named(word);
    char mark = first_of(rest);
    Span next;
    titles_word(&rest, &next);
    if (scan_is_listed(word, "in are is and given measured expressed") ||
        (phrase->of_units && scan_equals(word, "of"))) {
        phrase->after_in = scan_equals(word, "in");
    } else if (scan_is_listed(word, NOT_IN_TABLE)) {
        *phrase = (Phrase){.subject = SUBJECT_OTHER};
    } else if (axes || is_among(word, SUBJECTS) || scan_is_listed(word, WHOLE_TABLE)) {
        bool units = scan_is_listed(word, "unit units");
        if (phrase->subject == SUBJECT_OTHER && !phrase->has_unit && (units || !axes)) return true;
        // A lone "Unit: 7" may be a vehicle's.
        bool plain = units && (goes_on || scan_equals(word, "units") ||
                               (next.length && islower((unsigned char)*next.text)));
        *phrase = (Phrase){SUBJECT_OURS, axes | (goes_on ? phrase->axes : 0), .of_units = units,
                           .needs_one = plain && (mark == ':' || mark == '=')};
    } else {
        bool linked = ours && !phrase->has_unit && (phrase->after_in || phrase->of_units);
        if (linked && is_number(word) && is_any_unit(next) && !scan_equals(next, "in")) return false;
        if (phrase->needs_one && !scan_is_listed(word, "si s.i metric mks cgs imperial none - see"))
            return false;
        *phrase = (Phrase){.subject = SUBJECT_UNKNOWN, .wordy = !is_number(word) && (linked || phrase->wordy)};
    }
    return true;
}

// Parts "length_unit" and "units_mm" too.
static bool next_piece(Span *rest, Span *word) {
    if (!titles_word(rest, word)) return false;
    const char *bar = memchr(word->text, '_', word->length);
    if (!bar || !memmem(word->text, word->length, "nit", strlen("nit"))) return true;
    *rest = (Span){bar + 1, (size_t)(rest->text + rest->length - bar - 1)};
    word->length = (size_t)(bar - word->text);
    return true;
}

static bool has_only_units(Span rest) {
    for (Span word; titles_word(&rest, &word);)
        if (!is_any_unit(word)) return false;
    return true;
}

// In a header, only "x, y, z in mm" speaks for more than one column.
static bool search_line(UnitSearch *search, const TableRow *row, bool is_header, bool may_be_header,
                        Error *error) {
    Phrase phrase = {.subject = has_only_units(row->text) ? SUBJECT_OURS : SUBJECT_NONE};
    for (Span rest = row->text, word; next_piece(&rest, &word);) {
        Span before = scan_trim((Span){row->text.text, (size_t)(word.text - row->text.text)});
        char opener = *(before.length ? before.text + before.length - 1 : "#");
        phrase.after_colon = strchr(":=,([", opener) != NULL;
        if (phrase.subject == SUBJECT_OTHER && (strchr(",;", opener) || scan_equals(word, "and")))
            phrase = (Phrase){.subject = SUBJECT_UNKNOWN};
        // A lone word in a list of units.
        phrase.needs_one |= phrase.of_units && opener == ',' && strchr(",", first_of(rest));
        if (!stands_as_unit(&phrase, word, rest)) {
            if (!follow(&phrase, word, rest) && !is_header) return refuse_unknown(word, row->line, error);
            continue;
        }
        bool bracketed =
            word.text > row->text.text && strchr("([", word.text[-1]) && strchr(")],", first_of(rest));
        bool linked = phrase.after_in || phrase.wordy || (bracketed && !may_be_header) ||
                      (strchr(":=", opener) && !first_of(rest));
        bool sure = phrase.subject == SUBJECT_OURS || (phrase.subject == SUBJECT_NONE && linked);
        // "heights in m, 100 samples" and "time steps" name no unit.
        bool counts = scan_is_listed(word, "frames steps samples turns") && !phrase.after_in &&
                      !phrase.of_units && !bracketed;
        bool speaks = is_header ? sure && phrase.after_in && phrase.axes && search->axis
                                : sure || (linked && phrase.subject == SUBJECT_UNKNOWN);
        if (speaks && !counts && covers(phrase.axes, search) &&
            !take_unit(search, word, sure, row->line, error))
            return false;
        phrase.subject = sure                             ? SUBJECT_OURS
                         : phrase.subject == SUBJECT_NONE ? SUBJECT_UNKNOWN
                                                          : phrase.subject;
        phrase.has_unit = true;
        phrase.after_in = phrase.needs_one = false;
    }
    return true;
}

// A system of units leaves open whether angles are in its radians or in degrees, and which length is meant if
// not the metre. So the unit itself must be given too.
static bool check_system(const TableRow *row, Quantity quantity, Error *error) {
    Span system = {0};
    bool of_units = false;
    for (Span rest = row->text, word; next_piece(&rest, &word);) {
        of_units |= scan_is_listed(word, "unit units system in");
        if (scan_is_listed(word,
                           quantity == QUANTITY_ANGLE ? "si s.i si-units mks cgs" : "cgs imperial customary"))
            system = word;
    }
    if (!system.length || quantity == QUANTITY_TIME || !(of_units || isupper((unsigned char)system.text[1])))
        return true;
    return error_set(
        error, ERROR_INPUT, "line %u: '%.*s' leaves the unit of the %s open; add a line such as %s", row->line,
        scan_shown(system), system.text, quantity == QUANTITY_ANGLE ? "angles" : "lengths",
        quantity == QUANTITY_ANGLE ? "'# angles in rad' or '# angles in deg'" : "'# lengths in ft'");
}

bool titles_unit(const Table *table, const TableHeader *header, Quantity quantity, TitleAxis axis,
                 UnitSize *size, Error *error) {
    UnitSearch search = {quantity, axis, UNIT_ONE, 0};
    for (size_t i = 0; quantity != QUANTITY_SHARE && i < table->headings.count; i++) {
        const TableRow *row = &table->headings.items[i].row;
        bool may_be_header = row->line == header->line && header->count > 1;
        // Between spaces, what passes for a header may as well be a title.
        bool is_header = may_be_header && (table->separator != ' ' || header->known > 1);
        bool under_header = header->count > 1 && row->line > header->line && row->length + 1 >= header->count &&
                            row->cells.count > 1 && columns_holds_units(row) &&
                            !memchr(row->text.text, ':', row->text.length);
        if (!under_header && !search_line(&search, row, is_header, may_be_header, error)) return false;
    }
    for (size_t i = 0; quantity != QUANTITY_SHARE && !search.line && i < table->headings.count; i++)
        if (!check_system(&table->headings.items[i].row, quantity, error)) return false;
    *size = search.size;
    return true;
}
