// The format is as its manual says, and a file of version 1 stays readable. version1.traj must never be made
// again: if a test of it fails, users' goldens no longer open.
#include "formats/trajectory/reader.h"
#include "sim/base/hash.h"
#include "tests/support/command.h"

#define FOLDER "tests/formats/trajectory/"
#define AGREES "python3 -B \"$ROOT/" FOLDER "manual_agrees.py\" "
#define RUN "topple run \"$ROOT/" FOLDER "version1.yaml\" -o new.traj "

// By the order of version1.yaml's names.
enum { GROUND, HILLS, ZONE, BALL, DRUM, ROCK = 33, ROCKET, WEDGE, BODIES, POINTS = 36, JOINTS = 2 };

static const Geometry *geometry_of(const Scene *scene, uint32_t body) {
    return &scene->geometries.items[scene->parts.items[scene->bodies.items[body].first_part].geometry];
}

static void check_header(const TrajectoryHeader *header) {
    const Scene *scene = &header->scene;
    cr_assert(header->version == 1 && scene->steps == 132 && scene->rate == 60 && scene->gravity.y == -9.81F);
    cr_assert(scene->record.every == 2 && scene->record.precision == 1e-5 && header->point_count == POINTS);
    cr_assert(scene->bodies.count == BODIES && scene->static_count == BALL && scene->joints.count == JOINTS);
    cr_assert_str_eq(scene->bodies.items[DRUM + 2].name, "pair_0/die");
    cr_assert(scene->bodies.items[ZONE].trigger && scene->bodies.items[BALL].mass.mass == 2);
    cr_assert(scene->bodies.items[ROCKET].kind == BODY_KINEMATIC &&
              scene->parts.items[ROCKET].color == 0x102030);

    cr_assert(geometry_of(scene, GROUND)->kind == GEOMETRY_PLANE && geometry_of(scene, ZONE)->half_size.z == 1);
    cr_assert(geometry_of(scene, BALL)->kind == GEOMETRY_SPHERE && geometry_of(scene, BALL)->radius == 0.25F);
    cr_assert(geometry_of(scene, DRUM)->kind == GEOMETRY_CYLINDER &&
              geometry_of(scene, DRUM + 1)->kind == GEOMETRY_CAPSULE);
    cr_assert(geometry_of(scene, HILLS)->heightfield->heights[4] == 0.75F);
    cr_assert(geometry_of(scene, ROCK)->hull->face_count == 4 && geometry_of(scene, WEDGE)->mesh->closed);

    const SceneJoint *hinge = &scene->joints.items[0], *rope = hinge + 1;
    cr_assert(hinge->kind == JOINT_REVOLUTE && hinge->bodies[0] == NO_INDEX && hinge->bodies[1] == ROCK);
    cr_assert(rope->kind == JOINT_DISTANCE && rope->frame.position.y == 4 && rope->distance.end.y == 3);
    cr_assert(scene->surfaces.items[0].grid_columns == 5 && scene->cloths.items[0].pins[0].vertices.count == 6);
    cr_assert_str_eq(scene->cloths.items[0].pins[0].name, "hem");
    cr_assert(scene->queries.count == 3 && scene->queries.items[1].kind == QUERY_OVERLAP);
}

// What follows from the scenario alone. The rocket outgrows 32 bits of the precision on its way.
static void check_frame(uint32_t step, const TrajectoryFrame *frame) {
    double seconds = step / 60.0;
    cr_assert_float_eq(frame->bodies[ROCKET].pose.position.x, 21470 + 3 * seconds, 1e-5);
    if (step < 30) cr_assert_float_eq(frame->bodies[BALL].velocity.y, -9.81 * seconds, 1e-4);
    cr_assert_float_eq(frame->points[0].x, -0.5, 1e-5);
    cr_assert_eq(frame->bodies[HILLS].disabled, step > 60 && step <= 90);
    cr_assert_eq(frame->bodies[DRUM].disabled, step > 120);
    cr_assert_eq(frame->joints[1].broken, step > 90);
}

#define DIGEST(value) (digest = hash_bytes(digest, &(value), sizeof(value)))

static uint64_t digest_frame(uint64_t digest, const TrajectoryFrame *frame) {
    for (const BodyState *body = frame->bodies; body < frame->bodies + BODIES; body++) {
        DIGEST(body->pose.position), DIGEST(body->pose.orientation), DIGEST(body->velocity);
        DIGEST(body->angular_velocity), DIGEST(body->asleep), DIGEST(body->disabled);
    }
    for (size_t i = 0; i < POINTS; i++) DIGEST(frame->points[i]);
    for (const JointState *joint = frame->joints; joint < frame->joints + JOINTS; joint++)
        DIGEST(joint->position), DIGEST(joint->force), DIGEST(joint->torque), DIGEST(joint->broken);
    for (size_t i = 0; i < frame->contacts.count; i++) {
        const ContactState *contact = &frame->contacts.items[i];
        DIGEST(contact->a), DIGEST(contact->b), DIGEST(contact->position), DIGEST(contact->normal);
        DIGEST(contact->separation), DIGEST(contact->impulse);
    }
    DIGEST(frame->totals.kinetic), DIGEST(frame->totals.potential), DIGEST(frame->totals.awake);
    return DIGEST(frame->totals.contacts);
}

