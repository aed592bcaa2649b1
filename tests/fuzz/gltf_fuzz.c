#include "tests/fuzz/fuzz.h"

#include "formats/asset/look.h"
#include "formats/asset/model.h"

// Every buffer that a file names has the same few numbers.
static bool read_buffer(void *context, const char *path, Bytes *bytes, Error *error) {
    static const float numbers[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0.5F, 1, 0, 0, 0, 1, 0, 1, 0, 0, 2, 3, 4, 5};
    (void)context;
    (void)path;
    return bytes_copy(bytes, numbers, sizeof numbers, ASSET_LIMIT_BYTES, error);
}

static void play(const Model *model, IndexArray objects, const LookMesh *look, Arena *arena) {
    for (uint32_t i = 0; i <= model->clip_count && i < 4; i++) {
        Rig rig;
        RigPose pose;
        Vec3 *vertices = arena_allocate(arena, look->vertex_count, sizeof *vertices);
        fuzz_require(
            vertices &&
                model_make_rig(model, objects, i ? &model->clips[i - 1] : NULL, vec3_splat(1), arena, &rig) &&
                rig_pose_create(&pose, &rig, arena),
            "a rig fits in memory");
        for (int step = 0; step < 4; step++) {
            rig_play(&pose, &rig, (Playback){1, 0.5, true}, 0.4 * step);
            rig_skin(&pose, &rig, look, vertices);
        }
    }
}

static void use(const Model *model, IndexArray objects, const Pose *from) {
    MeshFile mesh;
    LookMesh look;
    Arena arena = {0};
    Error error = {0};
    if (fuzz_outcome(model_make_mesh(model, objects, from, &mesh, &error), &error) &&
        fuzz_outcome(look_from_mesh(&look, &mesh, (LookOptions){mesh.face_materials.items, {1, 1, 1}, from},
                                    &arena, &error),
                     &error) &&
        !from) {
        fuzz_require(look.vertex_count == mesh.vertices.count, "a character's vertices are the file's");
        play(model, objects, &look, &arena);
    }
    mesh_free(&mesh);
    arena_free(&arena);
}

// The same bytes serve as an MTL file.
static void read_as_library(const uint8_t *data, size_t size) {
    SourceMaterial materials[] = {{.look = material_plain("a")}, {.look = material_plain("b c")}};
    Bytes bytes = fuzz_bytes(data, size);
    Arena arena = {0};
    Error error = {0};
    fuzz_outcome(material_read_mtl(materials, COUNT_OF(materials), &bytes, "maps/", &arena, &error), &error);
    arena_free(&arena);
    bytes_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Bytes bytes = fuzz_bytes(data, size);
    Model model;
    Error error = {0};
    IndexArray objects = {0};
    if (fuzz_outcome(model_read(&model, &bytes, (ModelSource){read_buffer, NULL, (UpAxis)(size % 2)}, &error),
                     &error) &&
        model_list_objects(&model, 0, &objects)) {
        use(&model, objects,
            (const Pose[]){model_pose_of(&model, &model.rest.frames[model.rig.node_count - 1])});
        use(&model, objects, NULL);
    }
    ARRAY_FREE(objects);
    model_free(&model);
    bytes_free(&bytes);
    read_as_library(data, size);
    return 0;
}
