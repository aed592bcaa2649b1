#include "sim/cloth/motion.h"

#include "sim/cloth/holds.h"
#include "sim/cloth/kernels.h"
#include "sim/cloth/links/step_control.h"

void motion_note_teleport(ClothSheet *sheet, const Action *action) {
    uint32_t body =
        sheet->source->attach.body != NO_INDEX ? sheet->source->attach.body : holds_only_body(sheet);
    if (body == NO_INDEX || !index_set_has(action->targets, body)) return;
    if (sheet->teleport.body == NO_INDEX)
        sheet->teleport = (Teleport){.body = body, .from = rigid_view(sheet->around->rigid, body).end};
    sheet->teleport.felt = action->keep_inertia;
}

void motion_sample_places(ClothSheet *sheet, uint32_t step) {
    const ClothMesh *mesh = sheet->mesh;
    const PointCache *guide = &sheet->source->guide;
    for (uint32_t end = 0; guide->frame_count && end < 2; end++) {
        CacheSample sample = cache_sample(guide, step + end, sheet->around->scene->rate);
        for (uint32_t i = 0; i < mesh->block_count * LANES; i++)
            if (mesh->vertex_of[i] != NO_INDEX)
                points_set(sheet->places[end], i, cache_point(sample, mesh->vertex_of[i]));
    }
    if (sheet->normals.x) WIDE_PICK(sheet->around->isa, sheet_find_normals)(sheet);
}

// Measures the particles from a new origin, and turns them about it.
static void remap_particles(ClothSheet *sheet, Vec3 origin, Quat turn) {
    Mat3 rotation = mat3_from_quat(turn);
    for (uint32_t i = 0; i < sheet->mesh->block_count * LANES; i++) {
        if (sheet->mesh->vertex_of[i] == NO_INDEX) continue;
        Vec3 place = points_get(sheet->position, i), stride = vec3_sub(place, points_get(sheet->previous, i));
        place = mat3_apply(rotation, vec3_sub(place, origin));
        points_set(sheet->position, i, place);
        points_set(sheet->previous, i, vec3_sub(place, mat3_apply(rotation, stride)));
    }
    sheet->state.pairs_listed = false;
}

// The origin follows the cloth once it is further off than the cloth is large.
static void follow_particles(ClothSheet *sheet) {
    Bounds box = BOUNDS_EMPTY;
    for (size_t i = 0; i < sheet->mesh->tiles.count; i++) box = bounds_join(box, sheet->tiles[i].bounds);
    Vec3 center = vec3_lerp(box.low, box.high, 0.5F);
    if (vec3_largest(vec3_abs(center)) <= vec3_largest(vec3_sub(box.high, box.low))) return;
    remap_particles(sheet, center, QUAT_IDENTITY);
    sheet->state.origin = dvec3_offset(sheet->state.origin, center);
}

static WorldPose carry_pose(WorldPose pose, WorldPose from, WorldPose to, Quat turn) {
    return (WorldPose){dvec3_add(to.position, quat_rotate_far(turn, dvec3_sub(pose.position, from.position))),
                       quat_normalize(quat_mul(turn, pose.orientation))};
}

Quat motion_carry_along(ClothSheet *sheet) {
    if (sheet->teleport.body == NO_INDEX || sheet->teleport.felt) return QUAT_IDENTITY;
    SheetState *state = &sheet->state;
    WorldPose from = sheet->teleport.from, to = rigid_view(sheet->around->rigid, sheet->teleport.body).start;
    Quat turn = quat_normalize(quat_mul(to.orientation, quat_inverse(from.orientation)));
    state->origin = carry_pose((WorldPose){state->origin, QUAT_IDENTITY}, from, to, turn).position;
    state->frame = carry_pose(state->frame, from, to, turn);
    state->earlier_frame = carry_pose(state->earlier_frame, from, to, turn);
    remap_particles(sheet, (Vec3){0}, turn);
    return turn;
}

void motion_sample_step(ClothSheet *sheet) {
    const SceneCloth *source = sheet->source;
    if (source->guide.frame_count) motion_sample_places(sheet, sheet->around->step);
    for (uint32_t i = 0; i < source->collider_count; i++)
        if (source->colliders[i].kind == COLLIDER_MESH)
            skin_move(&sheet->skins[i], sheet->around->step, sheet->around->scene->rate);
}

