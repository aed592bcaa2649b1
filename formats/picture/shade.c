// Each pixel first gets one ray from the eye, one to the sun and a few to the sky. Those to the sun and the sky
// differ over a 4 by 4 pattern, so that a pixel's neighbours hold all the directions between them (Keller and
// Heidrich 2001). The sky's light is then the mean over the neighbours on the same surface, and only a pixel at
// the edge of a prop or a shadow takes more rays.
#include "formats/picture/shade.h"

#include "formats/drawing/color.h"
#include "formats/picture/trace.h"
#include "sim/math/functions.h"

enum {
    PATTERN_SIDE = 4,
    PATTERN = PATTERN_SIDE * PATTERN_SIDE,
    SKY_RAYS = 3,
    APRON = PATTERN_SIDE / 2,
    TILE = 64,
    PADDED = TILE + 2 * APRON,
    TONES = 4096, // steps of linear light, fine enough for the darkest sRGB bytes
};

#define FAR_AWAY 1e30F
#define SUN_RADIUS 0.022  // radians; it makes shadows soft
#define SAME_SURFACE 0.9F // the cosine of the largest angle between its normals
#define SQUARE_CONTRAST 0.07F
#define GROUND_GAIN 1.75F // dark ground is lightened, and pale ground kept from burning out
#define GROUND_ROLL_OFF 1.5F
#define PALEST 0.76F          // a paler colour would burn out in the sun, and lose its folds
#define BACK_BRIGHTNESS 0.72F // of a cloth's back
#define MARK_BRIGHTNESS 0.66F // of a box's edges, and of the patches that show a round body turn
#define LINE_PIXELS 0.9F
#define HAZE_START 1.3F // in distances of the camera
#define HAZE_DEPTH 2.2F

static const Vec3 SUNLIGHT = {0.80F, 0.75F, 0.66F}, SKYLIGHT = {0.50F, 0.55F, 0.64F};
static const Vec3 GROUNDLIGHT = {0.36F, 0.34F, 0.32F};
static const Vec3 HORIZON = {0.84F, 0.87F, 0.91F}, ZENITH = {0.52F, 0.64F, 0.82F},
                  NADIR = {0.56F, 0.61F, 0.68F};

// What one ray from the eye finds.
typedef struct Sight {
    RayHit hit;
    const Prop *glass; // in front of it
    Vec3 direction, glass_normal;
    float sun, sky; // the share of each that reaches it
    bool marked, glass_marked;
} Sight;

typedef struct Painter {
    const Shot *shot;
    const Canvas *canvas;
    Vec3 sun, suns[PATTERN], skies[PATTERN * SKY_RAYS]; // the last are about +Z
    uint8_t tones[TONES];
    Sight *sights; // a padded tile for each worker
} Painter;

Vec3 shade_sun(const Camera *camera) {
    Vec3 behind = vec3_cross(camera->right, camera->zenith);
    Vec3 way = vec3_add_scaled(vec3_add_scaled(camera->zenith, camera->right, -0.7F), behind, 0.42F);
    return vec3_scale(way, 1 / vec3_length(way));
}

// Points that cover the unit disc evenly, as a sunflower's seeds do; z lifts them on to the hemisphere.
static Vec3 seed(uint32_t index, uint32_t count) {
    SineCosine turn = math_sine_cosine(index * MATH_PI * (3 - sqrt(5)));
    double area = (index + 0.5) / count;
    return vec3_from((DVec3){sqrt(area) * turn.cosine, sqrt(area) * turn.sine, sqrt(1 - area)});
}

static Vec3 about(Vec3 axis, Vec3 local) {
    Vec3 across = vec3_perpendicular(axis);
    return mat3_apply((Mat3){across, vec3_cross(axis, across), axis}, local);
}

static void prepare(Painter *painter) {
    painter->sun = shade_sun(&painter->shot->camera);
    for (uint32_t i = 0; i < PATTERN; i++) {
        Vec3 spot = vec3_scale(seed(i, PATTERN), (float)SUN_RADIUS);
        painter->suns[i] = vec3_normalize_or(about(painter->sun, (Vec3){spot.x, spot.y, 1}), painter->sun);
    }
    for (uint32_t i = 0; i < COUNT_OF(painter->skies); i++) painter->skies[i] = seed(i, PATTERN * SKY_RAYS);
    for (uint32_t tone = 0, byte = 0; tone < TONES; tone++) {
        float light = (float)tone / (TONES - 1);
        while (byte < UINT8_MAX && 2 * light > color_linear(byte).z + color_linear(byte + 1).z) byte++;
        painter->tones[tone] = (uint8_t)byte;
    }
}

