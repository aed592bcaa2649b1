// Bounces and friction, under each solver and friction model.
#include "tests/support/trial.h"

static const char *const SOLVERS[] = {
    "solver: {type: tgs}\n",
    "solver: {friction: one_directional}\n",
    "solver: {friction: two_directional}\n",
    "rate: 240\nsolver: {type: pgs}\n",
    "rate: 240\nsolver: {type: pgs, friction: one_directional}\n",
    "rate: 240\nsolver: {type: pgs, friction: two_directional}\n",
};
#define EACH_SOLVER(solver)                                                                                    \
    for (const char *const *solver = SOLVERS; solver < SOLVERS + COUNT_OF(SOLVERS); solver++)

Test(rigid_contact, every_solid_comes_to_rest_on_every_floor) {
    static const char *const floors[] = {
        "plane: {}",
        "box: {size: [6, 1, 6]}, position: [0, -0.5, 0]",
        "cylinder: {radius: 3, length: 1}, position: [0, -0.5, 0]",
        "heightfield: {size: [3, 3], heights: [[0, 0, 0], [0, 0, 0], [0, 0, 0]]}",
        "mesh: {vertices: [[-3, 0, -3], [3, 0, -3], [3, 0, 3], [-3, 0, 3]], triangles: [[0, 2, 1], [0, 3, 2]]}",
    };
    for (size_t floor = 0; floor < COUNT_OF(floors); floor++) {
        for (int kind = 0; kind < SOLID_KINDS; kind++) {
            TRIAL(t,
                  "static: [{%s}]\ndynamic: [{name: b, %s, position: [0.1, 0.6, 0.05], rotation: [%d, 25, 0]}]",
                  floors[floor], trial_solid(kind, 0.5).text, kind == SOLID_CAPSULE ? 90 : 0);
            trial_run(t, 1.5);
            expect_vector(t, "resting place", trial_position(t, "b"),
                          (DVec3){0.1, kind == SOLID_CAPSULE ? 0.2 : 0.25, 0.05}, 0.002);
            expect_that(t, "asleep", trial_body(t, "b").asleep);
        }
    }
}

Test(rigid_contact, a_bounce_reaches_the_square_of_the_restitution) {
    EACH_SOLVER(solver) {
        for (int tenths = 3; tenths <= 9; tenths += 3) {
            double restitution = tenths / 10.0, highest = 0;
            TRIAL(t,
                  "%s" GROUND "materials: [{name: default, restitution: %g}]\n"
                  "dynamic: [{name: b, sphere: {radius: 0.1}, position: [0, 2.1, 0]}]",
                  *solver, restitution);
            trial_run(t, 0.7);
            while (trial_step(t, 1.5)) highest = fmax(highest, trial_position(t, "b").y - 0.1);
            expect_near(t, "height of the bounce from 2 m", highest, 2 * restitution * restitution, 0.012);
        }
    }
}

Test(rigid_contact, an_impact_under_the_threshold_does_not_bounce) {
    for (int threshold = 1; threshold <= 3; threshold += 2) {
        TRIAL(t,
              WEIGHTLESS GROUND
              "solver: {bounce_threshold: %d}\nmaterials: [{name: default, restitution: 0.5}]\n"
              "dynamic: [{name: b, sphere: {radius: 0.1}, position: [0, 0.3, 0], velocity: [0, -2, 0]}]",
              threshold);
        trial_run(t, 0.5);
        expect_near(t, "speed of the rebound", trial_velocity(t, "b").y, threshold < 2, 0.02);
    }
}

Test(rigid_contact, two_balls_share_momentum_by_newtons_rule) {
    EACH_SOLVER(solver) {
        for (int halves = 0; halves <= 2; halves++) {
            double restitution = halves / 2.0, shared = (2 * 5 - 3 * 1) / 5.0;
            TRIAL(t,
                  "%s" WEIGHTLESS "materials: [{name: default, restitution: %g}]\ndynamic:\n"
                  "- {name: a, sphere: {radius: 0.2}, mass: 2, velocity: [5, 0, 0]}\n"
                  "- {name: b, sphere: {radius: 0.3}, mass: 3, position: [1.03, 0, 0], velocity: [-1, 0, 0]}",
                  *solver, restitution);
            trial_run(t, 0.3);
            expect_near(t, "first ball's speed", trial_velocity(t, "a").x, shared - restitution * 3.6, 0.03);
            expect_near(t, "momentum", trial_momentum(t).x, 7, 1e-4);
        }
    }
}

