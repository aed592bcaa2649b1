// Compares what positions do not show: triggers, breaks, the answers to queries, the loads on joints, and the
// motion between two frames.
#pragma once

#include "formats/trajectory/compare.h"
#include "formats/trajectory/pairing.h"
#include "formats/trajectory/reader.h"
#include "formats/trajectory/watch.h"

typedef enum FindingKind {
    FINDING_EVENT,
    FINDING_SWITCH,
    FINDING_HIT,
    FINDING_LOAD,
    FINDING_EXCURSION,
    FINDING_KIND_COUNT
} FindingKind;

// How far a body or a cloth is from its counterpart at the latest frame, and at the one before.
typedef struct FrameGap {
    double distances[2], angles[2];
} FrameGap;

// Starts zeroed but for the first three members, which outlive it.
typedef struct Findings {
    const CompareOptions *options;
    const TrajectoryHeader *const *headers;
    const Pairing *pairing;

    Text lines[FINDING_KIND_COUNT]; // the first difference of each kind
    uint32_t first_step;            // of any of them, if there is one
    FrameGap *gaps;                 // for each body of the first file, and then for each cloth
    uint32_t *first_patches;        // for each cloth of the second file
    ARRAY(struct Occurrence) occurrences[2];
    size_t timed; // the occurrences of the first file that have been given their speed
    LoadMeter meters[2];
    uint32_t frame_step; // of the latest frame in both
    uint32_t lone_step;  // of the latest frame that only one has, or 0
    bool failed;         // memory ran out
} Findings;

bool findings_start(Findings *findings);
// Call these for each step that both files have: the first for each body or cloth of a frame, even with no gap.
void findings_note_gap(Findings *findings, size_t index, double distance, double angle);
void findings_compare_steps(Findings *findings, const TrajectoryStep *first, const TrajectoryStep *second);
// Adds a line for each kind of difference, and says whether there is any.
bool findings_report(Findings *findings, Text *report);
void findings_free(Findings *findings);