// A box has lines along its edges, which tell it from its neighbours in a wall.
static bool is_marked(const Camera *camera, const RayHit *hit) {
    const Prop *prop = hit->prop;
    if (!prop || !prop->geometry) return false;
    Vec3 local = mat3_apply_transposed(prop->axes, vec3_sub(hit->point, prop->position));
    if (prop->geometry->kind == GEOMETRY_BOX) {
        Vec3 half = prop->geometry->half_size, inside = vec3_sub(half, vec3_abs(local));
        float line = float_min(LINE_PIXELS * hit->distance * camera->pixel_slope, vec3_smallest(half) / 4);
        return (inside.x < line) + (inside.y < line) + (inside.z < line) >= 2;
    }
    return !prop->scenery && ((prop->geometry->kind == GEOMETRY_SPHERE && local.x * local.y * local.z > 0) ||
                              (prop->geometry->kind == GEOMETRY_CYLINDER && local.x * local.z > 0));
}

static Sight look(const Painter *painter, float x, float y, uint32_t turn) {
    const Props *props = painter->shot->props;
    Ray ray = {painter->shot->camera.eye, camera_direction(&painter->shot->camera, x, y)};
    Sight sight = {.hit = trace_nearest(props, ray, FAR_AWAY, false), .direction = ray.direction};
    if (props->has_glass) {
        RayHit glass = trace_nearest(props, ray, sight.hit.distance, true);
        sight.glass = glass.prop;
        sight.glass_normal = glass.normal;
        sight.glass_marked = is_marked(&painter->shot->camera, &glass);
    }
    if (!sight.hit.prop) return sight;
    sight.marked = is_marked(&painter->shot->camera, &sight.hit);
    if (vec3_dot(sight.hit.normal, painter->sun) > 0)
        sight.sun = trace_is_blocked(props, &sight.hit, painter->suns[turn], FAR_AWAY) ? 0 : 1;
    return sight;
}

// The rays differ in length too, so that the shade fades with distance. The ground sends some light back.
static float open_sky(const Painter *painter, const RayHit *hit, uint32_t turn) {
    const Props *props = painter->shot->props;
    float open = 0;
    for (uint32_t i = 0; i < SKY_RAYS; i++) {
        uint32_t index = i * PATTERN + turn;
        Vec3 direction = about(hit->normal, painter->skies[index]);
        float reach = painter->shot->crevice * (float)(index * 5 % PATTERN + 4) / PATTERN;
        open += trace_is_blocked(props, hit, direction, reach)       ? 0.15F
                : trace_planes(props, hit, direction, reach) < reach ? 0.5F
                                                                     : 1;
    }
    return open / SKY_RAYS;
}

static bool on_one_surface(const RayHit *a, const RayHit *b) {
    return a->prop == b->prop && (!a->prop || vec3_dot(a->normal, b->normal) > SAME_SURFACE);
}

// The window's rim counts half, which gives every place in the pattern the same weight.
static float mean_sky(const Painter *painter, const Sight *middle, const RayHit *hit) {
    static const float WEIGHTS[2 * APRON + 1] = {1, 2, 2, 2, 1};
    float sum = 0, total = 0;
    for (int y = -APRON; y <= APRON; y++)
        for (int x = -APRON; x <= APRON; x++) {
            const Sight *other = middle + y * PADDED + x;
            float weight = on_one_surface(hit, &other->hit) ? WEIGHTS[x + APRON] * WEIGHTS[y + APRON] : 0;
            sum += weight * other->sky;
            total += weight;
        }
    for (uint32_t turn = 0; total < PATTERN && turn < PATTERN; turn += PATTERN_SIDE + 1) {
        sum += PATTERN_SIDE * open_sky(painter, hit, turn);
        total += PATTERN_SIDE;
    }
    return sum / total;
}

// The mean, over a width, of a wave that is 1 and -1 by turns for a length of 1 each.
static double square_wave(double place, double width) {
    double before = (place - width / 2) / 2, after = (place + width / 2) / 2;
    return 2 * (fabs(before - floor(before) - 0.5) - fabs(after - floor(after) - 0.5)) / width;
}

