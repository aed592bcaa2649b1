#include "sim/query.h"

#include "sim/collision/cast.h"

enum { QUERIES_PER_TASK = 16 };
// The broad phase widens a path by a share of its length, so a very long one is taken in stretches that grow.
#define FIRST_STRETCH 4096.0
#define STRETCH_GROWTH 64
// Of a stretch: what is nearly as close as the nearest hit is tested too, so that ties go to the lower body.
#define TIE_MARGIN 1e-5F

typedef struct QueryWorker {
    _Alignas(MEMORY_ALIGNMENT) CastScratch scratch;
    IndexArray parts;
} QueryWorker;

struct Queries {
    const Scene *scene;
    const Rigid *rigid;
    Tasks *tasks;
    QueryWorker *workers;
    QueryHitArray *task_hits;
    uint32_t worker_count, task_count;
    IndexArray due;
};

// One query under way. Its hits are those from `first` on.
typedef struct Asking {
    const Queries *queries;
    const Query *query;
    QueryWorker *worker;
    QueryHitArray *hits;
    size_t first;
    PlacedShape shape; // a ray has no geometry
    Vec3 direction;
    double stretch_start, stretch_length;
} Asking;

Queries *queries_create(const Scene *scene, Isa isa, Tasks *tasks) {
    Queries *queries = memory_allocate(1, sizeof *queries);
    if (!queries) return NULL;
    uint32_t worker_count = tasks_thread_count(tasks),
             task_count = tasks_needed(scene->queries.count, QUERIES_PER_TASK);
    *queries = (Queries){.scene = scene, .tasks = tasks};
    queries->workers = memory_allocate(worker_count, sizeof *queries->workers);
    queries->task_hits = memory_allocate(task_count, sizeof *queries->task_hits);
    if (!queries->workers || !queries->task_hits) {
        queries_destroy(queries);
        return NULL;
    }
    queries->worker_count = worker_count;
    queries->task_count = task_count;
    for (uint32_t i = 0; i < worker_count; i++) queries->workers[i].scratch.isa = isa;
    return queries;
}

void queries_destroy(Queries *queries) {
    if (!queries) return;
    for (uint32_t i = 0; i < queries->worker_count; i++) {
        cast_scratch_free(&queries->workers[i].scratch);
        ARRAY_FREE(queries->workers[i].parts);
    }
    for (uint32_t i = 0; i < queries->task_count; i++) ARRAY_FREE(queries->task_hits[i]);
    free(queries->workers);
    free(queries->task_hits);
    ARRAY_FREE(queries->due);
    free(queries);
}

// False for a part that the query passes over.
static bool place_part(const Asking *asking, uint32_t index, PlacedShape *placed) {
    const Scene *scene = asking->queries->scene;
    const ScenePart *part = &scene->parts.items[index];
    const SceneBody *body = &scene->bodies.items[part->body];
    if (body->trigger || part->body == asking->query->body || index_set_has(asking->query->ignore, body->layer))
        return false;
    BodyView view = rigid_view(asking->queries->rigid, part->body);
    *placed = (PlacedShape){&scene->geometries.items[part->geometry], world_pose_mul(view.end, part->pose)};
    return !view.disabled;
}

static void add_hit(const Asking *asking, QueryHit hit) {
    if (!ARRAY_PUSH(*asking->hits, hit)) asking->worker->scratch.failed = true;
}

static void ask_overlap(const Asking *asking, Bounds box) {
    QueryWorker *worker = asking->worker;
    worker->parts.count = 0;
    if (!broad_query_box(rigid_broad_phase(asking->queries->rigid), bounds_at(asking->shape.pose.position, box),
                         &worker->parts))
        worker->scratch.failed = true;
    uint32_t last_body = NO_INDEX;
    for (size_t i = 0; i < worker->parts.count; i++) {
        uint32_t part = worker->parts.items[i], body = asking->queries->scene->parts.items[part].body;
        PlacedShape target;
        if (body == last_body || !place_part(asking, part, &target)) continue;
        if (!cast_overlap(&worker->scratch, asking->shape, target)) continue;
        add_hit(asking, (QueryHit){.body = body});
        last_body = body;
    }
}

// During a cast, a hit's `query` holds its part: parts rise with their bodies, and settle every tie.
static int by_distance(const void *first, const void *second) {
    const QueryHit *a = first, *b = second;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    return (a->query > b->query) - (a->query < b->query);
}

static int by_body(const void *first, const void *second) {
    const QueryHit *a = first, *b = second;
    return a->body == b->body ? by_distance(a, b) : a->body < b->body ? -1 : 1;
}