Test(rigid_contact, a_glancing_blow_keeps_both_momenta) {
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        TRIAL(
            t,
            WEIGHTLESS
            "materials: [{name: default, restitution: 0.4}]\ndynamic:\n"
            "- {name: a, %s, mass: 2, position: [-1, 0.2, 0.1], rotation: [10, 20, 30], velocity: [4, 0, 0]}\n"
            "- {name: b, %s, mass: 5, rotation: [40, 0, 15], angular_velocity: [0, 90, 30]}",
            trial_solid(kind, 0.4).text, trial_solid((kind + 3) % SOLID_KINDS, 0.6).text);
        DVec3 angular = trial_angular_momentum(t);
        double energy = trial_energy(t);
        trial_run(t, 0.6);
        expect_above(t, "speed of the body that was hit", trial_speed(t, "b"), 0.5);
        expect_vector(t, "momentum", trial_momentum(t), (DVec3){8, 0, 0}, 1e-4);
        expect_vector(t, "angular momentum", trial_angular_momentum(t), angular, 0.05 * dvec3_length(angular));
        expect_below(t, "energy", trial_energy(t), energy);
    }
}

Test(rigid_contact, materials_combine_by_the_later_mode) {
    const struct {
        const char *first, *second;
        double value;
    } cases[] = {{"average", "average", 0.6},
                 {"min", "average", 0.4},
                 {"min", "multiply", 0.32},
                 {"max", "multiply", 0.8},
                 {"average", "max", 0.8}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(t,
              "materials:\n"
              "- {name: floor, dynamic_friction: 0.4, restitution: 0.4, friction_combine: %s, "
              "restitution_combine: %s}\n"
              "- {name: default, dynamic_friction: 0.8, restitution: 0.8, friction_combine: %s, "
              "restitution_combine: %s}\n"
              "static: [{plane: {}, material: floor}]\ndynamic:\n"
              "- {name: puck, box: {size: [1, 0.1, 1]}, position: [0, 0.05, 0], velocity: [6, 0, 0]}\n"
              "- {name: ball, sphere: {radius: 0.1}, position: [0, 1, 5], velocity: [0, -5, 0], gravity_scale: "
              "0}",
              cases[i].first, cases[i].first, cases[i].second, cases[i].second);
        trial_run(t, 0.5);
        expect_near(t, "friction", (6 - trial_velocity(t, "puck").x) / (0.5 * GRAVITY), cases[i].value, 0.003);
        expect_near(t, "restitution", trial_velocity(t, "ball").y / 5, cases[i].value, 0.003);
    }
}

Test(rigid_contact, a_sliding_box_stops_where_coulomb_says) {
    EACH_SOLVER(solver) {
        TRIAL(t,
              "%s" GROUND "materials: [{name: default, static_friction: 0.7, dynamic_friction: 0.3}]\n"
              "dynamic: [{name: b, box: {size: [0.6, 0.2, 0.4]}, position: [0, 0.1, 0], velocity: [4, 0, 0]}]",
              *solver);
        trial_run(t, 2);
        expect_vector(t, "stopping place", trial_position(t, "b"), (DVec3){16 / (0.6 * GRAVITY), 0.1, 0}, 0.02);
    }
}

Test(rigid_contact, patch_friction_is_the_same_in_every_direction) {
    for (int degrees = 0; degrees < 180; degrees += 35) {
        DVec3 way = {cos(degrees * DEGREE), 0, sin(degrees * DEGREE)};
        TRIAL(
            t,
            GROUND
            "dynamic: [{name: b, box: {size: [0.6, 0.2, 0.4]}, position: [0, 0.1, 0], velocity: [%g, 0, %g]}]",
            3 * way.x, 3 * way.z);
        trial_run(t, 1);
        expect_vector(t, "stopping place", trial_position(t, "b"),
                      dvec3_add(dvec3_scale(way, 9 / GRAVITY), (DVec3){0, 0.1, 0}), 0.01);
    }
}

Test(rigid_contact, a_slope_holds_a_box_up_to_the_static_friction) {
    EACH_SOLVER(solver) {
        for (int steep = 0; steep < 2; steep++) {
            double angle = atan(steep ? 0.63 : 0.57);
            TRIAL(t,
                  "%s" GROUND "gravity: [%g, %g, 0]\n"
                  "materials: [{name: default, static_friction: 0.6, dynamic_friction: 0.4}]\n"
                  "dynamic: [{name: b, box: {size: [0.6, 0.2, 0.6]}, position: [0, 0.1, 0]}]",
                  *solver, GRAVITY * sin(angle), -GRAVITY * cos(angle));
            trial_run(t, 1);
            double speed = trial_velocity(t, "b").x;
            // One row along the slip needs some slip to act on.
            double slack = strstr(*solver, "one_directional") ? 0.03 : 0.002;
            if (!steep) expect_near(t, "slip at 95% of the limit", trial_position(t, "b").x, 0, slack);
            trial_run(t, 2);
            expect_near(t, "acceleration", trial_velocity(t, "b").x - speed,
                        steep ? GRAVITY * (sin(angle) - 0.4 * cos(angle)) : 0, 0.01);
        }
    }
}

