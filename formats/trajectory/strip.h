// A strip: a run of bodies, cloth points or joints that is coded on its own, frame after frame.
//
// Each of its channels (a coordinate, say) is rounded to words. A word's trend is what its change (order 1), or
// the change of its change (order 2), comes to. The trend is predicted as a weighted sum of earlier trends, its
// neighbours' and other channels', and only the residual is stored: its length as a 4-bit class, which is
// deflated, and its lower bits as they are. All of it is arithmetic modulo 2^32, so it is exact everywhere.
#pragma once

#include "formats/trajectory/bits.h"
#include "formats/trajectory/trajectory.h"
#include "formats/trajectory/wire.h"

// A body's channels. Those from the turns on are not stored. The turns are the trend of its orientation that
// its spin implies, and the closure is the trend of w that gives the orientation unit length.
enum {
    CHANNEL_VELOCITY = 0,
    CHANNEL_SPIN = 3,
    CHANNEL_POSITION = 6,
    CHANNEL_ORIENTATION = 9,
    CHANNEL_W = 12,
    CHANNEL_TURN = 15,
    CHANNEL_CLOSURE = 19,
    MOST_CHANNELS = 20,
};

enum {
    AGES = 4,          // of the trends that a term may use; 0 is this frame's
    TERM_REACH = 1024, // in items, either way
    WEIGHT_SHIFT = 12,
    ESCAPE_CLASS = 15, // the whole residual follows, as wide as the channel's widest
    LEVEL_SHIFT = 4,   // a level is a length in sixteenths of a bit
};

// The widths of the fields in a strip's bits.
enum {
    FORM_BITS = 2,
    WIDEST_BITS = 6,
    TERM_COUNT_BITS = 5,
    SOURCE_BITS = 5,
    AGE_BITS = 2,
    OFFSET_BITS = 12,
    WEIGHT_BITS = 16,
    MOST_TERMS = (1 << TERM_COUNT_BITS) - 1,
};

// What a channel's words mean in one frame.
typedef enum Form { FORM_INTEGER, FORM_FLOAT, FORM_LONG_INTEGER, FORM_DOUBLE } Form;

static inline bool form_has_high_words(Form form) { return form >= FORM_LONG_INTEGER; }

typedef enum FieldType { FIELD_DOUBLE, FIELD_FLOAT, FIELD_BOOL } FieldType;
typedef enum Unit { UNIT_LENGTH, UNIT_ORIENTATION, UNIT_SPEED, UNIT_SPIN, UNIT_FLAG, UNIT_EXACT } Unit;

typedef struct ChannelLayout {
    size_t offset; // in an item
    FieldType type;
    Unit unit;
    uint32_t order;
} ChannelLayout;

typedef struct StripLayout {
    uint32_t tag;
    uint32_t items; // the most that the writer puts in a strip
    size_t item_size;
    uint32_t channel_count, source_count; // the sources of terms are the channels, stored or not
    ChannelLayout channels[MOST_CHANNELS];
} StripLayout;

extern const StripLayout STRIP_LAYOUTS[STRIP_KIND_COUNT];

typedef struct Term {
    uint8_t source, age;
    int16_t offset, weight;
} Term;

typedef struct Model {
    uint32_t count;
    Term terms[MOST_TERMS];
} Model;

// Every array is padded with zeros to whole groups of lanes, and the trends by TERM_REACH on both sides too.
typedef struct Channel {
    uint32_t *words, *changes, *levels;
    uint32_t *high_words; // NULL until they are needed
    uint32_t *trends[AGES];
    Model model;
} Channel;

typedef struct Strip {
    StripKind kind;
    uint32_t first, count; // its items, among all of their kind
    uint32_t age;          // the frames of the chunk that it has coded
    double precision;
    Isa isa;
    Channel *channels; // NULL until its first frame
    void *memory;
    Text bits, classes; // of the present slice
    // For writing.
    uint32_t row_length; // from a cloth's point to the one below, or a body to its like in the next kit; or 0
    BitWriter writer;
    // For reading.
    BitReader reader;
    size_t classes_taken;
} Strip;

typedef ARRAY(Strip) StripArray;

// One thread's room for one channel.
typedef struct StripScratch {
    const Channel *coming; // the next to be coded, which writing one fetches into the cache
    _Alignas(MEMORY_ALIGNMENT) double values[MOST_STRIP_ITEMS];
    uint32_t words[MOST_STRIP_ITEMS], high_words[MOST_STRIP_ITEMS], residuals[MOST_STRIP_ITEMS];
    uint32_t shifts[MOST_STRIP_ITEMS], lengths[MOST_STRIP_ITEMS];
    uint32_t surprises[MOST_STRIP_ITEMS]; // by how much each item's earlier channels outgrew their levels
} StripScratch;

// A model's terms that count in this frame, each with its trends moved by its offset.
typedef struct Plan {
    uint32_t count;
    const uint32_t *trends[MOST_TERMS];
    Term terms[MOST_TERMS];
} Plan;

// Sets the header's strip_items so that the strips of a kind are equal, and share out evenly among threads.
void strips_choose_sizes(TrajectoryHeader *header);
// Appends the strips of one kind. False when memory runs out.
bool strips_add(StripArray *strips, StripKind kind, const TrajectoryHeader *header, Isa isa);
void strips_free(StripArray *strips);

// For the encoder and the decoder. The first two return false when memory runs out.
bool strip_begin_frame(Strip *strip, uint32_t age, StripScratch *scratch);
bool strip_need_high_words(const Strip *strip, Channel *channel);
void strip_begin_channel(Strip *strip, uint32_t channel);
double strip_quantum(const Strip *strip, uint32_t channel);
// Whether the channel has too few frames behind it for a trend, so that each item is told by the one before.
bool strip_is_warming_up(const Strip *strip, uint32_t channel);
// Whether its trend is the change of its change.
bool strip_carries_change(const Strip *strip, uint32_t channel);
Plan strip_plan(const Strip *strip, const Model *model);

static inline uint32_t strip_padded_count(const Strip *strip) {
    return (strip->count + LANES - 1) / LANES * LANES;
}
