// COLLADA 1.4 and 1.5: the meshes of the scene as its nodes place them, with normals, UVs, and diffuse colours
// and textures. Lengths follow the file's unit.
#include <ctype.h>
#include <string.h>

#include "formats/asset/mesh.h"
#include "formats/asset/xml.h"
#include "formats/path.h"
#include "sim/math/functions.h"
#include "sim/scene/rig.h"

// Nodes may use each other, and so multiply.
enum { MOST_DEPTH = 128, MOST_ITEMS = 1 << 26 };

// An element with an id. What has been read of it is kept, as many nodes may use it.
typedef struct Identified {
    const char *id;
    const XmlElement *element;
    const float *numbers; // of an array
    size_t count;
    uint32_t material; // one more than its index
} Identified;

// Items of `stride` numbers, and where their indices stand among those of a corner.
typedef struct Stream {
    const float *numbers;
    size_t count, stride, offset;
} Stream;

typedef struct Primitives {
    Stream positions, normals, uvs;
    size_t width; // the indices of a corner
    uint32_t material;
    Affine placement;
    Mat3 normal_turn;
    bool mirrored;
} Primitives;

typedef struct ColladaReader {
    MeshFile *mesh;
    Error *error;
    Arena arena;
    ARRAY(Identified) ids;
    SourceMaterial *materials;
    IndexArray indices, sizes; // of the element in hand
    IndexArray places;         // for each of its positions, the vertex that it has become, or NO_INDEX
    size_t items;
} ColladaReader;

static bool refuse(const ColladaReader *reader, const XmlElement *element, const char *cause) {
    return error_set(reader->error, ERROR_INPUT, "line %u: <%s> %s", element->line, element->name, cause);
}

static bool is_named(const XmlElement *element, const char *names) {
    return scan_is_listed((Span){element->name, strlen(element->name)}, names);
}

static bool spend(ColladaReader *reader, const XmlElement *element, size_t items) {
    reader->items += items;
    return reader->items <= MOST_ITEMS ||
           error_set(reader->error, ERROR_INPUT, "line %u: <%s> takes the scene past the limit of %d items",
                     element->line, element->name, MOST_ITEMS);
}

static int compare_ids(const void *a, const void *b) {
    return strcmp(((const Identified *)a)->id, ((const Identified *)b)->id);
}

// Exporters give one id to a node and to its geometry, so the kind of element counts too.
static Identified *find_id(const ColladaReader *reader, const char *url, const char *kind) {
    if (!url || !reader->ids.count) return NULL;
    Identified key = {.id = url + (*url == '#')}, *first = reader->ids.items, *end = first + reader->ids.count;
    Identified *found = bsearch(&key, first, reader->ids.count, sizeof key, compare_ids);
    while (found && found > first && compare_ids(found - 1, &key) == 0) found--;
    for (; found && found < end && compare_ids(found, &key) == 0; found++)
        if (strcmp(found->element->name, kind) == 0) return found;
    return NULL;
}

static const XmlElement *follow(const ColladaReader *reader, const XmlElement *element, const char *attribute,
                                const char *kind) {
    const Identified *found = find_id(reader, xml_attribute(element, attribute), kind);
    return found ? found->element : NULL;
}

// Exporters write NaN for the normal of a face with no area. Returns how many there are, up to `most`.
static size_t read_floats(const XmlElement *element, float *values, size_t most) {
    size_t count = 0;
    double value;
    for (const char *text = element->text; count < most && *(text += strspn(text, " \t\n")); count++) {
        Span word = {text, strcspn(text, " \t\n")};
        values[count] = scan_is_number(word, &value) && fabs(value) <= ASSET_LIMIT_NUMBER ? (float)value : NAN;
        text += word.length;
    }
    return count;
}

static bool read_indices(ColladaReader *reader, const XmlElement *element, IndexArray *indices) {
    indices->count = 0;
    if (!element) return true;
    for (const char *text = element->text; *(text += strspn(text, " \t\n"));) {
        char *end;
        long value = strtol(text, &end, 10);
        if (end == text || (*end && !isspace((unsigned char)*end)))
            return refuse(reader, element, "takes whole numbers");
        if (!ARRAY_PUSH(*indices, value < 0 || value > INT32_MAX ? NO_INDEX : (uint32_t)value))
            return error_no_memory(reader->error);
        text = end;
    }
    return spend(reader, element, indices->count);
}

