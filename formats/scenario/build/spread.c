// Spreads kits and repeats out into single copies, in an order that comes from their names alone.
#include "formats/scenario/build/characters.h"
#include "formats/scenario/build/pieces.h"

#include "sim/base/hash.h"
#include "sim/base/names.h"

#include <stdio.h>

// All the instances of one kit.
typedef struct Instances {
    const Instance *items;
    size_t count;
} Instances;

// A point taken evenly from the ball in four dimensions points to an evenly spread rotation.
static Quat random_turn(uint64_t *state) {
    for (;;) {
        float parts[4];
        for (int i = 0; i < 4; i++) parts[i] = (float)random_between(state, -1, 1);
        Quat turn = {parts[0], parts[1], parts[2], parts[3]};
        float size = quat_dot(turn, turn);
        if (size <= 1 && size > 0.01F) return quat_normalize(turn);
    }
}

static void repeat_copy(Builder *builder, Copy *copy, const RepeatSpec *repeat, uint32_t index) {
    uint32_t x = index % repeat->count.x, y = index / repeat->count.x % repeat->count.y,
             z = index / repeat->count.x / repeat->count.y;
    uint64_t state = hash_bytes(builder->scene->seed, copy->name, strlen(copy->name));
    copy->shift.x = x * repeat->spacing.x + random_between(&state, -repeat->jitter.x, repeat->jitter.x);
    copy->shift.y = y * repeat->spacing.y + random_between(&state, -repeat->jitter.y, repeat->jitter.y);
    copy->shift.z = z * repeat->spacing.z + random_between(&state, -repeat->jitter.z, repeat->jitter.z);
    if (repeat->random_rotation) copy->turn = random_turn(&state);
}

// Each copy will need `items` of its own.
static bool add_copies(Builder *builder, CopyArray *copies, Instances holders, const Entry *entry,
                       const void *plan, const RepeatSpec *repeat, size_t items) {
    uint32_t count = repeat ? repeat->count.x * repeat->count.y * repeat->count.z : 1;
    if (!build_count_items(builder, entry->node, holders.count * count * items)) return false;
    if (count > 1 && dvec3_length(repeat->spacing) + dvec3_length(repeat->jitter) == 0)
        reader_warn(builder->reader, repeat->node, "with no 'spacing', all copies of '%s' start at one place",
                    entry->name);
    if (!ARRAY_RESERVE(*copies, copies->count + holders.count * count))
        return reader_no_memory(builder->reader);
    for (size_t holder = 0; holder < holders.count; holder++) {
        for (uint32_t i = 0; i < count; i++) {
            char numbered[2 * LIMIT_NAME_BYTES];
            if (repeat) snprintf(numbered, sizeof numbered, "%s_%u", entry->name, i);
            Copy copy = {
                .entry = entry, .plan = plan, .instance = &holders.items[holder], .turn = QUAT_IDENTITY};
            copy.name = build_join(builder, copy.instance->prefix, repeat ? numbered : entry->name);
            if (repeat) repeat_copy(builder, &copy, repeat, i);
            if (!ARRAY_PUSH(*copies, copy)) return reader_no_memory(builder->reader);
        }
    }
    return !reader_gave_up(builder->reader);
}

static bool spread_bodies(Builder *builder, const Entry *entries, uint32_t count, BodyKind kind,
                          Instances holders, const MaterialScope *materials) {
    for (uint32_t i = 0; entries && i < count; i++) {
        const void *plan = build_body_plan(builder, &entries[i], kind, materials);
        const BodySpec *spec = entries[i].spec;
        if (!plan || !add_copies(builder, kind == BODY_STATIC ? &builder->statics : &builder->movers, holders,
                                 &entries[i], plan, spec->repeat, build_path_length(plan)))
            return false;
    }
    return entries != NULL;
}

