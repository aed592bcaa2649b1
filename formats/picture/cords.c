#include "formats/picture/cords.h"

#include "formats/trajectory/reader.h"

static bool is_cord(const SceneJoint *joint, const Selection *selection) {
    for (int end = 0; end < 2; end++)
        if (joint->bodies[end] != NO_INDEX && !selection->bodies[joint->bodies[end]]) return false;
    return joint->kind == JOINT_DISTANCE;
}

static bool is_broken(const TrajectoryStep *step, uint32_t joint) {
    if (step->frame && step->frame->joints && step->frame->joints[joint].broken) return true;
    for (size_t i = 0; i < step->events.count; i++)
        if (step->events.items[i].kind == EVENT_JOINT_BREAK && step->events.items[i].a == joint) return true;
    return false;
}

static bool find_breaks(CordArray *cords, TrajectoryReader *reader, Error *error) {
    const TrajectoryStep *step;
    ReadResult result;
    while ((result = trajectory_reader_next(reader, &step, error)) == READ_STEP)
        for (size_t i = 0; i < cords->count; i++)
            if (cords->items[i].broken_at == NO_INDEX && is_broken(step, cords->items[i].joint))
                cords->items[i].broken_at = step->step;
    return result == READ_END;
}

bool cords_find(CordArray *cords, const char *path, const Selection *selection, Error *error) {
    TrajectoryReader *reader = trajectory_reader_open(path, TRAJECTORY_JOINTS, error);
    if (!reader) return false;
    const Scene *scene = &trajectory_reader_header(reader)->scene;
    bool found = true, told = scene->record.joints || scene->record.events;
    for (uint32_t i = 0; found && told && i < scene->joints.count; i++)
        if (is_cord(&scene->joints.items[i], selection))
            found = ARRAY_PUSH(*cords, (Cord){i, NO_INDEX}) || error_no_memory(error);
    found = found && (!cords->count || find_breaks(cords, reader, error));
    trajectory_reader_close(reader);
    return found;
}

DVec3 cord_end(const Scene *scene, Cord cord, int end, const BodyState *bodies) {
    const SceneJoint *joint = &scene->joints.items[cord.joint];
    uint32_t body = joint->bodies[end];
    DVec3 start = end ? joint->distance.end : joint->frame.position;
    if (body == NO_INDEX) return start;
    DVec3 local = world_pose_unapply(scene->bodies.items[body].pose, start);
    return dvec3_add(bodies[body].pose.position, quat_rotate_far(bodies[body].pose.orientation, local));
}