// Leaves the count as it is if the attribute is not there.
static bool read_count(const ColladaReader *reader, const XmlElement *element, const char *attribute,
                       size_t *count) {
    const char *text = xml_attribute(element, attribute);
    double value = (double)*count;
    if (text && !(scan_is_number(scan_trim((Span){text, strlen(text)}), &value) && value >= 0 &&
                  value < MOST_ITEMS && value == floor(value)))
        return error_set(reader->error, ERROR_INPUT, "line %u: '%s' of <%s> takes a whole number from 0",
                         element->line, attribute, element->name);
    *count = (size_t)value;
    return true;
}

static bool read_stream(ColladaReader *reader, const XmlElement *input, size_t width, size_t offset,
                        Stream *stream) {
    const XmlElement *source = follow(reader, input, "source", "source"),
                     *accessor = xml_child(xml_child(source, "technique_common"), "accessor");
    Identified *array = find_id(reader, xml_attribute(accessor, "source"), "float_array");
    if (!array) array = find_id(reader, xml_attribute(xml_child(source, "float_array"), "id"), "float_array");
    if (!array) return refuse(reader, input, "names no source with an array of numbers");
    if (!array->numbers) {
        size_t most = strlen(array->element->text) / 2 + 1;
        float *numbers = arena_allocate(&reader->arena, most, sizeof *numbers);
        if (!numbers) return error_no_memory(reader->error);
        array->count = read_floats(array->element, numbers, most);
        array->numbers = numbers;
    }
    size_t stride = width, skipped = 0;
    if (!read_count(reader, accessor, "stride", &stride) || !read_count(reader, accessor, "offset", &skipped))
        return false;
    if (stride < width || skipped > array->count)
        return refuse(reader, input, "has too few numbers for each item");
    *stream =
        (Stream){array->numbers + skipped, (array->count - skipped + stride - width) / stride, stride, offset};
    return true;
}

// The inputs of <vertices> share the offset of the one that names it. Only the first set of UVs is used.
static bool read_inputs(ColladaReader *reader, const XmlElement *holder, size_t shared_offset,
                        Primitives *primitives) {
    XML_EACH(input, holder, "input") {
        const char *given = xml_attribute(input, "semantic"), *semantic = given ? given : "";
        size_t offset = shared_offset;
        if (!read_count(reader, input, "offset", &offset)) return false;
        if (offset >= primitives->width) primitives->width = offset + 1;
        Stream *stream = strcmp(semantic, "POSITION") == 0   ? &primitives->positions
                         : strcmp(semantic, "NORMAL") == 0   ? &primitives->normals
                         : strcmp(semantic, "TEXCOORD") == 0 ? &primitives->uvs
                                                             : NULL;
        if (stream && !stream->numbers &&
            !read_stream(reader, input, stream == &primitives->uvs ? 2 : 3, offset, stream))
            return false;
        if (strcmp(semantic, "VERTEX") == 0 && !is_named(holder, "vertices") &&
            !read_inputs(reader, follow(reader, input, "source", "vertices"), offset, primitives))
            return false;
    }
    return true;
}

// A texture names a sampler, which names a surface, which names an image; or it names the image at once.
static const char *image_path(ColladaReader *reader, const XmlElement *profile, const char *name) {
    for (int hop = 0; name && hop < 2; hop++) {
        XML_EACH(parameter, profile, "newparam") {
            const char *sid = xml_attribute(parameter, "sid");
            if (!sid || strcmp(sid, name) != 0) continue;
            const XmlElement *sampler = xml_child(parameter, "sampler2D"),
                             *next = sampler ? xml_child(sampler, "source")
                                             : xml_child(xml_child(parameter, "surface"), "init_from");
            name = next ? next->text : xml_attribute(xml_child(sampler, "instance_image"), "url");
            break;
        }
    }
    const Identified *image = find_id(reader, name, "image");
    const XmlElement *from = image ? xml_child(image->element, "init_from") : NULL;
    if (!from) return NULL;
    const char *uri = (xml_child(from, "ref") ? xml_child(from, "ref") : from)->text;
    uri += strspn(uri, " \t\n");
    if (strncmp(uri, "file://", strlen("file://")) == 0) uri += strlen("file://");
    char *path = arena_copy_text(&reader->mesh->arena, uri);
    for (size_t end = path ? path_unescape(path) : 0; end && isspace((unsigned char)path[end - 1]);)
        path[--end] = '\0';
    return path || error_no_memory(reader->error) ? path : NULL;
}

