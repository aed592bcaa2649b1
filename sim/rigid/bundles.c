#include "sim/rigid/bundles.h"

#include "sim/base/hash.h"
#include "sim/rigid/approach.h"
#include "sim/rigid/state.h"

// No more contacts than the first stay as they are. An outline has at most the second number of corners.
enum { FEW_CONTACTS = 4, MOST_CORNERS = 16, BODIES_PER_TASK = 8 };
// Normals are alike if they round to the same multiples of one over this: within about a degree.
static const float NORMAL_STEPS = 32;
// Separations lie in a plane if none is further from it than this share of the slop.
static const float FLAT_SHARE = 0.25F;
// A corner is left out of an outline if it adds less than this share to the area.
static const float LEAST_AREA_SHARE = 0.002F;

void bundles_free(BundleScratch *scratch) {
    ARRAY_FREE(scratch->held);
    ARRAY_FREE(scratch->pairs);
    radix_sorter_free(&scratch->sorter);
    ARRAY_FREE(scratch->bodies);
    ARRAY_FREE(scratch->starts);
    ARRAY_FREE(scratch->members);
    ARRAY_FREE(scratch->contacts);
    ARRAY_FREE(scratch->kinds);
    ARRAY_FREE(scratch->points);
    ARRAY_FREE(scratch->old);
}

bool bundles_hold(BundleScratch *scratch, LivePair *live, const PatchOrder *orders, size_t count,
                  const Manifold *manifolds) {
    if (count == 0 && live->patch_count == 0) return true;
    BundledPair pair = {live, 0, (uint32_t)scratch->held.count, (uint32_t)count, live->patch_count};
    live->patch_count = 0;
    live->bundled = count > 0;
    for (const PatchOrder *order = orders; order < orders + count; order++)
        if (!ARRAY_PUSH(scratch->held, (HeldContact){order->site, order->grip, manifolds[order->manifold]}))
            return false;
    return ARRAY_PUSH(scratch->pairs, pair);
}

static int compare_members(const void *left, const void *right) {
    const LivePair *a = ((const BundledPair *)left)->live, *b = ((const BundledPair *)right)->live;
    if (a->body_b != b->body_b) return a->body_b > b->body_b ? 1 : -1;
    return (a->key > b->key) - (a->key < b->key);
}

static bool visit_body(const Rigid *rigid, ContactScratch *scratch, uint32_t place, BundleVisitor *visit) {
    const BundleScratch *all = &rigid->workers[0].contacts.bundles;
    const uint64_t *keys = all->bodies.items + all->starts.items[place];
    size_t count = all->starts.items[place + 1] - all->starts.items[place];
    if (!ARRAY_RESIZE(scratch->bundles.members, count)) return false;
    BundledPair *members = scratch->bundles.members.items;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        members[i] = all->pairs.items[(uint32_t)keys[i]];
        sorted = sorted && (i == 0 || compare_members(&members[i - 1], &members[i]) < 0);
    }
    if (!sorted) qsort(members, count, sizeof *members, compare_members);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].live->body_b == members[first].live->body_b) end++;
        if (!visit(rigid, scratch, members + first, end - first)) return false;
    }
    return true;
}

typedef struct BundleRound {
    const Rigid *rigid;
    BundleVisitor *visit;
    size_t body_count;
} BundleRound;

static void visit_task(void *context, uint32_t task, uint32_t worker) {
    const BundleRound *round = context;
    RigidWorker *own = &round->rigid->workers[worker];
    TaskRange range = tasks_range(task, round->body_count, BODIES_PER_TASK);
    for (uint32_t i = range.begin; i < range.end; i++)
        own->failed |= !visit_body(round->rigid, &own->contacts, i, round->visit);
}

bool bundles_visit(Rigid *rigid, BundleVisitor *visit) {
    BundleScratch *all = &rigid->workers[0].contacts.bundles;
    for (uint32_t worker = 1; worker < rigid->worker_count; worker++) {
        BundleScratch *own = &rigid->workers[worker].contacts.bundles;
        for (size_t i = 0; i < own->pairs.count; i++) {
            own->pairs.items[i].worker = worker;
            if (!ARRAY_PUSH(all->pairs, own->pairs.items[i])) return false;
        }
    }
    size_t count = all->pairs.count;
    if (count == 0) return true;
    all->sorter.tasks = rigid->tasks;
    if (!ARRAY_RESIZE(all->bodies, count)) return false;
    for (size_t i = 0; i < count; i++)
        all->bodies.items[i] = (uint64_t)all->pairs.items[i].live->body_a << 32 | i;
    if (!radix_sort(&all->sorter, &all->bodies, 32, radix_bits_below(rigid_world_body(rigid)))) return false;
    all->starts.count = 0;
    for (uint32_t i = 0; i <= count; i++)
        if ((i == 0 || i == count || (all->bodies.items[i] ^ all->bodies.items[i - 1]) >> 32) &&
            !ARRAY_PUSH(all->starts, i))
            return false;
    BundleRound round = {rigid, visit, all->starts.count - 1};
    tasks_run(rigid->tasks, tasks_needed(round.body_count, BODIES_PER_TASK), visit_task, &round);
    for (RigidWorker *worker = rigid->workers; worker < rigid->workers + rigid->worker_count; worker++)
        worker->contacts.bundles.pairs.count = worker->contacts.bundles.held.count = 0;
    return true;
}

