// The contacts of two bodies with many parts. The pairs of parts that are tested in one round are a bundle:
// their manifolds are held until all are known, and those that lie in one plane are then merged. One pair keeps
// the patches for all, and all go stale together. Each bool is false when memory runs out.
#pragma once

#include "sim/rigid/pairs.h"
#include "sim/tasks/radix_sort.h"

struct ContactScratch;

// What would have become a patch.
typedef struct HeldContact {
    PatchSite site;
    PatchGrip grip;
    Manifold manifold;
} HeldContact;

typedef struct BundledPair {
    LivePair *live;
    uint32_t worker, first, count; // of its held contacts
    uint32_t old_count;            // of its patches
} BundledPair;

// A point of a contact, along two tangents.
typedef struct FlatPoint {
    float x, y;
    ManifoldPoint point;
} FlatPoint;

// Working memory for one thread.
typedef struct BundleScratch {
    ARRAY(HeldContact) held;
    ARRAY(BundledPair) pairs; // that it has tested
    RadixSorter sorter;
    KeyArray bodies;   // the first thread's: each of all threads' pairs, under its first body
    IndexArray starts; // of each body's in that
    ARRAY(BundledPair) members;
    ARRAY(const HeldContact *) contacts;
    KeyArray kinds; // of those
    ARRAY(FlatPoint) points;
    ARRAY(Patch) old; // the bundle's that bore a force
} BundleScratch;

void bundles_free(BundleScratch *scratch);
// Takes a tested pair's orders, in place of its patches.
bool bundles_hold(BundleScratch *scratch, LivePair *live, const PatchOrder *orders, size_t count,
                  const Manifold *manifolds);

typedef bool BundleVisitor(const Rigid *rigid, struct ContactScratch *scratch, const BundledPair *members,
                           size_t count);
// Visits the bundles of all that is held, on all threads, and lets go of it.
bool bundles_visit(Rigid *rigid, BundleVisitor *visit);
// Appends a bundle's orders and manifolds to the scratch's, and lists its old patches. `holder` gets the pair
// that is to keep the new ones, or NULL.
bool bundles_merge(const Rigid *rigid, struct ContactScratch *scratch, const BundledPair *members, size_t count,
                   LivePair **holder);