void motion_begin_step(ClothSheet *sheet) {
    sheet->iteration = sheet->rates.iterations;
    if (sheet->state.disabled) return;
    follow_particles(sheet);
    motion_carry_along(sheet);
    step_control_begin_step(sheet);
    sheet->iteration = 0;
    motion_sample_step(sheet);
}

// A teleport that is felt is a move like any other, spread over the step.
WorldPose motion_frame(const ClothSheet *sheet) {
    uint32_t body = sheet->source->attach.body;
    if (body == NO_INDEX) return sheet->state.frame;
    BodyView view = rigid_view(sheet->around->rigid, body);
    if (sheet->teleport.body != NO_INDEX && sheet->teleport.felt) view.start = sheet->teleport.from;
    return world_pose_mul(pose_between(view.start, view.end, sheet_body_share(sheet)), sheet->attachment);
}

// A frame moved to its body's origin: the inertia scales tell turning about that from moving with it.
static WorldPose carrier_of(const ClothSheet *sheet, WorldPose frame) {
    Vec3 arm = quat_unrotate(sheet->attachment.orientation, vec3_negate(sheet->attachment.position));
    frame.position = dvec3_add(frame.position, quat_rotate_far(frame.orientation, dvec3_from(arm)));
    return frame;
}

// A free particle keeps its move, less what damping takes of the part that is not the frame's. Each inertia
// scale below 1 adds a share of what riding with the frame would take: its change of velocity, its change of
// spin (the skew part of two turns' difference), and the centripetal and Coriolis terms.
static Stride attached_stride(const ClothSheet *sheet, WorldPose next, Mat3 loss) {
    const SceneCloth *source = sheet->source;
    WorldPose now = carrier_of(sheet, sheet->state.frame),
              earlier = carrier_of(sheet, sheet->state.earlier_frame);
    next = carrier_of(sheet, next);
    Mat3 back = turn_between(now.orientation, earlier.orientation);
    Mat3 bend = mat3_add(turn_between(now.orientation, next.orientation), back);
    float angular = 1 - source->attach.angular, centrifugal = 1 - source->attach.centrifugal;
    Mat3 relative =
        mat3_add(mat3_scale(turn_between(earlier.orientation, next.orientation), centrifugal), loss);
    Mat3 pull = mat3_add(mat3_scale(bend, (centrifugal + angular) / 2),
                         mat3_scale(mat3_transpose(bend), (centrifugal - angular) / 2));
    pull = mat3_add(pull, mat3_mul(relative, back));
    Vec3 last = dvec3_difference(now.position, earlier.position);
    Vec3 push =
        vec3_scale(vec3_sub(dvec3_difference(next.position, now.position), last), 1 - source->attach.linear);
    push = vec3_sub(vec3_sub(push, mat3_apply(relative, last)),
                    mat3_apply(pull, dvec3_difference(now.position, sheet->state.origin)));
    return (Stride){.keep = mat3_add(mat3_diagonal(vec3_splat(1)), relative), .pull = pull, .push = push};
}

static Stride stride_to(const ClothSheet *sheet, WorldPose next) {
    Vec3 damping = sheet->rates.damping;
    bool even = damping.x == damping.y && damping.y == damping.z;
    Mat3 loss = mat3_diagonal(vec3_negate(damping));
    if (!even) loss = mat3_rotate_tensor(mat3_from_quat(next.orientation), loss);
    Stride stride = sheet->source->attach.body != NO_INDEX
                        ? attached_stride(sheet, next, loss)
                        : (Stride){.simple = even, .keep = mat3_add(mat3_diagonal(vec3_splat(1)), loss)};
    stride.push = vec3_add_scaled(stride.push, vec3_add(sheet->around->gravity, sheet->acceleration),
                                  sheet->rates.duration * sheet->rates.duration);
    return stride;
}

void motion_begin_iteration(ClothSheet *sheet) {
    sheet->share_before = (float)sheet->iteration / (float)sheet->rates.iterations;
    sheet->share_now = (float)(sheet->iteration + 1) / (float)sheet->rates.iterations;
    WorldPose next = motion_frame(sheet);
    sheet->stride = stride_to(sheet, next);
    sheet->state.earlier_frame = sheet->state.frame;
    sheet->state.frame = next;
    sheet->frame = placement_of(next, sheet->state.origin);
    if (sheet->source->in_air) sheet->wind = surroundings_wind(sheet->around, sheet->share_before);
    Points latest = sheet->position;
    sheet->position = sheet->previous;
    sheet->previous = latest;
}