static uint32_t find_material(ColladaReader *reader, const XmlElement *instance, const char *symbol) {
    const char *target = symbol;
    XML_EACH(binding, xml_child(xml_child(instance, "bind_material"), "technique_common"), "instance_material")
    if (symbol && xml_attribute(binding, "symbol") && strcmp(xml_attribute(binding, "symbol"), symbol) == 0)
        target = xml_attribute(binding, "target");
    Identified *found = find_id(reader, target, "material");
    if (!found || found->material) return found ? found->material - 1 : NO_INDEX;
    const char *given = xml_attribute(found->element, "name"),
               *name = arena_copy_text(&reader->mesh->arena, given ? given : found->id);
    if (!name) error_no_memory(reader->error);
    SourceMaterial *material = &reader->materials[reader->mesh->material_count];
    *material = (SourceMaterial){.look = material_plain(name), .defined = true};
    const XmlElement *profile = xml_child(
                         follow(reader, xml_child(found->element, "instance_effect"), "url", "effect"),
                         "profile_COMMON"),
                     *technique = xml_child(profile, "technique"),
                     *model = technique ? technique->first_child : NULL;
    while (model && !is_named(model, "phong blinn lambert constant")) model = model->next;
    const XmlElement *paint = xml_child(model, model && is_named(model, "constant") ? "emission" : "diffuse"),
                     *color = xml_child(paint, "color");
    float parts[3] = {0};
    if (color && read_floats(color, parts, 3) == 3 && !isnan(parts[0] + parts[1] + parts[2]))
        material->look.color =
            vec3_min(vec3_max((Vec3){parts[0], parts[1], parts[2]}, vec3_splat(0)), vec3_splat(1));
    material->images[TEXTURE_COLOR].path =
        image_path(reader, profile, xml_attribute(xml_child(paint, "texture"), "texture"));
    found->material = ++reader->mesh->material_count;
    return found->material - 1;
}

// NULL where there is none.
static const float *item_at(const Stream *stream, const uint32_t *corner) {
    return stream->numbers && corner[stream->offset] < stream->count
               ? stream->numbers + corner[stream->offset] * stream->stride
               : NULL;
}

static bool add_corner(ColladaReader *reader, const XmlElement *element, const Primitives *primitives,
                       size_t index) {
    MeshFile *mesh = reader->mesh;
    const uint32_t *corner = reader->indices.items + index * primitives->width;
    const float *point = item_at(&primitives->positions, corner),
                *normal = item_at(&primitives->normals, corner), *uv = item_at(&primitives->uvs, corner);
    if (!point) return refuse(reader, element, "names a position that its source does not have");
    uint32_t *vertex = &reader->places.items[corner[primitives->positions.offset]];
    Vec3 turned =
        normal ? mat3_apply(primitives->normal_turn, (Vec3){normal[0], normal[1], normal[2]}) : vec3_splat(0);
    if (*vertex == NO_INDEX) {
        *vertex = (uint32_t)mesh->vertices.count;
        Vec3 place = affine_apply(&primitives->placement, (Vec3){point[0], point[1], point[2]});
        if (!ARRAY_PUSH(mesh->vertices, place)) return error_no_memory(reader->error);
    }
    bool has_uv = uv && !isnan(uv[0] + uv[1]);
    return (ARRAY_PUSH(mesh->corners, *vertex) &&
            ARRAY_PUSH(mesh->corner_normals, isfinite(vec3_length(turned)) ? turned : vec3_splat(0)) &&
            ARRAY_PUSH(mesh->corner_uvs, has_uv ? uv[0] : NAN) &&
            ARRAY_PUSH(mesh->corner_uvs, has_uv ? uv[1] : NAN)) ||
           error_no_memory(reader->error);
}

// Of the corner `lead`, and then of `count - 1` in a row from `second`.
static bool add_face(ColladaReader *reader, const XmlElement *element, const Primitives *primitives,
                     size_t lead, size_t second, size_t count, bool reversed) {
    if (count < 3) return true;
    if ((second + count - 1) * primitives->width > reader->indices.count)
        return refuse(reader, element, "has fewer indices than its faces need");
    bool fine = add_corner(reader, element, primitives, lead);
    for (size_t i = 0; fine && i + 1 < count; i++)
        fine = add_corner(reader, element, primitives,
                          second + (reversed != primitives->mirrored ? count - 2 - i : i));
    return fine && mesh_close_face(reader->mesh, reader->error) &&
           (ARRAY_PUSH(reader->mesh->face_materials, primitives->material) || error_no_memory(reader->error));
}