static uint64_t digest_step(uint64_t digest, const TrajectoryStep *step) {
    DIGEST(step->step), DIGEST(step->hash);
    for (size_t i = 0; i < step->events.count; i++) {
        const Event *event = &step->events.items[i];
        DIGEST(event->kind), DIGEST(event->a), DIGEST(event->b), DIGEST(event->impulse);
    }
    for (size_t i = 0; i < step->hits.count; i++) {
        const QueryHit *hit = &step->hits.items[i];
        DIGEST(hit->query), DIGEST(hit->body), DIGEST(hit->distance), DIGEST(hit->position),
            DIGEST(hit->normal);
    }
    return step->frame ? digest_frame(digest, step->frame) : digest;
}

Test(trajectory_version1, every_value_is_as_it_was_written) {
    Error error = {0};
    TrajectoryReader *reader = trajectory_reader_open(FOLDER "version1.traj", TRAJECTORY_EVERYTHING, &error);
    cr_assert(reader && trajectory_reader_verify(reader, &error), "%s", error_message(&error));
    check_header(trajectory_reader_header(reader));
    const TrajectorySummary *summary = trajectory_reader_summary(reader, &error);
    cr_assert(summary->frame_count == 67 && summary->run_hash == 0xfb2d643e114084ca);

    uint64_t digest = 0;
    const TrajectoryStep *step;
    for (uint32_t i = 0; i <= 132; i++) {
        cr_assert_eq(trajectory_reader_next(reader, &step, &error), READ_STEP, "%s", error_message(&error));
        if (i % 2 == 0) check_frame(i, step->frame);
        if (i == 33) cr_assert(step->hits.items[0].body == GROUND && step->hits.items[0].distance == 2);
        if (i == 91) cr_assert(step->events.items[0].kind == EVENT_JOINT_BREAK && step->events.items[0].a == 1);
        digest = digest_step(digest, step);
    }
    cr_assert_eq(trajectory_reader_next(reader, &step, &error), READ_END);
    cr_assert_eq(digest, 0xbeca7202ef3010f3, "the digest is %#llx", (unsigned long long)digest);
    trajectory_reader_close(reader);
}

COMMAND_SUITE(trajectory_manual);

Test(trajectory_manual, its_reader_reads_version_1) {
    assert_has(command_run(0, AGREES "\"$ROOT/" FOLDER "version1.traj\"").out,
               "HASH 133\nTOTL 67\nEVNT 10\nHITS 7\nCONT 295\nGONE 15\nBODS 2211\nPNTS 2412\nJNTS 134\n");
}

Test(trajectory_manual, its_reader_reads_what_is_written_now) {
    command_run(0, RUN "--steps 12 --set record.precision=0 --set 'measure=[{name: e, of: kinetic}]' && " AGREES
                       "new.traj");
    command_run(0, RUN "--steps 12 --set record.precision=1e-12 && " AGREES "new.traj");
    // Enough bodies for two strips.
    command_run(0, RUN "--steps 10 --set 'kits.pair.instances.pair.repeat.count=[260, 1, 1]'");
    assert_has(command_run(0, AGREES "new.traj").out, "BODS 3150\n");
}

// The lift rises by 8 quanta and comes back. The lamp weighs 20 N.
Test(trajectory_manual, its_reader_reads_a_golden) {
    command_write("lift.csv", "0,9,0,0\n0.5,9,1,0\n1,9,0,0\n");
    command_write("a.yaml", "duration: 1\ngravity: [0, -10, 0]\nrecord: {every: 60, precision: 0.125}\n"
                            "kinematic: [{name: a, sphere: {radius: 1}, path: {file: lift.csv}}]\n"
                            "dynamic: [{name: lamp, sphere: {radius: 1}, mass: 2}]\n"
                            "joints: [{bodies: [world, lamp], anchor: [0, 1, 0], spherical: {}}]");
    const char *out = command_run(0, "topple bless a.yaml && " AGREES "golden/a.traj").out;
    assert_has(out, "FROM ('../a.yaml', True)\nFILE ('lift.csv', 26, ");
    assert_has(out, "('dynamic.lamp.mass', '2', 'a.yaml')");
    const char *load = strstr(out, "LOAD (15, ");
    cr_assert(load && fabs(strtod(load + strlen("LOAD (15, "), NULL) - 20) < 0.5, "%s", out);
    assert_has(out, "EXCU (60, 0.0, 0.0, 0.0, 0.0, 8.0, 0.0, 0.0, 4.0, 0.0, 0.0)");
}

Test(trajectory_manual, a_later_version_is_refused) {
    command_run(0, "cp \"$ROOT/" FOLDER "version1.traj\" later.traj && chmod u+w later.traj && "
                   "printf '\\2' | dd of=later.traj bs=1 seek=8 conv=notrunc");
    assert_has(command_run(2, "topple dump later.traj").err, "needs a newer topple");
}