static bool add_order(ContactScratch *scratch, const HeldContact *contact) {
    PatchOrder order = {contact->site, contact->grip, .manifold = (uint32_t)scratch->manifolds.count};
    return ARRAY_PUSH(scratch->orders, order) && ARRAY_PUSH(scratch->manifolds, contact->manifold);
}

// Contacts with nearly one normal, and what they have in common.
typedef struct ContactField {
    uint64_t *kinds; // each ends in a place among the scratch's contacts
    size_t count;
    HeldContact common;
    Vec3 tangents[2];
    float x, y; // the mean of the points
    bool wide;  // they spread further along x than along y
} ContactField;

static const HeldContact *contact_of(const BundleScratch *scratch, uint64_t kind) {
    return scratch->contacts.items[(uint32_t)kind];
}

static FlatPoint flatten(const ContactField *field, const HeldContact *contact, uint32_t index) {
    ManifoldPoint point = contact->manifold.points[index];
    point.position =
        vec3_add(point.position, vec3_sub(contact->site.origin_from_a, field->common.site.origin_from_a));
    return (FlatPoint){vec3_dot(point.position, field->tangents[0]),
                       vec3_dot(point.position, field->tangents[1]), point};
}

static bool list_points(BundleScratch *scratch, ContactField *field) {
    HeldContact *common = &field->common;
    *common = *contact_of(scratch, field->kinds[0]);
    DVec3 sum = {0};
    for (size_t i = 0; i < field->count; i++) {
        const HeldContact *contact = contact_of(scratch, field->kinds[i]);
        sum = dvec3_offset(sum, contact->manifold.normal);
        common->site.size = float_min(common->site.size, contact->site.size);
        common->site.slop = float_min(common->site.slop, contact->site.slop);
    }
    common->manifold.normal = vec3_from(dvec3_scale(sum, 1 / dvec3_length(sum)));
    field->tangents[0] = vec3_perpendicular(common->manifold.normal);
    field->tangents[1] = vec3_cross(common->manifold.normal, field->tangents[0]);
    scratch->points.count = 0;
    if (!ARRAY_RESERVE(scratch->points, MANIFOLD_POINTS * field->count)) return false;
    for (size_t i = 0; i < field->count; i++) {
        const HeldContact *contact = contact_of(scratch, field->kinds[i]);
        for (uint32_t k = 0; k < contact->manifold.count; k++)
            scratch->points.items[scratch->points.count++] = flatten(field, contact, k);
    }
    return true;
}

// Fits separation = mean + slope . (place - mean place) by least squares. If that holds for all points, a rigid
// motion cannot take one of them deeper than it takes the corners of their outline.
static bool is_flat(const BundleScratch *scratch, ContactField *field) {
    const FlatPoint *points = scratch->points.items, *end = points + scratch->points.count;
    DVec3 mean = {0}, with_x = {0}, with_y = {0};
    for (const FlatPoint *at = points; at < end; at++) {
        DVec3 own = dvec3_from((Vec3){at->x, at->y, at->point.separation});
        mean = dvec3_add(mean, own);
        with_x = dvec3_add(with_x, dvec3_scale(own, own.x));
        with_y = dvec3_add(with_y, dvec3_scale(own, own.y));
    }
    with_x = dvec3_sub(with_x, dvec3_scale(mean, mean.x / (double)scratch->points.count));
    with_y = dvec3_sub(with_y, dvec3_scale(mean, mean.y / (double)scratch->points.count));
    Vec3 center = vec3_from(dvec3_scale(mean, 1 / (double)scratch->points.count));
    field->x = center.x;
    field->y = center.y;
    field->wide = with_x.x > with_y.y;
    // Points in a line have no slope across it.
    double least = 1e-9 * (with_x.x + with_y.y) + 1e-60, xx = with_x.x + least, yy = with_y.y + least,
           determinant = xx * yy - with_x.y * with_x.y;
    float slope_x = (float)((yy * with_x.z - with_x.y * with_y.z) / determinant),
          slope_y = (float)((xx * with_y.z - with_x.y * with_x.z) / determinant);
    for (const FlatPoint *at = points; at < end; at++)
        if (!(fabsf(at->point.separation - center.z - slope_x * (at->x - center.x) -
                    slope_y * (at->y - center.y)) <= FLAT_SHARE * field->common.site.slop))
            return false;
    return true;
}

