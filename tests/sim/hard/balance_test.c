// The solver takes out energy that comes from nowhere, and must leave what comes from somewhere.
#include "tests/support/trial.h"

Test(hard_balance, a_kinematic_crank_spins_a_flywheel_through_a_high_gear_at_once) {
    TRIAL(t, "kinematic: [{name: crank, sphere: {radius: 0.1}, angular_velocity: [0, 6, 0]}]\n"
             "dynamic: [{name: wheel, cylinder: {radius: 0.5, length: 0.1}, position: [2, 0, 0]}]\njoints:\n"
             "- {name: slow, bodies: [world, crank], revolute: {axis: [0, 1, 0]}}\n- {name: fast, bodies: "
             "[world, wheel], revolute: {axis: [0, 1, 0]}}\n"
             "- {gear: {joints: [slow, fast], ratio: 200}}");
    trial_run(t, 0.1);
    expect_near(t, "spin of the flywheel", trial_spin(t, "wheel").y, 1200 * DEGREE, 0.05);
}

Test(hard_balance, a_kinematic_ram_lifts_a_weight_at_the_long_end_of_a_lever) {
    TRIAL(t,
          "kinematic: [{name: ram, sphere: {radius: 0.05}, position: [-0.2, -1, 0], velocity: [0, -0.1, 0]}]\n"
          "dynamic:\n- {name: lever, box: {size: [4.4, 0.1, 0.1]}, mass: 2, position: [1.8, 0, 0]}\n- {name: "
          "load, sphere: {radius: 0.1}, mass: 2000, position: [4, 0, 0]}\n"
          "joints:\n- {bodies: [world, lever], anchor: [0, 0, 0], revolute: {axis: [0, 0, 1]}}\n- {bodies: "
          "[lever, load], fixed: {}}\n"
          "- {bodies: [ram, lever], anchor: [-0.2, -1, 0], distance: {end: [-0.2, 0, 0]}}");
    trial_run(t, 0.2);
    expect_near(t, "height of the weight", trial_position(t, "load").y, 0.4, 0.002);
    expect_near(t, "its speed upwards", trial_velocity(t, "load").y, 2, 0.01);
}

Test(hard_balance, a_wound_spring_gives_back_all_that_it_holds) {
    TRIAL(t, WEIGHTLESS "dynamic: [{name: b, sphere: {radius: 0.1}, mass: 4}]\n"
                        "joints: [{bodies: [world, b], prismatic: {axis: [1, 0, 0], drive: {position: 2, "
                        "stiffness: 4, max_force: 6}}}]");
    double fastest = 0;
    while (trial_step(t, 2.5)) fastest = fmax(fastest, trial_speed(t, "b"));
    expect_near(t, "top speed", fastest, sqrt(2 * (6 * 0.5 + 4 * 1.5 * 1.5 / 2) / 4), 0.005);
}

Test(hard_balance, a_sprung_floor_throws_a_ball_back) {
    TRIAL(t, GROUND "dynamic: [{name: b, sphere: {radius: 0.5}, mass: 10, position: [0, 1, "
                    "0]}]\ncontact_rules: [{between: [ground, b], stiffness: 2000}]");
    double highest = 0;
    while (trial_step(t, 1.2))
        if (trial_time(t) > 0.6) highest = fmax(highest, trial_position(t, "b").y);
    expect_near(t, "height of the bounce", highest, 0.97, 0.03);
}

Test(hard_balance, a_stack_that_lands_on_ice_keeps_its_speed_along_it) {
    TRIAL(t, GROUND SLIPPERY "dynamic: [{name: b, box: {size: [0.5, 0.2, 0.5]}, position: [0, 2, 0], velocity: "
                             "[3, 0, 1], repeat: {count: [1, 8, 1], spacing: 0.2}}]");
    double mass = 8 * 50;
    trial_run(t, 1.5);
    DVec3 momentum = trial_momentum(t);
    expect_vector(t, "mean velocity along the ice", (DVec3){momentum.x / mass, 0, momentum.z / mass},
                  (DVec3){3, 0, 1}, 0.01);
}

Test(hard_balance, small_elastic_solids_that_spin_past_their_contacts_gain_nothing) {
    for (int kind = SOLID_BOX; kind < SOLID_KINDS; kind++) {
        TRIAL(t,
              GROUND "materials: [{name: default, restitution: 1, dynamic_friction: 0}]\n"
                     "dynamic: [{name: b, %s, position: [0, 0.5, 0], rotation: [%d, 40, 75]}]",
              trial_solid(kind, 0.03).text, 17 * kind);
        double start = trial_energy(t), most = 0;
        while (trial_step(t, 5)) most = fmax(most, trial_energy(t));
        expect_below(t, "largest share of the starting energy", most / start, 1.02);
    }
}