// One <p>.
static bool add_faces(ColladaReader *reader, const XmlElement *element, const Primitives *primitives) {
    size_t corners = reader->indices.count / primitives->width;
    bool fine = true, strip = is_named(element, "tristrips"), fan = is_named(element, "trifans");
    if (is_named(element, "triangles") && reader->indices.count % (3 * primitives->width))
        return refuse(reader, element, "has fewer indices than its faces need");
    if (is_named(element, "polygons")) return add_face(reader, element, primitives, 0, 1, corners, false);
    if (is_named(element, "polylist")) {
        for (size_t i = 0, first = 0; fine && i < reader->sizes.count; first += reader->sizes.items[i++])
            fine = add_face(reader, element, primitives, first, first + 1, reader->sizes.items[i], false);
        return fine;
    }
    for (size_t i = 0; fine && i + 3 <= corners; i += strip || fan ? 1 : 3)
        fine = add_face(reader, element, primitives, fan ? 0 : i, i + 1, 3, strip && i % 2);
    return fine;
}

// Normals turn by the cofactors. The groups of a mesh share the vertices of their one source of positions.
static bool add_geometry(ColladaReader *reader, const XmlElement *geometry, const XmlElement *instance,
                         Affine placement) {
    const XmlElement *mesh = xml_child(geometry, "mesh");
    const float *positions = NULL;
    Mat3 m = placement.linear, cofactors = {vec3_cross(m.y, m.z), vec3_cross(m.z, m.x), vec3_cross(m.x, m.y)};
    bool mirrored = vec3_dot(m.x, cofactors.x) < 0;
    float size =
        float_max(vec3_length(cofactors.x) + vec3_length(cofactors.y) + vec3_length(cofactors.z), 1e-30F);
    for (const XmlElement *element = mesh ? mesh->first_child : NULL; element; element = element->next) {
        if (!spend(reader, element, 1)) return false;
        if (!is_named(element, "triangles polylist polygons trifans tristrips") ||
            !(xml_child(element, "p") || xml_child(element, "ph")))
            continue;
        Primitives primitives = {.width = 1,
                                 .material =
                                     find_material(reader, instance, xml_attribute(element, "material")),
                                 .placement = placement,
                                 .normal_turn = mat3_scale(cofactors, (mirrored ? -3.0F : 3.0F) / size),
                                 .mirrored = mirrored};
        if (reader->error->kind != ERROR_NONE || !read_inputs(reader, element, 0, &primitives) ||
            !read_indices(reader, xml_child(element, "vcount"), &reader->sizes))
            return false;
        if (primitives.positions.numbers != positions || primitives.positions.count != reader->places.count) {
            positions = primitives.positions.numbers;
            if (!spend(reader, element, primitives.positions.count)) return false;
            if (!ARRAY_RESIZE(reader->places, primitives.positions.count))
                return error_no_memory(reader->error);
            for (size_t i = 0; i < reader->places.count; i++) reader->places.items[i] = NO_INDEX;
        }
        // The holes of a <ph> are filled.
        for (const XmlElement *list = element->first_child; list; list = list->next)
            if (is_named(list, "p ph") &&
                (!read_indices(reader, is_named(list, "p") ? list : xml_child(list, "p"), &reader->indices) ||
                 !add_faces(reader, element, &primitives)))
                return false;
    }
    return true;
}

// Matrices are written row by row, and a turn as its axis and degrees.
static bool transform(const ColladaReader *reader, const XmlElement *element, Affine *placement) {
    size_t count = is_named(element, "matrix") ? 16 : is_named(element, "rotate") ? 4 : 3;
    float v[16] = {0};
    if (is_named(element, "skew lookat"))
        return refuse(reader, element, "cannot be read; export the node with a matrix");
    if (read_floats(element, v, count) != count) return refuse(reader, element, "has too few numbers");
    Vec3 first = {v[0], v[1], v[2]};
    Affine own = {mat3_diagonal(is_named(element, "scale") ? first : vec3_splat(1)),
                  is_named(element, "translate") ? first : vec3_splat(0)};
    if (count == 16)
        own = (Affine){{{v[0], v[4], v[8]}, {v[1], v[5], v[9]}, {v[2], v[6], v[10]}}, {v[3], v[7], v[11]}};
    if (count == 4 && isnan(v[3] + vec3_length(first))) return refuse(reader, element, "takes numbers");
    if (count == 4)
        own.linear = mat3_from_quat(quat_from_rotation_vector(
            vec3_scale(vec3_normalize_or(first, vec3_splat(0)), v[3] * (float)MATH_RADIANS_PER_DEGREE)));
    *placement = affine_mul(placement, &own);
    return true;
}

// As that of a camera or a light.
static bool places_nothing(const XmlElement *node) {
    return !xml_child(node, "node") && !xml_child(node, "instance_node") &&
           !xml_child(node, "instance_geometry") && !xml_child(node, "instance_controller");
}

