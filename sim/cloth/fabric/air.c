// The wind that a group of fabrics feels: its mean, and eddies that it carries along.
#include "sim/cloth/fabric/state.h"

#include "sim/base/hash.h"

// In metres. The amplitudes grow with the cube roots, as Kolmogorov's do, and their squares add up to 6: so
// each component of the sum has a mean square of 1.
static const float WAVELENGTHS[EDDY_COUNT] = {0.4F, 0.7F, 1.2F, 2, 3.5F, 6};
static const float AMPLITUDES[EDDY_COUNT] = {0.586F, 0.706F, 0.845F, 1.002F, 1.208F, 1.445F};
// An eddy also changes as if it drifted at this share of the wind's speed.
#define EDDY_DRIFT 0.3

static Vec3 random_direction(uint64_t *random) {
    for (;;) {
        Vec3 point = {0};
        point.x = (float)random_between(random, -1, 1);
        point.y = (float)random_between(random, -1, 1);
        point.z = (float)random_between(random, -1, 1);
        if (vec3_length(point) <= 1 && vec3_length(point) > 0.1F) return vec3_normalize_or(point, point);
    }
}

// Eddies go by the wind, or by the air that streams past a cloth's pins: a flag on a car flies as on a pole.
// A fall makes none, so that a canopy has its terminal speed.
static float stream_speed(const FabricGroup *group) {
    float speed = vec3_length(group->air.wind);
    Vec3 down = vec3_normalize_or(group->space.feedback->around->gravity, (Vec3){0});
    for (size_t i = 0; i < group->space.layers.count; i++) {
        const ContactLayer *layer = group->space.layers.items[i];
        if (!layer->source->in_air || !layer->held.count) continue;
        Row sum = {0};
        for (size_t k = 0; k < layer->held.count; k++) sum += group->space.nodes.velocity[layer->held.items[k]];
        Vec3 travel = row_vector(sum / (float)layer->held.count);
        speed = float_max(
            speed, vec3_distance(group->air.wind, vec3_add_scaled(travel, down, -vec3_dot(travel, down))));
    }
    return speed;
}

void air_set_wind(FabricGroup *group) {
    const Surroundings *around = group->space.feedback->around;
    double rate = around->scene->rate;
    float share = space_step_share(&group->space, group->space.time);
    double time = ((double)around->step + (double)share) / rate;
    group->air.wind = surroundings_wind(around, share);
    group->air.density = around->wind.density;
    float speed = stream_speed(group) * around->wind.turbulence;
    group->air.eddy_count = speed > 0 ? EDDY_COUNT : 0;
    uint64_t random = around->scene->seed;
    DVec3 mean = dvec3_from(around->wind.velocity);
    for (uint32_t i = 0; i < group->air.eddy_count; i++) {
        Vec3 along = random_direction(&random), wave = vec3_scale(along, 1 / WAVELENGTHS[i]);
        // Across its own wave, so that the air is nowhere compressed.
        Vec3 across =
            vec3_normalize_or(vec3_cross(along, random_direction(&random)), vec3_perpendicular(along));
        double turns = random_between(&random, 0, 1) +
                       dvec3_dot(dvec3_from(wave), dvec3_sub(group->space.origin, dvec3_scale(mean, time))) +
                       EDDY_DRIFT * dvec3_length(mean) * time / (double)WAVELENGTHS[i];
        group->air.eddies[i] =
            (Eddy){wave, vec3_scale(across, AMPLITUDES[i] * speed), (float)(turns - floor(turns))};
    }
}

// In one period the air takes only a part of the cloth's speed through it, and passes only a part of a
// triangle.
float air_longest_period(const FabricGroup *group, const FabricCloth *cloth, float speed) {
    const SceneCloth *source = cloth->layer.source;
    Wind wind = group->space.feedback->around->wind;
    if (cloth->holds.count) speed *= 1 + wind.turbulence;
    speed += vec3_length(wind.velocity) * (1 + wind.gust_strength) * (1 + wind.turbulence);
    float rate = wind.density / 2 * speed * (source->drag + source->lift) / cloth->law.lightest;
    if (!source->in_air || !(rate > 0)) return INFINITY;
    return float_min(FABRIC_MOST_DRAG / rate,
                     sqrtf(FABRIC_MOST_DRAG * cloth->layer.mean_edge / (rate * speed)));
}
