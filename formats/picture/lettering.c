#include "formats/picture/lettering.h"

#include <stdlib.h>
#include <string.h>
#include <uninorm.h>
#include <unistr.h>

#include "sim/math/functions.h"

enum { UNKNOWN = 127, ARC_PIECES = 20 };
#define LETTER_GAP 2.3F
#define DIGIT_WIDTH 5.0F
#define SPACE_WIDTH 1.7F

// Bars part the strokes. One is a line through points x,y; or after an @ an arc: its centre, its two radii, and
// the degrees at which it starts and ends.
static const char *const GLYPHS[UNKNOWN + 1] = {
    [' '] = "",
    ['!'] = "0.5,10 0.5,3|@0.5,0.3,0.25,0.25,0,360",
    ['"'] = "0,10 0,7|2.2,10 2.2,7",
    ['#'] = "1,0 2.6,10|3.8,0 5.4,10|0,3.2 6,3.2|0.4,6.8 6.4,6.8",
    ['$'] = "@2.6,7,2.3,2,25,270|@2.6,3,2.5,2,90,-160|2.6,10.6 2.6,-0.8",
    ['%'] = "@1.6,7.7,1.6,2.2,0,360|@7,2.3,1.6,2.2,0,360|1.6,0 7,10",
    ['&'] = "@2.8,8.1,1.8,1.9,-50,220|1.4,6.9 7,0|@2.9,2.8,2.9,2.8,120,340|1.45,5.2 4,6.6|5.6,1.8 6.5,4.6",
    ['\''] = "0.3,10 0.3,7",
    ['('] = "@4,4,4,7.6,122,238",
    [')'] = "@-2.1,4,4,7.6,58,-58",
    ['*'] = "2.2,10 2.2,5|0,8.8 4.4,6.2|0,6.2 4.4,8.8",
    ['+'] = "0,4.2 6,4.2|3,1.2 3,7.2",
    [','] = "1,0.6 0.1,-1.8",
    ['-'] = "0,4.2 4,4.2",
    ['.'] = "@0.6,0.3,0.25,0.25,0,360",
    ['/'] = "0,-1 3.6,10",
    ['0'] = "@2.5,5,2.6,5,0,360",
    ['1'] = "3,0 3,10|3,10 0.8,8.2",
    ['2'] = "@2.5,7.5,2.5,2.5,165,-35|4.55,6.07 0,0|0,0 5,0",
    ['3'] = "@2.4,7.7,2.3,2.3,155,-90|@2.4,2.7,2.6,2.7,90,-155",
    ['4'] = "4,0 4,10|4,10 -0.2,3|-0.2,3 5.4,3",
    ['5'] = "4.6,10 0.9,10|0.9,10 0.5,5.5|@2.3,3.1,2.7,3.1,130,-145",
    ['6'] = "@2.5,3,2.5,3,0,360|@4,3.4,4,6.6,88,180",
    ['7'] = "0,10 5,10|5,10 1.6,0",
    ['8'] = "@2.5,7.7,2.2,2.3,0,360|@2.5,2.7,2.6,2.7,0,360",
    ['9'] = "@2.5,7,2.5,3,0,360|@1,6.6,4,6.6,-92,0",
    [':'] = "@0.6,0.3,0.25,0.25,0,360|@0.6,6.2,0.25,0.25,0,360",
    [';'] = "1,0.6 0.1,-1.8|@0.8,6.2,0.25,0.25,0,360",
    ['<'] = "5.6,7.2 0,4.2 5.6,1.2",
    ['='] = "0,5.8 5.6,5.8|0,2.6 5.6,2.6",
    ['>'] = "0,7.2 5.6,4.2 0,1.2",
    ['?'] = "@2.2,7.8,2.2,2.2,160,-60|3.3,5.9 2.2,4.8 2.2,3|@2.2,0.3,0.25,0.25,0,360",
    ['@'] = "@4.4,4,1.8,2.3,0,360|6.2,6.2 6.2,1.8 8.2,2.2|@4.4,4,4.4,5,-22,290",
    ['A'] = "0,0 3.5,10 7,0|1.2,3.2 5.8,3.2",
    ['B'] = "3,10 0,10 0,0 3.2,0|0,5.4 3.2,5.4|@3,7.7,2.4,2.3,90,-90|@3.2,2.7,2.7,2.7,90,-90",
    ['C'] = "@4,5,4,5,45,315",
    ['D'] = "2.4,10 0,10 0,0 2.4,0|@2.4,5,4.2,5,90,-90",
    ['E'] = "5.4,10 0,10 0,0 5.5,0|0,5.3 5,5.3",
    ['F'] = "5.2,10 0,10 0,0|0,5.3 4.6,5.3",
    ['G'] = "@4,5,4,5,45,320|7.1,1.8 7.1,4.8 4.2,4.8",
    ['H'] = "0,0 0,10|6.2,0 6.2,10|0,5.3 6.2,5.3",
    ['I'] = "0.4,0 0.4,10",
    ['J'] = "4,10 4,2.2|@2,2.2,2,2.2,0,-170",
    ['K'] = "0,0 0,10|5.8,10 0,4.2|2,6.1 6.1,0",
    ['L'] = "0,10 0,0 5.2,0",
    ['M'] = "0,0 0,10 4,1.5 8,10 8,0",
    ['N'] = "0,0 0,10 6.2,0 6.2,10",
    ['O'] = "@3.9,5,3.9,5,0,360",
    ['P'] = "0,0 0,10 3,10|0,4.4 3,4.4|@3,7.2,2.7,2.8,90,-90",
    ['Q'] = "@3.9,5,3.9,5,0,360|4.6,2.2 7.4,-1",
    ['R'] = "0,0 0,10 3,10|0,4.8 3,4.8 6,0|@3,7.4,2.6,2.6,90,-90",
    ['S'] = "@3,7.6,2.7,2.4,25,270|@3,2.6,2.9,2.6,90,-160",
    ['T'] = "0,10 6.6,10|3.3,10 3.3,0",
    ['U'] = "0,10 0,3.1|@3.1,3.1,3.1,3.1,180,360|6.2,3.1 6.2,10",
    ['V'] = "0,10 3.4,0 6.8,10",
    ['W'] = "0,10 2.4,0 4.8,9.5 7.2,0 9.6,10",
    ['X'] = "0,0 6.2,10|0,10 6.2,0",
    ['Y'] = "0,10 3.2,4.6 6.4,10|3.2,4.6 3.2,0",
    ['Z'] = "0.2,10 6,10 0,0 6.2,0",
    ['['] = "2.2,10.4 0,10.4 0,-2.2 2.2,-2.2",
    ['\\'] = "0,10 3.6,-1",
    [']'] = "0,10.4 2.2,10.4 2.2,-2.2 0,-2.2",
    ['^'] = "0,6.4 2.3,10 4.6,6.4",
    ['_'] = "-0.4,-2 5,-2",
    ['`'] = "0,10.4 1.6,8.4",
    ['a'] = "@2.5,3.5,2.5,3.5,0,360|5,7 5,0",
    ['b'] = "0,10 0,0|@2.5,3.5,2.5,3.5,0,360",
    ['c'] = "@2.8,3.5,2.8,3.5,50,310",
    ['d'] = "5,10 5,0|@2.5,3.5,2.5,3.5,0,360",
    ['e'] = "@2.5,3.5,2.5,3.5,3,315|0,3.7 5,3.7",
    ['f'] = "1.2,0 1.2,8.4|@2.8,8.4,1.6,1.6,180,70|-0.2,7 3.2,7",
    ['g'] = "@2.5,3.6,2.5,3.4,0,360|5,7 5,-0.8|@2.6,-0.8,2.4,2.2,0,-150",
    ['h'] = "0,10 0,0|@2.3,4.6,2.3,2.4,180,0|4.6,4.6 4.6,0",
    ['i'] = "0.4,7 0.4,0|@0.4,9.6,0.2,0.2,0,360",
    ['j'] = "1.2,7 1.2,-1.6|@-0.1,-1.6,1.3,1.4,0,-100|@1.2,9.6,0.2,0.2,0,360",
    ['k'] = "0.3,0 0.3,10|4.4,7 0.3,2.8|1.7,4.2 4.8,0",
    ['l'] = "0.4,10 0.4,0",
    ['m'] = "0,0 0,7|@2,4.8,2,2.2,180,0|4,4.8 4,0|@6,4.8,2,2.2,180,0|8,4.8 8,0",
    ['n'] = "0,7 0,0|@2.3,4.6,2.3,2.4,180,0|4.6,4.6 4.6,0",
    ['o'] = "@2.6,3.5,2.6,3.5,0,360",
    ['p'] = "0,7 0,-3|@2.5,3.5,2.5,3.5,0,360",
    ['q'] = "5,7 5,-3|@2.5,3.5,2.5,3.5,0,360",
    ['r'] = "0,7 0,0|@2.6,4.4,2.6,2.6,180,75",
    ['s'] = "@2.3,5.3,2,1.7,25,270|@2.3,1.8,2.2,1.8,90,-155",
    ['t'] = "1.3,9.2 1.3,1.6|@2.9,1.6,1.6,1.6,180,290|-0.2,7 3.4,7",
    ['u'] = "0,7 0,2.4|@2.3,2.4,2.3,2.4,180,360|4.6,7 4.6,0",
    ['v'] = "0,7 2.5,0 5,7",
    ['w'] = "0,7 1.9,0 3.8,6.5 5.7,0 7.6,7",
    ['x'] = "0,7 4.8,0|0,0 4.8,7",
    ['y'] = "0,7 2.6,0|5,7 1.7,-2.6 0.4,-3",
    ['z'] = "0.2,7 4.6,7 0,0 4.8,0",
    ['{'] = "3,10.4 1.5,9.6 1.5,5 0,4.1 1.5,3.2 1.5,-1.4 3,-2.2",
    ['|'] = "0.4,10.4 0.4,-2.6",
    ['}'] = "0,10.4 1.5,9.6 1.5,5 3,4.1 1.5,3.2 1.5,-1.4 0,-2.2",
    ['~'] = "@1.5,4,1.5,1,180,0|@4.5,4,1.5,1,180,360",
    [UNKNOWN] = "0,0 0,9 5,9 5,0 0,0",
};