static Vec3 upright_axis(const Prop *prop, Vec3 zenith) {
    bool terrain = prop->geometry && prop->geometry->kind == GEOMETRY_HEIGHTFIELD;
    return terrain ? prop->axes.y : mat3_apply(prop->axes, zenith);
}

// Squares along the two axes of the world that lie most nearly in the surface, blurred by the pixel's width.
static float squares(const Painter *painter, const Sight *sight) {
    const Shot *shot = painter->shot;
    const RayHit *hit = &sight->hit;
    UpAxis up = shot->props->header->scene.up;
    Vec3 facing = hit->prop->mesh ? upright_axis(hit->prop, shot->camera.zenith) : hit->normal;
    Vec3 lean = vec3_abs(up_convert(up, UP_Y, facing));
    float per_depth = 1 / float_min(vec3_dot(sight->direction, hit->normal), -1e-4F);
    Vec3 blur = {0};
    for (int i = 0; i < 2; i++) {
        Vec3 step = i ? shot->camera.up : shot->camera.right;
        blur = vec3_add(
            blur, vec3_abs(vec3_add_scaled(step, sight->direction, -vec3_dot(step, hit->normal) * per_depth)));
    }
    float size = hit->distance * shot->camera.pixel_slope;
    blur = vec3_abs(up_convert(up, UP_Y, blur));
    DVec3 width = dvec3_scale(dvec3_from(vec3_add(blur, vec3_splat(0.01F))), (double)size / shot->square);
    DVec3 place =
        dvec3_scale(up_convert_far(up, UP_Y, dvec3_offset(shot->props->origin, hit->point)), 1 / shot->square);
    int unused = lean.y >= 0.5F ? 1 : lean.x > lean.z ? 0 : 2;
    return (float)((unused == 0 ? 1 : square_wave(place.x, width.x)) *
                   (unused == 1 ? 1 : square_wave(place.y, width.y)) *
                   (unused == 2 ? 1 : square_wave(place.z, width.z)));
}

static Vec3 backdrop(const Painter *painter, Vec3 direction) {
    Vec3 below = painter->shot->props->planes.count ? HORIZON : NADIR;
    float rise = vec3_dot(direction, painter->shot->camera.zenith);
    return vec3_lerp(HORIZON, rise > 0 ? ZENITH : below, fabsf(rise));
}

static float gloss(const Painter *painter, const Sight *sight) {
    Vec3 halfway = vec3_normalize_or(vec3_sub(painter->sun, sight->direction), painter->sun);
    float shine = float_max(vec3_dot(halfway, sight->hit.normal), 0);
    for (int squarings = 0; squarings < 6; squarings++) shine *= shine;
    return sight->hit.prop->scenery ? 0 : shine * (sight->hit.prop->geometry ? 0.22F : 0.04F);
}

static Vec3 surface_light(const Painter *painter, const Sight *sight, float sky) {
    const RayHit *hit = &sight->hit;
    float brightness = sight->marked ? MARK_BRIGHTNESS : hit->back && hit->prop->cloth ? BACK_BRIGHTNESS : 1;
    brightness /= float_max(1, vec3_largest(hit->color) / PALEST);
    if (hit->prop->checked)
        brightness = GROUND_GAIN / (1 + GROUND_ROLL_OFF * vec3_largest(hit->color)) *
                     (1 + SQUARE_CONTRAST * squares(painter, sight));
    float rise = vec3_dot(hit->normal, painter->shot->camera.zenith);
    Vec3 light = vec3_scale(vec3_lerp(GROUNDLIGHT, SKYLIGHT, 0.5F + 0.5F * rise), sky);
    light = vec3_add_scaled(light, SUNLIGHT, sight->sun * float_max(vec3_dot(hit->normal, painter->sun), 0));
    light = vec3_mul(vec3_scale(light, brightness), vec3_add(hit->color, vec3_splat(0.008F)));
    light = vec3_add_scaled(light, SUNLIGHT, sight->sun * gloss(painter, sight));
    if (!hit->prop->checked) return light;
    float depth = float_max(hit->distance / painter->shot->camera.distance - HAZE_START, 0) / HAZE_DEPTH;
    return vec3_lerp(backdrop(painter, sight->direction), light, 1 / (1 + depth * depth));
}