// A corner of an outline, and the point that is furthest outside the side that starts at it.
typedef struct OutlineCorner {
    const FlatPoint *at, *beyond;
    float area; // twice what that would add
} OutlineCorner;

static const FlatPoint *furthest_from(const BundleScratch *scratch, float x, float y) {
    const FlatPoint *best = scratch->points.items;
    float most = 0;
    for (const FlatPoint *at = best; at < scratch->points.items + scratch->points.count; at++) {
        float squared = (at->x - x) * (at->x - x) + (at->y - y) * (at->y - y);
        best = squared > most ? at : best;
        most = float_max(squared, most);
    }
    return best;
}

static OutlineCorner start_side(const BundleScratch *scratch, const FlatPoint *from, const FlatPoint *to) {
    OutlineCorner corner = {from, from, 0};
    for (const FlatPoint *at = scratch->points.items; at < scratch->points.items + scratch->points.count;
         at++) {
        float area = (at->x - from->x) * (to->y - from->y) - (at->y - from->y) * (to->x - from->x);
        if (area > corner.area) corner = (OutlineCorner){from, at, area};
    }
    return corner;
}

// Quickhull, with the largest triangle first. Returns the count of corners.
static uint32_t find_outline(const BundleScratch *scratch, const ContactField *field, OutlineCorner *corners) {
    const FlatPoint *first = furthest_from(scratch, field->x, field->y),
                    *second = furthest_from(scratch, first->x, first->y);
    corners[0] = start_side(scratch, first, second);
    corners[1] = start_side(scratch, second, first);
    float area = 0, slop = field->common.site.slop,
          length = vec3_distance(first->point.position, second->point.position);
    uint32_t count = length > slop ? 2 : 1;
    for (; count > 1 && count < MOST_CORNERS; count++) {
        uint32_t side = 0;
        for (uint32_t i = 1; i < count; i++) side = corners[i].area > corners[side].area ? i : side;
        OutlineCorner old = corners[side];
        if (old.area <= float_max(LEAST_AREA_SHARE * area, slop * length)) break;
        area += old.area;
        const FlatPoint *next = corners[(side + 1) % count].at;
        for (uint32_t i = count; i > side + 1; i--) corners[i] = corners[i - 1];
        corners[side] = start_side(scratch, old.at, old.beyond);
        corners[side + 1] = start_side(scratch, old.beyond, next);
    }
    return count;
}

// The mean distance at which the contacts would resist a twist about their middle, if each bore as much.
static float twist_radius(const BundleScratch *scratch, const ContactField *field) {
    const FlatPoint *at = scratch->points.items;
    double sum = 0;
    for (size_t i = 0; i < field->count; i++) {
        const HeldContact *contact = contact_of(scratch, field->kinds[i]);
        float x = 0, y = 0, squared = 0, count = (float)contact->manifold.count,
              share = contact->grip.radius_share;
        for (const FlatPoint *end = at + contact->manifold.count; at < end; at++) {
            x += at->x - field->x;
            y += at->y - field->y;
            squared += (at->x - field->x) * (at->x - field->x) + (at->y - field->y) * (at->y - field->y);
        }
        float off_center = (x * x + y * y) / (count * count);
        sum += (double)sqrtf(off_center + share * share * float_max(squared / count - off_center, 0));
    }
    return (float)(sum / (double)field->count);
}

// Each manifold takes corners from all round the outline.
static bool add_outline(ContactScratch *scratch, ContactField *field) {
    OutlineCorner corners[MOST_CORNERS];
    uint32_t count = find_outline(&scratch->bundles, field, corners),
             manifolds = tasks_needed(count, MANIFOLD_POINTS);
    float radius = twist_radius(&scratch->bundles, field);
    Manifold *manifold = &field->common.manifold;
    manifold->count = count_min(count, MANIFOLD_POINTS);
    // The corners are of several rims, and so can follow none.
    field->common.site.rounding_a = float_max(field->common.site.rounding_a, 0);
    field->common.site.rounding_b = float_max(field->common.site.rounding_b, 0);
    for (uint32_t i = 0; i < manifolds; i++) {
        float squared = 0;
        for (uint32_t k = 0; k < manifold->count; k++) {
            const FlatPoint *at = corners[(k * manifolds + i) * count / (manifolds * manifold->count)].at;
            manifold->points[k] = at->point;
            squared += (at->x - field->x) * (at->x - field->x) + (at->y - field->y) * (at->y - field->y);
        }
        field->common.grip.radius_share = squared > 0 ? radius / sqrtf(squared / (float)manifold->count) : 0;
        if (!add_order(scratch, &field->common)) return false;
    }
    return true;
}

