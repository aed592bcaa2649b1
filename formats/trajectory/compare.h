// Compares two trajectories by their content: exactly, or to a tolerance.
#pragma once

#include "formats/check_rules.h"
#include "formats/measure.h"
#include "formats/trajectory/trajectory.h"

// How far a body or a cloth is from its counterpart at one step.
typedef struct Deviation {
    const char *name; // NULL when there is none
    uint32_t step;
    uint32_t vertex;        // a cloth's furthest; NO_INDEX for a body
    double distance, angle; // metres and radians
} Deviation;

typedef struct CompareOptions {
    // Exact: every step's hash, and whatever both files record. Otherwise poses and hits are held to the
    // tolerances, loads to a share, and triggers and breaks must come at about the same steps.
    bool tolerant;
    double tolerance, angle_tolerance; // metres and radians
    const char *labels[2];             // what the report calls the files ("the golden"); NULL for their paths
    // Unless NULL, it is told of each cloth, and each body that differs, step by step.
    void (*observe)(void *observer, Deviation deviation);
    void *observer;
    double load_tolerance; // a share of the larger load
    CompareScope scope;
    const MeasureResults *measures; // the second file's, with their tolerances; NULL for those that it holds
} CompareOptions;

// Whether the steps' hashes decide, and not the frames.
static inline bool compare_is_by_hash(const CompareOptions *options) {
    return !options->tolerant && !options->scope.ignored_count && !options->scope.only_measures;
}

typedef struct Comparison {
    bool same; // the verdict
    // The files have other bodies, cloths, joints, queries, rates or lengths. What they share is compared all
    // the same.
    bool mismatched;
    uint32_t first_step;     // whose hash or content differs, tolerated or not; NO_INDEX for none
    Deviation first_visible; // beyond the tolerance, or in an exact comparison beyond the files' rounding
    Deviation largest_distance, largest_angle;
    struct {
        uint32_t physics_revision;
        uint64_t input_hash;
        bool watched;
        TrajectorySummary summary;
    } files[2];
    MeasureResults kept_measures; // the first file's, if the options have any
    // All of this in words, as lines that each end in a newline. Empty when there is nothing to remark on.
    const char *report;
    const char *gist; // of a difference: the one of those lines that says most, without its newline
    Arena arena;      // owns the names and the report
} Comparison;

// Reads both files whole. False only when one cannot be read. Call comparison_free whatever it returns.
bool trajectory_compare(const char *first, const char *second, CompareOptions options, Comparison *comparison,
                        Error *error);
void comparison_free(Comparison *comparison);