// A skin is taken as it is modelled.
static bool add_node(ColladaReader *reader, const XmlElement *node, Affine placement, uint32_t depth) {
    if (depth > MOST_DEPTH)
        return error_set(reader->error, ERROR_INPUT,
                         "line %u: <%s> is nested past the limit of %d levels, or holds itself", node->line,
                         node->name, MOST_DEPTH);
    if (places_nothing(node)) return spend(reader, node, MOST_DEPTH);
    bool fine = true;
    for (const XmlElement *child = node->first_child; fine && child; child = child->next)
        fine = spend(reader, child, MOST_DEPTH) &&
               (!is_named(child, "matrix translate rotate scale skew lookat") ||
                transform(reader, child, &placement));
    for (const XmlElement *child = node->first_child; fine && child; child = child->next) {
        const XmlElement *inner = is_named(child, "node")            ? child
                                  : is_named(child, "instance_node") ? follow(reader, child, "url", "node")
                                                                     : NULL;
        const XmlElement *geometry =
            is_named(child, "instance_controller")
                ? follow(reader, xml_child(follow(reader, child, "url", "controller"), "skin"), "source",
                         "geometry")
                : follow(reader, child, "url", "geometry");
        fine = inner      ? add_node(reader, inner, placement, depth + 1)
               : geometry ? add_geometry(reader, geometry, child, placement)
                          : !is_named(child, "instance_geometry instance_node") ||
                                refuse(reader, child, "names nothing in this file");
    }
    return fine;
}

static bool add_scene(ColladaReader *reader, const XmlElement *root) {
    const XmlElement *unit = xml_child(xml_child(root, "asset"), "unit"),
                     *scene = follow(reader, xml_child(xml_child(root, "scene"), "instance_visual_scene"),
                                     "url", "visual_scene");
    const char *given = xml_attribute(unit, "meter");
    const XmlElement *up = xml_child(xml_child(root, "asset"), "up_axis");
    reader->mesh->has_up = up && (strstr(up->text, "Y_UP") || strstr(up->text, "Z_UP"));
    reader->mesh->up = up && strstr(up->text, "Z_UP") ? UP_Z : UP_Y;
    double metres = 1;
    if (given && !(scan_is_number(scan_trim((Span){given, strlen(given)}), &metres) && metres > 0 &&
                   metres < ASSET_LIMIT_NUMBER))
        return refuse(reader, unit, "needs a 'meter' above 0");
    Affine placement = {.linear = mat3_diagonal(vec3_splat((float)metres))};
    if (!scene) scene = xml_child(xml_child(root, "library_visual_scenes"), "visual_scene");
    if (scene) return add_node(reader, scene, placement, 0);
    XML_EACH(geometry, xml_child(root, "library_geometries"), "geometry")
    if (!add_geometry(reader, geometry, NULL, placement)) return false;
    return true;
}

static bool list_ids(ColladaReader *reader, const XmlElement *root) {
    size_t materials = 0;
    for (const XmlElement *element = root; element; element = element->following) {
        const char *id = xml_attribute(element, "id");
        materials += is_named(element, "material");
        if (id && !ARRAY_PUSH(reader->ids, (Identified){.id = id, .element = element}))
            return error_no_memory(reader->error);
    }
    if (reader->ids.count) qsort(reader->ids.items, reader->ids.count, sizeof *reader->ids.items, compare_ids);
    reader->mesh->materials = reader->materials =
        arena_allocate(&reader->mesh->arena, materials, sizeof *reader->materials);
    return reader->materials || error_no_memory(reader->error);
}

bool mesh_read_collada(MeshFile *mesh, Bytes *bytes, Error *error) {
    ColladaReader reader = {.mesh = mesh, .error = error};
    XmlElement root = {0};
    bool fine = bytes_decode_text(bytes, error);
    if (fine && !xml_read(bytes->data, &reader.arena, &root, error))
        fine = error->kind == ERROR_INPUT &&
               error_set(error, ERROR_INPUT, "line %u: %s", root.line, error_message(error));
    fine = fine &&
           (is_named(&root, "COLLADA") ||
            refuse(&reader, &root, "starts the file, which is therefore not COLLADA")) &&
           list_ids(&reader, &root) && add_scene(&reader, &root);
    ARRAY_FREE(reader.ids);
    ARRAY_FREE(reader.indices);
    ARRAY_FREE(reader.sizes);
    ARRAY_FREE(reader.places);
    arena_free(&reader.arena);
    return fine;
}