static float cast_at_part(void *context, uint32_t part) {
    const Asking *asking = context;
    const Query *query = asking->query;
    CastScratch *scratch = &asking->worker->scratch;
    PlacedShape target;
    if (!place_part(asking, part, &target)) return 1;
    CastHit cast =
        asking->shape.geometry
            ? cast_sweep(scratch, asking->shape, asking->direction, query->distance, target)
            : cast_ray(scratch, asking->shape.pose.position, asking->direction, query->distance, target);
    if (!cast.found) return 1;
    QueryHit hit = {part, asking->queries->scene->parts.items[part].body, cast.distance, cast.position,
                    cast.normal};
    if (query->all || asking->hits->count == asking->first)
        add_hit(asking, hit);
    else if (by_distance(&hit, &asking->hits->items[asking->first]) < 0)
        asking->hits->items[asking->first] = hit;
    return query->all
               ? 1
               : (float)(((double)hit.distance - asking->stretch_start) / asking->stretch_length) + TIE_MARGIN;
}

static void keep_nearest_of_each_body(const Asking *asking) {
    size_t count = asking->hits->count - asking->first, kept = 1;
    if (count < 2) return;
    QueryHit *hits = asking->hits->items + asking->first;
    qsort(hits, count, sizeof *hits, by_body);
    for (size_t i = 1; i < count; i++)
        if (hits[i].body != hits[kept - 1].body) hits[kept++] = hits[i];
    qsort(hits, kept, sizeof *hits, by_distance);
    asking->hits->count = asking->first + kept;
}

static void ask_cast(Asking *asking, Bounds box) {
    const Broad *broad = rigid_broad_phase(asking->queries->rigid);
    DVec3 direction = dvec3_from(asking->direction);
    double left = (double)float_min(asking->query->distance, GEOMETRY_PLANE_REACH), start = 0,
           length = FIRST_STRETCH;
    do {
        asking->stretch_start = start;
        asking->stretch_length = length;
        Bounds from = bounds_at(dvec3_add(asking->shape.pose.position, dvec3_scale(direction, start)), box);
        if (left > start && left - start < length) asking->stretch_length = left - start;
        broad_walk_path(broad, from, vec3_from(dvec3_scale(direction, asking->stretch_length)), cast_at_part,
                        asking);
        if (!asking->query->all && asking->hits->count > asking->first)
            left = (double)asking->hits->items[asking->first].distance;
        start += length;
        length *= STRETCH_GROWTH;
    } while (start <= left);
    keep_nearest_of_each_body(asking);
}

static void ask(const Queries *queries, uint32_t index, QueryWorker *worker, QueryHitArray *hits) {
    const Query *query = &queries->scene->queries.items[index];
    Asking asking = {
        queries, query, worker, hits, hits->count, {NULL, query->origin}, .direction = query->direction};
    if (query->body != NO_INDEX) {
        WorldPose frame = rigid_view(queries->rigid, query->body).end;
        asking.shape.pose =
            (WorldPose){dvec3_add(frame.position, quat_rotate_far(frame.orientation, query->origin.position)),
                        quat_mul(frame.orientation, query->origin.orientation)};
        asking.direction = quat_rotate(frame.orientation, query->direction);
    }
    Bounds box = {0};
    if (query->kind != QUERY_RAYCAST) {
        asking.shape.geometry = &queries->scene->geometries.items[query->geometry];
        box = geometry_bounds(asking.shape.geometry, asking.shape.pose.orientation);
    }
    if (query->kind == QUERY_OVERLAP)
        ask_overlap(&asking, box);
    else
        ask_cast(&asking, box);
    if (hits->count == asking.first) add_hit(&asking, (QueryHit){.body = NO_INDEX});
    for (size_t i = asking.first; i < hits->count; i++) hits->items[i].query = index;
}

static void ask_some(void *context, uint32_t task, uint32_t worker) {
    const Queries *queries = context;
    TaskRange range = tasks_range(task, queries->due.count, QUERIES_PER_TASK);
    queries->task_hits[task].count = 0;
    for (uint32_t i = range.begin; i < range.end; i++)
        ask(queries, queries->due.items[i], &queries->workers[worker], &queries->task_hits[task]);
}

bool queries_run(Queries *queries, const Rigid *rigid, uint32_t step, QueryHitArray *hits) {
    queries->rigid = rigid;
    queries->due.count = hits->count = 0;
    for (uint32_t i = 0; i < queries->scene->queries.count; i++) {
        const Query *query = &queries->scene->queries.items[i];
        bool due = query->every ? step % query->every == 0 : step == query->step;
        if (due && !ARRAY_PUSH(queries->due, i)) return false;
    }
    uint32_t task_count = tasks_needed(queries->due.count, QUERIES_PER_TASK);
    tasks_run(queries->tasks, task_count, ask_some, queries);
    for (uint32_t i = 0; i < queries->worker_count; i++)
        if (queries->workers[i].scratch.failed) return false;
    for (uint32_t task = 0; task < task_count; task++)
        for (size_t i = 0; i < queries->task_hits[task].count; i++)
            if (!ARRAY_PUSH(*hits, queries->task_hits[task].items[i])) return false;
    return true;
}
