#include "formats/measures/live.h"

#include "formats/trajectory/header.h"
#include "formats/trajectory/solver_log.h"

bool live_view_start(LiveView *view, const Scene *scene) {
    view->header.scene = *scene;
    view->header.scene.record.precision = 0;
    return header_count_points(&view->header, &view->arena);
}

void live_view_free(LiveView *view) { arena_free(&view->arena); }

void live_view_show(LiveView *view, const StepReport *report, const Frame *frame) {
    SolverLog log = {0};
    solver_log_add(&log, &view->header.scene, report->step, &report->solver);
    view->source = frame;
    view->has_points = false;
    view->frame = (TrajectoryFrame){.bodies = frame->bodies,
                                    .points = view->frame.points,
                                    .joints = frame->joints,
                                    .contacts = frame->contacts,
                                    .totals = frame->totals,
                                    .solver = solver_log_report(&log),
                                    .has_solver = true};
    view->step = (TrajectoryStep){.step = report->step,
                                  .hash = report->hash,
                                  .events = report->events,
                                  .hits = report->hits,
                                  .frame = &view->frame};
}

bool live_view_gather_points(LiveView *view) {
    if (view->has_points) return true;
    if (!view->frame.points)
        view->frame.points = arena_allocate(&view->arena, view->header.point_count, sizeof(DVec3));
    if (!view->frame.points) return false;
    for (size_t i = 0; i < view->header.scene.cloths.count; i++) {
        const ClothState *cloth = &view->source->cloths[i];
        DVec3 *points = view->frame.points + view->header.first_point[i];
        for (uint32_t k = 0; k < cloth->vertex_count; k++)
            points[k] = dvec3_offset(cloth->origin, (Vec3){cloth->x[k], cloth->y[k], cloth->z[k]});
    }
    view->has_points = true;
    return true;
}
