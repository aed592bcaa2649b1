#include "tests/bench/jolt/flat_scene.hpp"

#include <fstream>
#include <stdexcept>

namespace flat {
namespace {

template <class Item, size_t count> std::istream &operator>>(std::istream &in, std::array<Item, count> &items) {
    for (Item &item : items) in >> item;
    return in;
}

template <class Item> std::istream &operator>>(std::istream &in, std::vector<Item> &items) {
    size_t count = 0;
    in >> count;
    for (Item item{}; items.size() < count && in >> item;) items.push_back(item);
    return in;
}

void read_shape(std::istream &in, Shape &shape) {
    in >> shape.kind;
    if (shape.kind == "sphere") in >> shape.radius;
    if (shape.kind == "box") in >> shape.half_size;
    if (shape.kind == "capsule") in >> shape.radius >> shape.half_length;
    if (shape.kind == "convex") in >> shape.points;
    if (shape.kind == "mesh") in >> shape.points >> shape.corners;
    if (shape.kind == "heightfield") in >> shape.side >> shape.cell >> shape.heights;
}

void read_record(std::istream &in, const std::string &record, Scene &scene) {
    if (record == "world") {
        in >> scene.step_seconds >> scene.steps >> scene.gravity >> scene.sleep;
    } else if (record == "shape") {
        read_shape(in, scene.shapes.emplace_back());
    } else if (record == "body") {
        Body &body = scene.bodies.emplace_back();
        in >> body.name >> body.dynamic >> body.position >> body.orientation;
        in >> body.friction >> body.group >> body.shape >> body.density;
    } else if (record == "joint") {
        Joint &joint = scene.joints.emplace_back();
        in >> joint.kind >> joint.a >> joint.b >> joint.anchor >> joint.axis >> joint.limited >> joint.limits;
    } else if (record == "cloth") {
        Cloth &cloth = scene.cloths.emplace_back();
        in >> cloth.name >> cloth.frequency >> cloth.stiffness >> cloth.friction >> cloth.damping;
        in >> cloth.points >> cloth.inverse_masses >> cloth.corners;
    } else {
        throw std::runtime_error("unknown record " + record);
    }
    if (!in) throw std::runtime_error("malformed " + record);
}

} // namespace

Scene read(const std::string &path) {
    std::ifstream in(path);
    if (!in) throw std::runtime_error("cannot open " + path);
    Scene scene;
    for (std::string record; in >> record;) read_record(in, record, scene);
    if (!(scene.step_seconds > 0)) throw std::runtime_error(path + " has no world");
    return scene;
}

} // namespace flat
