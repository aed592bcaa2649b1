// Fabric follows the rigid bodies span by span. A span is an interval (see clock.h), halved some number of
// times: its cuts. Each bool is false when memory runs out, unless it answers a question.
#pragma once

#include "sim/rigid/view.h"

enum { SPAN_MOST_CUTS = 12 };

typedef struct Span {
    double rate;    // 1 over its seconds
    float from, to; // as shares of the world's step
    uint32_t cuts;
} Span;

typedef struct PartWay {
    Bounds box;
    uint32_t part;
} PartWay;

typedef struct BodyStart {
    WorldPose pose;
    float energy; // kinetic
} BodyStart;

// The ways of the bodies that move in one span. Starts zeroed.
typedef struct BodyWays {
    IndexArray marked; // those that moved as it began
    uint32_t *places;  // for each body: among those, if it is there
    ARRAY(BodyStart) starts;
    ARRAY(PartWay) parts; // once it has ended
} BodyWays;

// Has the rounds stop at the end of each span of that many cuts.
void spans_stop_at(Rigid *rigid, uint32_t cuts);
// Whether the bodies that are furthest behind are between two such spans.
bool spans_are_between(const Rigid *rigid, uint32_t cuts);
// The one that has just ended. For any other, its rate holds.
Span spans_last(const Rigid *rigid, uint32_t cuts);

bool spans_begin(const Rigid *rigid, BodyWays *ways);
// Has the dynamic bodies that may come into a box end their strides with the span that is beginning.
void spans_limit_strides(Rigid *rigid, Bounds box, uint32_t cuts);
bool spans_end(Rigid *rigid, BodyWays *ways, uint32_t cuts);
// Lists the parts that may have been in a box during the span, in no order.
bool spans_find_parts(const Rigid *rigid, const BodyWays *ways, Bounds box, IndexArray *parts);
// Takes a body that has gone past the span's end back to it, with its island.
void spans_recall(Rigid *rigid, uint32_t body);
// Of a body that has not gone past it, with the span's start for the step's.
BodyView spans_view(const Rigid *rigid, const BodyWays *ways, uint32_t body);
float spans_start_energy(const BodyWays *ways, uint32_t body);
void spans_free(BodyWays *ways);
