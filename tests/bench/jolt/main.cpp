// usage: jolt-driver SCENE THREADS [CSV EVERY]
// Prints the seconds spent inside Jolt's step calls. The CSV has the columns of `topple dump` that the quality
// figures need, for the first step, the last and every EVERY-th: of the cloths if there are any, else of the
// bodies.
#include "tests/bench/jolt/driver.hpp"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include <chrono>
#include <fstream>
#include <iostream>
#include <memory>

using namespace JPH;

namespace {

// Static bodies meet all the others, and moving rigid bodies each other.
struct Layers final : BroadPhaseLayerInterface, ObjectVsBroadPhaseLayerFilter, ObjectLayerPairFilter {
    uint GetNumBroadPhaseLayers() const override { return LAYER_COUNT; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer layer) const override {
        return BroadPhaseLayer(uint8(layer));
    }
    bool ShouldCollide(ObjectLayer a, BroadPhaseLayer b) const override {
        return ShouldCollide(a, ObjectLayer(b.GetValue()));
    }
    bool ShouldCollide(ObjectLayer a, ObjectLayer b) const override { return a != b || a == LAYER_MOVING; }
};

struct Table {
    std::ofstream file;
    int every = 0;
    std::vector<Body *> bodies, cloths;
};

void write_cells(std::ostream &out, Vec3Arg vector) {
    out << ',' << vector.GetX() << ',' << vector.GetY() << ',' << vector.GetZ();
}

void write_step(Table &table, const flat::Scene &scene, int step) {
    if (!table.file.is_open() || (step % table.every && step != scene.steps)) return;
    if (step == 0)
        table.file << (table.cloths.empty() ? "step,name,px,py,pz,qx,qy,qz,qw,vx,vy,vz\n"
                                            : "step,name,px,py,pz\n");
    for (size_t i = 0; i < table.cloths.size(); i++) {
        const Body &cloth = *table.cloths[i];
        for (const SoftBodyVertex &vertex :
             static_cast<const SoftBodyMotionProperties *>(cloth.GetMotionProperties())->GetVertices()) {
            table.file << step << ',' << scene.cloths[i].name;
            write_cells(table.file, cloth.GetCenterOfMassTransform() * vertex.mPosition);
            table.file << '\n';
        }
    }
    for (size_t i = 0; i < table.bodies.size() && table.cloths.empty(); i++) {
        const Body &body = *table.bodies[i];
        if (body.IsStatic()) continue;
        table.file << step << ',' << scene.bodies[i].name;
        write_cells(table.file, body.GetPosition());
        write_cells(table.file, body.GetRotation().GetXYZ());
        table.file << ',' << body.GetRotation().GetW();
        write_cells(table.file, body.GetLinearVelocity());
        table.file << '\n';
    }
}

// `threads` counts the caller's.
std::unique_ptr<JobSystem> make_jobs(int threads) {
    if (threads == 1) return std::make_unique<JobSystemSingleThreaded>(cMaxPhysicsJobs);
    return std::make_unique<JobSystemThreadPool>(cMaxPhysicsJobs, cMaxPhysicsBarriers, threads - 1);
}

double simulate(const flat::Scene &scene, int threads, Table &table) {
    // Room that a scene does not use is never touched, so generous sizes cost no time.
    auto count = uint(scene.bodies.size() + scene.cloths.size());
    uint contacts = scene.cloths.empty() ? 65536 + 32 * count : 1024;
    TempAllocatorImplWithMallocFallback scratch((32U << 20) + 1280 * contacts);
    std::unique_ptr<JobSystem> jobs = make_jobs(threads);
    Layers layers;
    PhysicsSystem world;
    world.Init(count + 1, 0, 2 * contacts, contacts, layers, layers, layers);
    world.SetGravity(vector_of(scene.gravity));
    PhysicsSettings settings;
    settings.mAllowSleeping = scene.sleep;
    world.SetPhysicsSettings(settings);
    table.bodies = add_bodies_and_joints(scene, world);
    table.cloths = add_cloths(scene, world);
    world.OptimizeBroadPhase();

    std::chrono::duration<double> stepping{};
    write_step(table, scene, 0);
    for (int step = 1; step <= scene.steps; step++) {
        auto start = std::chrono::steady_clock::now();
        EPhysicsUpdateError error = world.Update(float(scene.step_seconds), 1, &scratch, jobs.get());
        stepping += std::chrono::steady_clock::now() - start;
        if (error != EPhysicsUpdateError::None) throw std::runtime_error("Jolt ran out of room");
        write_step(table, scene, step);
    }
    return stepping.count();
}

int positive(const char *text) {
    int number = std::stoi(text);
    if (number < 1) throw std::runtime_error(std::string(text) + " is not positive");
    return number;
}

} // namespace

int main(int count, char **arguments) try {
    if (count != 3 && count != 5) throw std::runtime_error("usage: jolt-driver SCENE THREADS [CSV EVERY]");
    Table table;
    table.file.exceptions(std::ios::failbit | std::ios::badbit);
    table.file.precision(9);
    if (count == 5) {
        table.file.open(arguments[3]);
        table.every = positive(arguments[4]);
    }
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    double seconds = simulate(flat::read(arguments[1]), positive(arguments[2]), table);
    if (table.file.is_open()) table.file.close();
    std::cout << seconds << '\n';
    return 0;
} catch (const std::exception &error) {
    std::cerr << "jolt-driver: " << error.what() << '\n';
    return 1;
}
