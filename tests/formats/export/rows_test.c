// The tables, to the letter.
#include "formats/export/rows.h"

#include <criterion/criterion.h>

#include "tests/support/recording.h"

static char *printed;
static RecordingPlan plan;

static void set_up(void) { plan = recording_plan(); }
static void tear_down(void) { free(printed); }

static const char *print(RowTable table, RowFormat format, const char *steps, const char *glob) {
    Recording *recording = recording_create(plan);
    Error error = {0};
    StepRange range;
    Selection selection;
    size_t size;
    TrajectoryReader *reader =
        trajectory_reader_open(recording_write(recording, "run.traj"), rows_parts(table), &error);
    const TrajectoryHeader *header = trajectory_reader_header(reader);
    cr_assert(step_range_parse(&range, steps, &error) &&
              selection_make(&selection, &header->scene, SELECT_ROWS, &glob, glob != NULL, &error));
    free(printed);
    FILE *stream = open_memstream(&printed, &size);
    RowWriter *rows = rows_create(table, format, header, &selection, stream);
    for (const TrajectoryStep *step; trajectory_reader_next(reader, &step, &error) == READ_STEP;)
        if (step_range_has(range, step->step)) rows_add_step(rows, step);
    cr_assert(rows_finish(rows) && fclose(stream) == 0 && error.kind == ERROR_NONE);
    selection_free(&selection);
    trajectory_reader_close(reader);
    recording_free(recording);
    return printed;
}

TestSuite(table_rows, .init = set_up, .fini = tear_down);

Test(table_rows, bodies_and_cloth_keep_their_precision_far_away) {
    plan.far = 123456789.00001;
    plan.cells = 1;
    cr_assert_str_eq(print(ROWS_BODIES, ROWS_CSV, "60", "*_1"),
                     "step,time,name,px,py,pz,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,asleep\n"
                     "60,1,body_1,123456792.00001,8,-0.5,0,0,0.84147,0.5403,1,-7,-0.5,0,0,114.59,1\n");
    cr_assert_str_eq(print(ROWS_CLOTH, ROWS_CSV, ":0", "sail"),
                     "step,time,name,vertex,px,py,pz\n0,0,sail,0,123456792.00001,3,0\n"
                     "0,0,sail,1,123456793.00001,3,-0.07568\n0,0,sail,2,123456792.00001,2,0\n0,0,sail,3,"
                     "123456793.00001,2,-0.07568\n");
}

Test(table_rows, joints_contacts_and_totals) {
    cr_assert_str_eq(
        print(ROWS_JOINTS, ROWS_CSV, "30", NULL),
        "step,time,name,position,force,torque,broken,velocity,effort,fx,fy,fz,tx,ty,tz,"
        "x,y,z,twist,swing_y,swing_z,x_velocity,y_velocity,z_velocity,twist_velocity,swing_y_velocity,"
        "swing_z_velocity,x_effort,y_effort,z_effort,twist_effort,swing_y_effort,swing_z_effort\n"
        "30,0.5,hinge,30,40,0.5,0,180,-0.25,0,40,0,0,0,-0.5,,,,,,,,,,,,,,,,,,\n"
        "30,0.5,rope,2.5,3.75,0,0,0,,0,0,0,0,0,0,,,,,,,,,,,,,,,,,,\n"
        "30,0.5,weld,,0,0,1,,,0,0,0,0,0,0,,,,,,,,,,,,,,,,,,\n");
    cr_assert_str_eq(print(ROWS_CONTACTS, ROWS_CSV, "0:3", "body_1"),
                     "step,time,a,b,px,py,pz,nx,ny,nz,separation,impulse\n"
                     "2,0.033333333,ground,body_1,2,0,1,0,1,0,-0.001,0.25\n");
    cr_assert_str_eq(
        print(ROWS_TOTALS, ROWS_JSONL, "0::1000", NULL),
        "{\"step\":0,\"time\":0,\"kinetic\":0,\"potential\":100,\"awake\":7,\"contacts\":0,"
        "\"hash\":\"5692161d100b05e5\",\"elastic\":0,\"momentum_x\":1,\"momentum_y\":2,\"momentum_z\":0,"
        "\"angular_momentum_x\":-4,\"angular_momentum_y\":5,\"angular_momentum_z\":0.5}\n");
}

Test(table_rows, the_solver_has_the_worst_since_the_frame_before) {
    plan.every = 5;
    plan.first_name = "=a,b";
    cr_assert_str_eq(print(ROWS_SOLVER, ROWS_CSV, ":15", NULL),
                     "step,time,substeps,residual,overlap,energy_removed,unmet,substeps_body,residual_body,"
                     "overlap_body,overlap_other,energy_removed_body,unmet_body,unmet_other\n"
                     "0,0,0,0,0,0,0,,,,,,,\n"
                     "5,0.083333333,903,0.005,0.25,4.5,0,body_1,\"'=a,b\",body_1,ground,body_1,,\n"
                     "10,0.166666667,903,0.01,0,3,0,body_1,\"'=a,b\",,,body_1,,\n"
                     "15,0.25,903,0.015,0.25,4.5,0.125,body_1,\"'=a,b\",body_1,ground,body_1,\"'=a,b\",\n");
}

Test(table_rows, events_and_queries_come_from_unrecorded_steps_too) {
    plan.every = 50;
    plan.first_name = "=a,b";
    cr_assert_str_eq(print(ROWS_EVENTS, ROWS_CSV, ":5", NULL),
                     "step,time,type,a,b,impulse\n"
                     "1,0.016666667,touch_found,ground,\"'=a,b\",1\n3,0.05,joint_break,weld,,0\n");
    cr_assert_str_eq(print(ROWS_QUERIES, ROWS_CSV, "12:27:15", NULL),
                     "step,time,name,hit,distance,px,py,pz,nx,ny,nz\n"
                     "12,0.2,probe,hills,1.5,1,2,12,0,0,1\n12,0.2,zone,body_1,,,,,,,\n27,0.45,probe,,,,,,,,"
                     "\n27,0.45,zone,body_1,,,,,,,\n");
    cr_assert_str_eq(
        print(ROWS_EVENTS, ROWS_JSONL, NULL, "weld"),
        "{\"step\":3,\"time\":0.05,\"type\":\"joint_break\",\"a\":\"weld\",\"b\":null,\"impulse\":0}\n");
}

Test(table_rows, wrong_ranges_are_refused) {
    const char *const wrong[] = {"", "a", "-1:5", "5:1", "1:2:0", "1:2:3:4", "1.5", "99999999999", "1 :2"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        Error error = {0};
        cr_assert(!step_range_parse(&(StepRange){0}, wrong[i], &error) && error.kind == ERROR_INPUT, "%s",
                  wrong[i]);
        error_clear(&error);
    }
}