// The census cannot count these, as they are not known until the file has been gone through.
static bool spread_pieces(Builder *builder, const TopSpec *kit, Instances holders,
                          const MaterialScope *materials) {
    Pieces pieces = {0};
    if (!build_pieces(builder, kit, kit->name ? kit->name : "kit", materials, &pieces)) return false;
    if (builder->statics.count + builder->movers.count + holders.count * pieces.count > LIMIT_OBJECTS ||
        builder->joints.count + holders.count * pieces.bond_count > LIMIT_OBJECTS)
        return reader_error(builder->reader, kit->node, "the pieces or their bonds pass the limit of %d",
                            LIMIT_OBJECTS);
    for (uint32_t i = 0; i < pieces.count; i++) {
        const Piece *piece = &pieces.items[i];
        if (!add_copies(builder, piece->kind == BODY_STATIC ? &builder->statics : &builder->movers, holders,
                        &piece->entry, piece->plan, NULL, 0))
            return false;
    }
    for (uint32_t i = 0; i < pieces.bond_count; i++)
        if (!add_copies(builder, &builder->joints, holders, &pieces.bonds[i].entry, &pieces.bonds[i], NULL, 0))
            return false;
    return true;
}

static bool spread_characters(Builder *builder, const TopSpec *kit, Instances holders,
                              const MaterialScope *materials) {
    const Entry *entries = ENTRIES(builder, kit->characters, "characters", false);
    for (uint32_t i = 0; entries && i < kit->characters.count; i++) {
        const void *plan = build_character_plan(builder, &entries[i], materials);
        if (!plan || !add_copies(builder, &builder->characters, holders, &entries[i], plan, NULL, 1))
            return false;
    }
    return entries != NULL;
}

static bool spread_members(Builder *builder, const TopSpec *kit, Instances holders,
                           const MaterialScope *materials) {
    builder->kit = kit;
    builder->up = holders.items->articulation ? UP_Z : builder->scene->up;
    if (!spread_pieces(builder, kit, holders, materials) ||
        !spread_characters(builder, kit, holders, materials) ||
        !spread_bodies(builder, ENTRIES(builder, kit->statics, "static", false), kit->statics.count,
                       BODY_STATIC, holders, materials) ||
        !spread_bodies(builder, ENTRIES(builder, kit->kinematic, "kinematic", false), kit->kinematic.count,
                       BODY_KINEMATIC, holders, materials) ||
        !spread_bodies(builder, ENTRIES(builder, kit->dynamic, "dynamic", false), kit->dynamic.count,
                       BODY_DYNAMIC, holders, materials))
        return false;
    const Entry *joints = ENTRIES(builder, kit->joints, "joints", false),
                *cloths = ENTRIES(builder, kit->cloth, "cloth", false);
    if (!joints || !cloths) return false;
    for (uint32_t i = 0; i < kit->joints.count; i++) {
        const CustomSpec *custom = ((const JointSpec *)joints[i].spec)->custom;
        if (!add_copies(builder, &builder->joints, holders, &joints[i], NULL, NULL,
                        custom ? custom->rows.count : 0))
            return false;
    }
    for (uint32_t i = 0; i < kit->cloth.count; i++) {
        const void *plan = build_cloth_plan(builder, &cloths[i], materials);
        const ClothSpec *spec = cloths[i].spec;
        if (!plan || !add_copies(builder, &builder->cloths, holders, &cloths[i], plan, spec->repeat,
                                 (size_t)spec->pins.count + spec->colliders.count))
            return false;
    }
    return true;
}

static Instance make_instance(Builder *builder, const TopSpec *kit, const Copy *copy) {
    const InstanceSpec *spec = copy->entry->spec;
    const Instance *outer = copy->instance;
    names_add(builder, copy->name, node_place(spec->node, "name"), ROLE_INSTANCE, 0);
    Instance instance = {
        .prefix = reader_format(builder->reader, "%s/", copy->name),
        .outer = outer,
        .pose = build_place(copy, POSE_OF(spec)),
        .velocity = vec3_add(outer->velocity, quat_rotate(outer->pose.orientation, spec->velocity)),
        .aggregate = outer->aggregate,
        .kit = kit,
        .depth = outer->depth + 1,
        .articulation = outer->articulation,
    };
    if (kit->robot && !instance.articulation) {
        instance.articulation = ++builder->articulation_count;
        if (builder->scene->up != UP_Z)
            instance.pose =
                build_compose(instance.pose, (WorldPose){.orientation = up_turn(UP_Z, builder->scene->up)});
    }
    if (instance.aggregate == NO_INDEX && !kit->self_collision) instance.aggregate = builder->aggregate_count++;
    return instance;
}