static Vec3 light_of(const Painter *painter, const Sight *sight, float sky) {
    Vec3 light = sight->hit.prop ? surface_light(painter, sight, sky) : backdrop(painter, sight->direction);
    if (sight->glass) {
        float facing = 0.8F + 0.4F * vec3_dot(sight->glass_normal, painter->sun);
        float opacity = (float)TRIGGER_OPACITY * (sight->glass_marked ? 3.0F : 1);
        light = vec3_lerp(light, vec3_scale(sight->glass->color, facing), opacity);
    }
    return vec3_min(light, vec3_splat(1));
}

static bool is_at_edge(const Sight *middle) {
    for (int y = -APRON; y <= APRON; y++)
        for (int x = -APRON; x <= APRON; x++) {
            const Sight *other = middle + y * PADDED + x;
            if (other->hit.prop == middle->hit.prop && other->sun != middle->sun) return true;
            if (abs(x) == APRON || abs(y) == APRON) continue;
            if (!on_one_surface(&middle->hit, &other->hit) || other->marked != middle->marked ||
                other->hit.back != middle->hit.back || other->glass != middle->glass ||
                (other->glass && vec3_dot(other->glass_normal, middle->glass_normal) < SAME_SURFACE))
                return true;
        }
    return false;
}

static Vec3 pixel_light(const Painter *painter, const Sight *middle, uint32_t x, uint32_t y) {
    float sky = middle->hit.prop ? mean_sky(painter, middle, &middle->hit) : 1;
    if (!is_at_edge(middle)) return light_of(painter, middle, sky);
    RayHit other = {0};
    float other_sky = 1;
    Vec3 sum = {0};
    for (uint32_t i = 0; i < PATTERN; i++) {
        // A lattice in which no two rays share a row or a column.
        Sight sight = look(painter, (float)x + ((float)i + 0.5F) / PATTERN,
                           (float)y + ((float)(i * 7 % PATTERN) + 0.5F) / PATTERN, i * 3 % PATTERN);
        bool same = on_one_surface(&sight.hit, &middle->hit);
        if (!same && sight.hit.prop && !on_one_surface(&sight.hit, &other)) {
            other = sight.hit;
            other_sky = mean_sky(painter, middle, &other);
        }
        sum = vec3_add(sum, light_of(painter, &sight, same ? sky : other_sky));
    }
    return vec3_scale(sum, 1.0F / PATTERN);
}

static void paint_tile(void *context, uint32_t task, uint32_t worker) {
    const Painter *painter = context;
    const Canvas *canvas = painter->canvas;
    uint32_t across = tasks_needed(canvas->width, TILE);
    TaskRange xs = tasks_range(task % across, canvas->width, TILE);
    TaskRange ys = tasks_range(task / across, canvas->height, TILE);
    Sight *sights = painter->sights + (size_t)worker * PADDED * PADDED;
    for (uint32_t y = 0; y < ys.end - ys.begin + 2 * APRON; y++)
        for (uint32_t x = 0; x < xs.end - xs.begin + 2 * APRON; x++) {
            uint32_t turn = y % PATTERN_SIDE * PATTERN_SIDE + x % PATTERN_SIDE;
            Sight *sight = &sights[y * PADDED + x];
            *sight =
                look(painter, (float)(xs.begin + x) + 0.5F - APRON, (float)(ys.begin + y) + 0.5F - APRON, turn);
            if (sight->hit.prop) sight->sky = open_sky(painter, &sight->hit, turn);
        }
    for (uint32_t y = ys.begin; y < ys.end; y++)
        for (uint32_t x = xs.begin; x < xs.end; x++) {
            Vec3 light =
                pixel_light(painter, &sights[(y - ys.begin + APRON) * PADDED + x - xs.begin + APRON], x, y);
            for (int c = 0; c < CANVAS_CHANNELS; c++)
                canvas_pixel(canvas, x, y)[c] =
                    painter
                        ->tones[(uint32_t)(float_clamp(vec3_component(light, c), 0, 1) * (TONES - 1) + 0.49F)];
        }
}

bool shade_shot(const Shot *shot, const Canvas *canvas, Tasks *tasks) {
    Painter painter = {.shot = shot, .canvas = canvas};
    painter.sights = memory_allocate((size_t)tasks_thread_count(tasks) * PADDED * PADDED, sizeof(Sight));
    if (!painter.sights) return false;
    prepare(&painter);
    tasks_run(tasks, tasks_needed(canvas->width, TILE) * tasks_needed(canvas->height, TILE), paint_tile,
              &painter);
    free(painter.sights);
    return true;
}
