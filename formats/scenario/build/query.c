// Makes raycasts, sweeps and overlaps.
#include "formats/scenario/build/builder.h"

static void add_query(Builder *builder, const Entry *entry) {
    const QuerySpec *spec = entry->spec;
    const ProbeSpec *probe = spec->raycast ? spec->raycast : spec->sweep ? spec->sweep : spec->overlap;
    Query query = {
        .name = build_join(builder, "", entry->name),
        .kind = spec->raycast ? QUERY_RAYCAST
                : spec->sweep ? QUERY_SWEEP
                              : QUERY_OVERLAP,
        .step = build_step(builder, spec->at),
        .every = spec->every,
        .body = NO_INDEX,
        .origin = {probe->origin, TURN_OF(probe)},
        .distance = probe->distance,
        .all = probe->all || spec->overlap,
        .geometry = NO_INDEX,
    };
    if (!spec->overlap) query.direction = build_unit(probe->direction);
    if (!spec->raycast) query.geometry = build_shape(builder, (Shape){SOLID_OF(entry->name, probe)});
    if (spec->body) query.body = names_find(builder, &builder->world, PLACE(spec, body), ANY_BODY);
    build_ignored_layers(builder, node_find(spec->node, "ignore"), false, &query.ignore);
    if (query.step > builder->last_step)
        reader_warn(builder->reader, PLACE(spec, at), "this is never asked: the run ends at %g s",
                    builder->last_step / builder->scene->rate);
    if (!ARRAY_PUSH(builder->scene->queries, query)) reader_no_memory(builder->reader);
}

void build_queries(Builder *builder) {
    const Entry *entries = ENTRIES(builder, builder->top->queries, "queries", true);
    for (uint32_t i = 0; entries && i < builder->top->queries.count && !reader_gave_up(builder->reader); i++)
        if (!entries[i].node->damaged) add_query(builder, &entries[i]);
}