// Contacts that do not lie in one plane are halved until they do.
static bool merge_alike(ContactScratch *scratch, uint64_t *kinds, size_t count) {
    BundleScratch *own = &scratch->bundles;
    size_t low = 0;
    if (count > FEW_CONTACTS) {
        ContactField field = {.kinds = kinds, .count = count};
        if (!list_points(own, &field)) return false;
        if (is_flat(own, &field)) return add_outline(scratch, &field);
        for (size_t i = 0; i < count; i++) {
            uint64_t kind = kinds[i];
            FlatPoint point = flatten(&field, contact_of(own, kind), 0);
            if (field.wide ? point.x > field.x : point.y > field.y) continue;
            kinds[i] = kinds[low];
            kinds[low++] = kind;
        }
        if (low == 0 || low == count) low = count / 2;
        return merge_alike(scratch, kinds, low) && merge_alike(scratch, kinds + low, count - low);
    }
    for (size_t i = 0; i < count; i++)
        if (!add_order(scratch, contact_of(own, kinds[i]))) return false;
    return true;
}

// What contacts must share to be merged.
typedef struct ContactKind {
    int32_t normal[3];
    float rounding_a, rounding_b;
    PatchGrip grip;
} ContactKind;

static int32_t normal_step(float component) {
    return (int32_t)float_clamp((component + 1) * NORMAL_STEPS + 0.5F, 0, 2 * NORMAL_STEPS);
}

static ContactKind kind_of(const HeldContact *contact) {
    Vec3 normal = contact->manifold.normal;
    return (ContactKind){{normal_step(normal.x), normal_step(normal.y), normal_step(normal.z)},
                         contact->site.rounding_a,
                         contact->site.rounding_b,
                         contact->grip};
}

static bool is_same_kind(const ContactKind *a, const ContactKind *b) {
    return a->normal[0] == b->normal[0] && a->normal[1] == b->normal[1] && a->normal[2] == b->normal[2] &&
           a->rounding_a == b->rounding_a && a->rounding_b == b->rounding_b &&
           a->grip.static_friction == b->grip.static_friction &&
           a->grip.dynamic_friction == b->grip.dynamic_friction && a->grip.restitution == b->grip.restitution &&
           a->grip.radius_share == b->grip.radius_share;
}

static bool merge_contacts(ContactScratch *scratch) {
    BundleScratch *own = &scratch->bundles;
    size_t count = own->contacts.count, changes = 0;
    if (!ARRAY_RESIZE(own->kinds, count)) return false;
    uint64_t *kinds = own->kinds.items, hash = 0;
    ContactKind last = {0};
    for (size_t i = 0; i < count; i++) {
        ContactKind kind = kind_of(own->contacts.items[i]);
        if (i == 0 || !is_same_kind(&kind, &last)) {
            hash = hash_bytes(0, &kind, sizeof kind) << 32;
            changes++;
        }
        last = kind;
        kinds[i] = hash | i;
    }
    if (changes == 1 || count <= FEW_CONTACTS) return merge_alike(scratch, kinds, count);
    sort_by_key(kinds, count, sizeof *kinds);
    for (size_t first = 0, end = 0; first < count; first = end) {
        last = kind_of(contact_of(own, kinds[first]));
        for (end = first + 1; end < count; end++) {
            ContactKind kind = kind_of(contact_of(own, kinds[end]));
            if (!is_same_kind(&kind, &last)) break;
        }
        if (!merge_alike(scratch, kinds + first, end - first)) return false;
    }
    return true;
}

bool bundles_merge(const Rigid *rigid, ContactScratch *scratch, const BundledPair *members, size_t count,
                   LivePair **holder) {
    BundleScratch *own = &scratch->bundles;
    float freshness = INFINITY;
    own->contacts.count = own->old.count = 0;
    *holder = NULL;
    for (const BundledPair *member = members; member < members + count; member++) {
        const Patch *old =
            member->old_count ? pair_patches(&rigid->pairs.pool.items[member->live->pair]) : NULL;
        for (uint32_t i = 0; i < member->old_count; i++)
            if (old[i].force[0] + old[i].force[1] + old[i].force[2] + old[i].force[3] != 0 &&
                !ARRAY_PUSH(own->old, old[i]))
                return false;
        if (member->count == 0) continue;
        const HeldContact *held = rigid->workers[member->worker].contacts.bundles.held.items + member->first;
        for (uint32_t i = 0; i < member->count; i++)
            if (!ARRAY_PUSH(own->contacts, held + i)) return false;
        if (!*holder) *holder = member->live;
        approach_add(&(*holder)->approach, member->live->approach);
        freshness = float_min(freshness, member->live->freshness);
    }
    for (const BundledPair *member = members; member < members + count; member++)
        if (member->count > 0) member->live->freshness = freshness;
    return !*holder || merge_contacts(scratch);
}