static bool make_instances(Builder *builder, const Entry *kit_entry, Instances holders, Instances *instances) {
    const TopSpec *kit = kit_entry->spec;
    const Entry *entries = ENTRIES(builder, kit->instances, kit_entry->name, false);
    CopyArray copies = {0};
    bool fine = entries != NULL;
    for (uint32_t i = 0; fine && i < kit->instances.count; i++)
        fine = add_copies(builder, &copies, holders, &entries[i], NULL,
                          ((const InstanceSpec *)entries[i].spec)->repeat, 0);
    Instance *items = fine ? reader_allocate(builder->reader, copies.count, sizeof *items) : NULL;
    uint32_t errors = builder->reader->error_count;
    for (size_t i = 0; items && i < copies.count; i++) items[i] = make_instance(builder, kit, &copies.items[i]);
    for (size_t i = 0; items && kit->start.count && i < copies.count; i++)
        if (!ARRAY_PUSH(builder->started, &items[i])) reader_no_memory(builder->reader);
    // The members of twins would all be twins too.
    *instances = (Instances){items, builder->reader->error_count == errors ? copies.count : 0};
    builder->reader->names_lost |= instances->count != copies.count;
    ARRAY_FREE(copies);
    return items != NULL;
}

static bool spread_kit(Builder *builder, const TopSpec *kit, Instances holders, const MaterialScope *outer) {
    MaterialScope materials = {.outer = outer};
    const Entry *inner = ENTRIES(builder, kit->kits, "kits", true);
    bool fine =
        inner && build_materials(builder, kit, &materials) && spread_members(builder, kit, holders, &materials);
    for (uint32_t i = 0; fine && i < kit->kits.count; i++) {
        const TopSpec *spec = inner[i].spec;
        Instances instances;
        if (GIVEN(spec, base) || GIVEN(spec, packages))
            reader_error(builder->reader, GIVEN(spec, base) ? PLACE(spec, base) : PLACE(spec, packages),
                         "'base' and 'packages' need a URDF 'file' beside them");
        if (spec->instances.count == 0 && !spec->node->damaged)
            reader_warn(builder->reader, spec->node,
                        "the kit '%s' has no instances, so none of it is in the scene", inner[i].name);
        fine = make_instances(builder, &inner[i], holders, &instances) &&
               (instances.count == 0 || spread_kit(builder, spec, instances, &materials));
    }
    lookup_free(&materials.indices);
    return fine;
}

// Equal names are refused, so ties need no order.
static int compare_copies(const void *a, const void *b) {
    return names_compare(((const Copy *)a)->name, ((const Copy *)b)->name);
}

static void sort_copies(CopyArray *copies) {
    if (copies->count) qsort(copies->items, copies->count, sizeof *copies->items, compare_copies);
}

static void name_copies(Builder *builder, const CopyArray *copies, uint32_t role) {
    for (size_t i = 0; i < copies->count; i++)
        names_add(builder, copies->items[i].name, node_place(copies->items[i].entry->node, "name"),
                  role | (role == ROLE_JOINT && copies->items[i].instance->articulation ? ROLE_NAMESAKE : 0),
                  i);
}

bool build_spread(Builder *builder) {
    if (!spread_kit(builder, builder->top, (Instances){&builder->world, 1}, NULL)) return false;
    builder->up = builder->scene->up;
    sort_copies(&builder->statics);
    sort_copies(&builder->movers);
    sort_copies(&builder->joints);
    sort_copies(&builder->cloths);
    sort_copies(&builder->characters);
    name_copies(builder, &builder->characters, ROLE_CHARACTER);
    name_copies(builder, &builder->joints, ROLE_JOINT);
    name_copies(builder, &builder->cloths, ROLE_CLOTH);
    return !reader_gave_up(builder->reader);
}