Test(rigid_contact, a_skidding_ball_rolls_on_at_five_sevenths) {
    EACH_SOLVER(solver) {
        TRIAL(t,
              "%s" GROUND
              "dynamic: [{name: b, sphere: {radius: 0.2}, position: [0, 0.2, 0], velocity: [7, 0, 0]}]",
              *solver);
        trial_run(t, 2);
        expect_near(t, "rolling speed", trial_velocity(t, "b").x, 5, 0.01);
        expect_near(t, "rim speed", -0.2 * trial_spin(t, "b").z, 5, 0.02);
    }
}

Test(rigid_contact, round_bodies_roll_down_a_slope_by_their_inertia) {
    const struct {
        const char *keys;
        double share; // inertia over mass and radius squared
    } cases[] = {{"sphere: {radius: 0.25}", 0.4},
                 {"cylinder: {radius: 0.25, length: 0.1}", 0.5},
                 {"capsule: {radius: 0.25, length: 1}, mass: 16, inertia: [3, 1, 3]", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TRIAL(t,
              GROUND
              "gravity: [2, -9, 0]\ndynamic: [{name: b, %s, position: [0, 0.25, 0], rotation: [90, 0, 0]}]",
              cases[i].keys);
        trial_run(t, 3);
        expect_vector(t, "velocity after 3 s", trial_velocity(t, "b"), (DVec3){6 / (1 + cases[i].share), 0, 0},
                      0.02);
    }
}

Test(rigid_contact, a_box_tips_once_its_weight_leaves_its_base) {
    for (int over = 0; over < 2; over++) {
        TRIAL(t,
              GROUND "gravity: [%g, -10, 0]\nmaterials: [{name: default, static_friction: 1}]\n"
                     "dynamic: [{name: b, box: {size: [0.3, 1, 0.3]}, position: [0, 0.5, 0]}]",
              over ? 3.1 : 2.9);
        trial_run(t, 3);
        expect_near(t, "degrees tipped", trial_angle(t, "b") / DEGREE, over ? 90 : 0, 0.5);
    }
}

Test(rigid_contact, the_contacts_of_a_stack_carry_its_weight) {
    EACH_SOLVER(solver) {
        TRIAL(t,
              "%s" GROUND "record: {contacts: true}\ndynamic: [{name: b, box: {size: [1, 1, 1]}, mass: 4,"
              " position: [0, 0.5, 0], repeat: {count: [1, 3, 1], spacing: 1}}]",
              *solver);
        trial_run(t, 2);
        const Frame *frame = world_frame(t->world);
        double loads[3] = {0};
        for (size_t i = 0; i < frame->contacts.count; i++) {
            ContactState contact = frame->contacts.items[i];
            cr_assert(contact.a < 3 && contact.b == contact.a + 1 && contact.normal.y > 0.999F);
            expect_near(t, "height of a contact", contact.position.y, contact.a, 0.005);
            loads[contact.a] += contact.impulse * t->scenario.scene.rate;
        }
        for (int i = 0; i < 3; i++) expect_near(t, "load", loads[i], (3 - i) * 4 * GRAVITY, 0.5);
        expect_near(t, "points", frame->totals.contacts, 12, 0);
        expect_near(t, "potential energy", frame->totals.potential, 4 * GRAVITY * 4.5, 0.3);
    }
}

static double sinking(const char *solver, const char *keys) {
    TRIAL(t,
          GROUND "solver: {sleep: false, %s}\ndynamic:\n"
                 "- {name: base, box: {size: [1, 1, 1]}, mass: 1, position: [0, 0.5, 0]}\n"
                 "- {name: load, box: {size: [1, 1, 1]}, mass: 20, position: [0, 1.5, 0], %s}",
          solver, keys);
    double deepest = 0;
    while (trial_step(t, 1)) deepest = fmax(deepest, 1.5 - trial_position(t, "load").y);
    return deepest;
}

Test(rigid_contact, more_iterations_make_a_stack_firmer_whoever_asks_for_them) {
    double few = sinking("position_iterations: 4", ""), many = sinking("position_iterations: 32", "");
    cr_expect_lt(many, few / 4);
    cr_expect_eq(sinking("position_iterations: 4", "position_iterations: 32"), many);
    few = sinking("type: pgs, position_iterations: 4", "");
    many = sinking("type: pgs, position_iterations: 64", "");
    cr_expect_lt(many, few / 4);
    cr_expect_eq(sinking("type: pgs, position_iterations: 4", "position_iterations: 64"), many);
    cr_expect_neq(sinking("velocity_iterations: 9", ""), sinking("", ""));
    cr_expect_eq(sinking("velocity_iterations: 9", ""), sinking("", "velocity_iterations: 9"));
}