// Also passes the character that follows it.
static float take_number(const char **next) {
    char *end;
    float number = strtof(*next, &end);
    *next = end + (*end == ',' || *end == ' ');
    return number;
}

static Vec3 take_point(const char **next) {
    float x = take_number(next);
    return (Vec3){x, take_number(next), 0};
}

static void trace_arc(const char **next, Vec3 origin, LetteringPen *pen, void *context) {
    Vec3 center = vec3_add(origin, take_point(next)), radii = take_point(next), ends = take_point(next),
         last = center;
    for (int i = 0; i <= ARC_PIECES; i++) {
        SineCosine turn =
            math_sine_cosine_degrees((double)(ends.x + (ends.y - ends.x) * (float)i / ARC_PIECES));
        Vec3 point = vec3_add(center, (Vec3){radii.x * (float)turn.cosine, radii.y * (float)turn.sine, 0});
        if (i) pen(context, last, point);
        last = point;
    }
}

static void trace_glyph(const char *next, Vec3 origin, LetteringPen *pen, void *context) {
    for (; *next; next += *next == '|') {
        if (*next == '@') {
            next++;
            trace_arc(&next, origin, pen, context);
            continue;
        }
        for (Vec3 last = vec3_add(origin, take_point(&next)); *next && *next != '|';) {
            Vec3 point = vec3_add(origin, take_point(&next));
            pen(context, last, point);
            last = point;
        }
    }
}

