#include "tests/sim/cloth/fixtures.h"

ClothState cloth_state(Trial *trial, uint32_t cloth) { return world_frame(trial->world)->cloths[cloth]; }

DVec3 cloth_point(ClothState state, uint32_t vertex) {
    return dvec3_offset(state.origin, (Vec3){state.x[vertex], state.y[vertex], state.z[vertex]});
}

DVec3 cloth_vertex(Trial *trial, uint32_t vertex) { return cloth_point(cloth_state(trial, 0), vertex); }

ClothSummary cloth_summary(const Trial *trial) { return world_cloth(trial->world, 0); }

Vec3 mesh_square(float across, float down) { return (Vec3){across - 0.5F, 0.5F - down, 0}; }

static void add_face(Text *text, MeshPlan plan, const uint32_t *corners, size_t count) {
    text_add(text, "f");
    for (size_t i = 0; i < count; i++) {
        text_format(text, " %u", corners[i]);
        if (plan.turned_texture) text_format(text, "/%u", corners[i]);
    }
    text_add(text, "\n");
}

void mesh_write(const char *path, MeshPlan plan) {
    Text text = {0};
    uint32_t width = plan.columns + 1;
    for (uint32_t row = 0; row <= plan.rows; row++)
        for (uint32_t column = 0; column < width; column++) {
            float across = (float)column / (float)plan.columns, down = (float)row / (float)plan.rows;
            Vec3 place = plan.shape(across, down);
            text_format(&text, "v %.9g %.9g %.9g\n", place.x, place.y, place.z);
            if (plan.turned_texture) text_format(&text, "vt %g %g\n", down, across);
        }
    for (uint32_t cell = 0; cell < plan.columns * plan.rows; cell++) {
        uint32_t first = cell + cell / plan.columns + 1;
        uint32_t ring[] = {first, first + width, first + width + 1, first + 1, first};
        add_face(&text, plan, ring, plan.triangles ? 3 : 4);
        if (plan.triangles) add_face(&text, plan, ring + 2, 3);
    }
    command_write(path, text_string(&text));
    text_free(&text);
}

double whole_energy(Trial *trial) {
    const Totals *totals = &world_frame(trial->world)->totals;
    return totals->kinetic + totals->potential + totals->elastic;
}
