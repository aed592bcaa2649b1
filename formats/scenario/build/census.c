// Counts what kits and repeats would make, so that too much is refused before any of it is made.
#include "formats/scenario/build/builder.h"

#include <string.h>

typedef enum Tally {
    TALLY_BODIES,
    TALLY_PARTS,
    TALLY_JOINTS,
    TALLY_CLOTHS,
    TALLY_PARTICLES,
    TALLY_INSTANCES,
    TALLY_NAME_BYTES,
    TALLY_COUNT
} Tally;

static const struct {
    const char *what;
    int limit;
} tallies[TALLY_COUNT] = {
    {"bodies", LIMIT_OBJECTS},
    {"parts", LIMIT_PARTS},
    {"joints", LIMIT_OBJECTS},
    {"cloths", LIMIT_CLOTHS},
    {"particles", LIMIT_PARTICLES},
    {"kit instances", LIMIT_OBJECTS},
    {"bytes of names", LIMIT_ALL_NAME_BYTES},
};

// Room for a name that is made up, or for the index of a copy.
enum { SUFFIX_BYTES = 16 };

// Doubles cannot overflow here, and are exact up to each limit.
typedef struct Census {
    Builder *builder;
    double counts[TALLY_COUNT];
} Census;

// All the instances of one kit.
typedef struct Crowd {
    double count, prefix_bytes;
} Crowd;

static bool add(Census *census, const Node *place, Tally tally, double count) {
    census->counts[tally] += count;
    return census->counts[tally] <= tallies[tally].limit ||
           reader_error(census->builder->reader, place, "this makes %.0f %s, past the limit of %d",
                        census->counts[tally], tallies[tally].what, tallies[tally].limit);
}

// The copies of an entry in all instances, and the bytes of their names.
static Crowd copies_of(Crowd holders, const char *name, const RepeatSpec *repeat) {
    double each = repeat ? (double)repeat->count.x * repeat->count.y * repeat->count.z : 1;
    return (Crowd){
        holders.count * each,
        each * (holders.prefix_bytes + holders.count * (double)((name ? strlen(name) : 0) + SUFFIX_BYTES))};
}

static bool add_copies(Census *census, const Node *entry, Tally tally, Crowd copies) {
    const Node *place = node_place(entry, "repeat");
    return add(census, place, tally, copies.count) && add(census, place, TALLY_NAME_BYTES, copies.prefix_bytes);
}

static bool count_bodies(Census *census, const BodySpec *specs, uint32_t count, Crowd holders) {
    for (uint32_t i = 0; i < count; i++) {
        Crowd copies = copies_of(holders, specs[i].name, specs[i].repeat);
        if (!add_copies(census, specs[i].node, TALLY_BODIES, copies) ||
            !add(census, specs[i].node, TALLY_PARTS,
                 copies.count * (specs[i].parts.count ? specs[i].parts.count : 1)))
            return false;
    }
    return true;
}

static bool count_cloth(Census *census, const ClothSpec *spec, Crowd holders) {
    Crowd copies = copies_of(holders, spec->name, spec->repeat);
    if (!add_copies(census, spec->node, TALLY_CLOTHS, copies)) return false;
    if (spec->grid)
        return add(census, spec->grid->node, TALLY_PARTICLES,
                   copies.count * (spec->grid->cells.x + 1.0) * (spec->grid->cells.y + 1.0));
    // A file that cannot be read is reported once, though it is tried again later.
    const MeshFile *file =
        spec->mesh ? build_pick_mesh(census->builder, spec->mesh->node, spec->name ? spec->name : "cloth")
                   : NULL;
    return !file || add(census, spec->mesh->node, TALLY_PARTICLES, copies.count * (double)file->vertices.count);
}

static bool count_kit(Census *census, const TopSpec *kit, Crowd crowd) {
    if (!count_bodies(census, kit->statics.items, kit->statics.count, crowd) ||
        !count_bodies(census, kit->kinematic.items, kit->kinematic.count, crowd) ||
        !count_bodies(census, kit->dynamic.items, kit->dynamic.count, crowd))
        return false;
    for (uint32_t i = 0; i < kit->joints.count; i++)
        if (!add_copies(census, kit->joints.items[i].node, TALLY_JOINTS,
                        copies_of(crowd, kit->joints.items[i].name, NULL)))
            return false;
    for (uint32_t i = 0; i < kit->cloth.count && !reader_gave_up(census->builder->reader); i++)
        if (!count_cloth(census, &kit->cloth.items[i], crowd)) return false;
    for (uint32_t i = 0; i < kit->kits.count; i++) {
        const TopSpec *inner = &kit->kits.items[i];
        Crowd all = {0};
        for (uint32_t k = 0; k < inner->instances.count; k++) {
            const InstanceSpec *spec = &inner->instances.items[k];
            Crowd copies = copies_of(crowd, spec->name ? spec->name : inner->name, spec->repeat);
            if (!add_copies(census, spec->node, TALLY_INSTANCES, copies)) return false;
            all = (Crowd){all.count + copies.count, all.prefix_bytes + copies.prefix_bytes};
        }
        if (inner->instances.count && !count_kit(census, inner, all)) return false;
    }
    return true;
}

bool build_census(Builder *builder) {
    return count_kit(&(Census){.builder = builder}, builder->top, (Crowd){.count = 1});
}