static size_t take_letter(const char **text) {
    ucs4_t character, parts[UC_DECOMPOSITION_MAX_LENGTH];
    *text += u8_mbtouc(&character, (const uint8_t *)*text, strnlen(*text, 4));
    while (character > UNKNOWN && uc_canonical_decomposition(character, parts) > 0) character = parts[0];
    return character < UNKNOWN && GLYPHS[character] ? character : UNKNOWN;
}

static void note_right(void *context, Vec3 from, Vec3 to) {
    float *right = context;
    *right = float_max(*right, float_max(from.x, to.x));
}

// Digits are all as wide, so that numbers line up.
static float advance_of(size_t letter) {
    float right = letter == ' ' ? SPACE_WIDTH : 0;
    trace_glyph(GLYPHS[letter], (Vec3){0}, note_right, &right);
    return (letter >= '0' && letter <= '9' ? DIGIT_WIDTH : right) + LETTER_GAP;
}

float lettering_width(const char *text) {
    float width = 0;
    while (*text) width += advance_of(take_letter(&text));
    return width;
}

void lettering_trace(const char *text, LetteringPen *pen, void *context) {
    for (Vec3 origin = {0}; *text;) {
        size_t letter = take_letter(&text);
        trace_glyph(GLYPHS[letter], origin, pen, context);
        origin.x += advance_of(letter);
    }
}
