#include <criterion/criterion.h>
#include <stdio.h>

#include "formats/text.h"
#include "sim/collision/cast.h"
#include "sim/world.h"
#include "tests/sim/collision/random_shapes.h"
#include "tests/support/scenario.h"

typedef struct Asked {
    Scenario scenario;
    Tasks *tasks;
    World *world;
} Asked;

static void start(Asked *asked, const char *yaml, uint32_t threads) {
    Error error = {0};
    *asked = (Asked){.scenario = test_load(yaml), .tasks = tasks_create(threads)};
    asked->world = world_create(&asked->scenario.scene, isa_fastest(), asked->tasks, &error);
    cr_assert_not_null(asked->world, "%s", error_message(&error));
}

static void step(Asked *asked, int steps) {
    Error error = {0};
    while (steps-- > 0) cr_assert(world_step(asked->world, &error), "%s", error_message(&error));
}

static void finish(Asked *asked) {
    world_destroy(asked->world);
    tasks_destroy(asked->tasks);
    scenario_free(&asked->scenario);
}

// Compares the step's hits, written as "QUERY:BODY@DISTANCE " each.
static void expect_hits(const Asked *asked, const char *expected) {
    const Scene *scene = &asked->scenario.scene;
    QueryHitArray hits = world_report(asked->world)->hits;
    char text[512] = "";
    for (size_t i = 0, used = 0; i < hits.count && used < sizeof text; i++) {
        QueryHit hit = hits.items[i];
        used += (size_t)snprintf(text + used, sizeof text - used, "%s:%s@%.2f ",
                                 scene->queries.items[hit.query].name,
                                 hit.body == NO_INDEX ? "" : scene->bodies.items[hit.body].name, hit.distance);
    }
    cr_expect_str_eq(text, expected);
}

Test(scene_queries, pass_over_what_they_should_and_hit_a_body_once) {
    Asked asked;
    start(
        &asked,
        "steps: 1\n"
        "static:\n"
        "  - {name: gate, box: {size: [1, 1, 1]}, position: [2, 0, 0], trigger: true}\n"
        "  - {name: glass, box: {size: [1, 1, 1]}, position: [4, 0, 0], layer: clear}\n"
        "  - {name: twin_b, box: {size: [1, 1, 1]}, position: [20, 0, 0]}\n"
        "  - {name: twin_a, box: {size: [1, 1, 1]}, position: [20, 0, 0]}\n"
        "  - {name: far, sphere: {radius: 1}, position: [50000, 0, 0]}\n"
        "  - name: pair\n"
        "    parts: [{sphere: {radius: 1}, position: [12, 0, 0]}, {sphere: {radius: 1}, position: [9, 0, 0]}]\n"
        "queries:\n"
        "  - {name: a, at: 0, raycast: {origin: [0, 0, 0], direction: [1, 0, 0], distance: 1e9, all: true}}\n"
        "  - {name: b, at: 0, ignore: [clear], raycast: {origin: [0, 0, 0], direction: [1, 0, 0], distance: "
        "99}}\n"
        "  - {name: c, at: 0, raycast: {origin: [0, 0, 0], direction: [1, 0, 0], distance: 3}}\n"
        "  - {name: d, at: 0, sweep: {origin: [15, 0, 0], direction: [1, 0, 0], distance: 9, sphere: {radius: "
        "1}}}\n"
        "  - {name: e, at: 0, overlap: {origin: [7, 0, 0], box: {size: [12, 1, 1]}}}\n"
        "  - {name: f, at: 0, raycast: {origin: [30, 0, 0], direction: [1, 0, 0], distance: 1e6}}\n",
        1);
    expect_hits(&asked,
                "a:glass@3.50 a:pair@8.00 a:twin_a@19.50 a:twin_b@19.50 a:far@49999.00 b:pair@8.00 c:@0.00 "
                "d:twin_a@3.50 e:glass@0.00 e:pair@0.00 f:far@49969.00 ");
    finish(&asked);
}

Test(scene_queries, follow_their_body_and_keep_their_times) {
    Asked asked;
    start(&asked,
          "steps: 4\nrate: 1\ngravity: [0, 0, 0]\n"
          "static: [{name: ground, plane: {}}]\n"
          "kinematic: [{name: drone, sphere: {radius: 1}, position: [0, 10, 0], rotation: [0, 0, -90], "
          "velocity: [0, 1, 0]}]\n"
          "dynamic: [{name: crate, box: {size: [2, 2, 2]}, position: [0, 3, 0]}]\n"
          "timeline: [{at: 2, target: crate, enable: false}]\n"
          "queries:\n"
          "  - {name: down, every: 2, body: drone, raycast: {origin: [0.5, 0, 0], direction: [1, 0, 0], "
          "distance: 50}}\n"
          "  - {name: once, at: 1, overlap: {origin: [0, 11, 0], sphere: {radius: 0.1}}}\n",
          1);
    const char *const expected[] = {"down:crate@5.50 ", "once:drone@0.00 ", "down:crate@7.50 ", "",
                                    "down:ground@13.50 "};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        step(&asked, i > 0);
        expect_hits(&asked, expected[i]);
    }
    finish(&asked);
}

static void add_query(Text *yaml, uint64_t *seed, int number) {
    static const char *const SHAPES[] = {"sphere: {radius: 0.4}", "box: {size: [1, 0.3, 0.6]}",
                                         "capsule: {radius: 0.2, length: 1}"};
    Vec3 at = some_vector(seed, 0, 6), to = some_direction(seed);
    const char *shape = SHAPES[number / 3 % 3], *all = number % 2 ? "true" : "false";
    text_format(yaml, "  - {name: q%d, every: 10, ", number);
    if (number % 3 == 0) {
        text_format(yaml, "overlap: {origin: [%g, %g, %g], %s}}\n", at.x, at.y, at.z, shape);
        return;
    }
    text_format(yaml, "%s: {%s%s", number % 3 == 1 ? "raycast" : "sweep", number % 3 == 1 ? "" : shape,
                number % 3 == 1 ? "" : ", ");
    text_format(yaml, "origin: [%g, %g, %g], direction: [%g, %g, %g], distance: 8, all: %s}}\n", at.x, at.y,
                at.z, to.x, to.y, to.z, all);
}

// The distance at which a query meets a body of one part; infinite for none.
static float slow_distance(const Asked *asked, const Query *query, uint32_t body, CastScratch *scratch) {
    const Scene *scene = &asked->scenario.scene;
    const Geometry *geometries = scene->geometries.items;
    PlacedShape target = {&geometries[scene->parts.items[body].geometry], world_body(asked->world, body).pose};
    PlacedShape shape = {query->kind == QUERY_RAYCAST ? NULL : &geometries[query->geometry], query->origin};
    if (query->kind == QUERY_OVERLAP) return cast_overlap(scratch, shape, target) ? 0 : INFINITY;
    CastHit hit = query->kind == QUERY_SWEEP
                      ? cast_sweep(scratch, shape, query->direction, query->distance, target)
                      : cast_ray(scratch, shape.pose.position, query->direction, query->distance, target);
    return hit.found ? hit.distance : INFINITY;
}

static void compare_with_every_body(const Asked *asked) {
    const Scene *scene = &asked->scenario.scene;
    const QueryHit *hit = world_report(asked->world)->hits.items,
                   *end = hit + world_report(asked->world)->hits.count;
    CastScratch scratch = {.isa = isa_fastest()};
    for (uint32_t index = 0; index < scene->queries.count; index++) {
        const Query *query = &scene->queries.items[index];
        size_t expected = 0, found = 0;
        float nearest = INFINITY;
        for (uint32_t body = 0; body < scene->bodies.count; body++) {
            float distance = slow_distance(asked, query, body, &scratch);
            expected += isfinite(distance) != 0;
            nearest = fminf(nearest, distance);
        }
        cr_assert(hit < end && hit->query == index && (!expected || fabsf(hit->distance - nearest) < 1e-3F));
        for (; hit < end && hit->query == index; hit++) found += hit->body != NO_INDEX;
        cr_assert_eq(found, query->all || query->kind == QUERY_OVERLAP ? expected : expected > 0, "%s",
                     query->name);
    }
    cast_scratch_free(&scratch);
}

Test(scene_queries, find_what_asking_every_body_finds_under_each_broad_phase) {
    static const char *const METHODS[] = {"auto", "sap", "mbp", "abp"};
    for (uint64_t method = 0, seed = 9; method < COUNT_OF(METHODS); method++) {
        Text yaml = {0};
        text_format(&yaml, "steps: 20\nsolver: {broadphase: %s}\nstatic: [{plane: {}}]\ndynamic:\n",
                    METHODS[method]);
        text_add(
            &yaml,
            "  - {box: {size: [0.8, 0.5, 0.6]}, position: [0, 1, 0], velocity: [2, 0, 0],\n"
            "     repeat: {count: [4, 4, 4], spacing: [1.5, 1.5, 1.5], random_rotation: true}}\nqueries:\n");
        for (int number = 0; number < 72; number++) add_query(&yaml, &seed, number);
        Asked asked;
        start(&asked, text_string(&yaml), 3);
        for (int round = 0; round < 3; round++) {
            step(&asked, round ? 10 : 0);
            compare_with_every_body(&asked);
        }
        finish(&asked);
        text_free(&yaml);
    }
}
