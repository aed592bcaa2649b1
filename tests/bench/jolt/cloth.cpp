// A scenario's stiffness and damping are the share removed in a tenth of a second. They become the compliance
// and damping that remove the same share over Jolt's substeps.
#include "tests/bench/jolt/driver.hpp"

#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>

#include <cmath>

using namespace JPH;

namespace {

using Fabric = SoftBodySharedSettings;

double per_substep(double share, double substep) { return 1 - std::pow(1 - share, 10 * substep); }

Vec3 local_point(const flat::Cloth &cloth, size_t index) {
    return vector_of(cloth.points[index]) - vector_of(cloth.points[0]);
}

Ref<Fabric> cook(const flat::Cloth &cloth, double substep) {
    Ref<Fabric> fabric = new Fabric;
    for (size_t i = 0; i < cloth.points.size(); i++) {
        Fabric::Vertex vertex;
        local_point(cloth, i).StoreFloat3(&vertex.mPosition);
        vertex.mInvMass = cloth.inverse_masses.at(i);
        fabric->mVertices.push_back(vertex);
    }
    for (size_t i = 0; i + 2 < cloth.corners.size(); i += 3)
        fabric->AddFace({cloth.corners[i], cloth.corners[i + 1], cloth.corners[i + 2]});
    // These compliances only label the edges as stretch, shear and bend.
    Fabric::VertexAttributes labels(0, 1, 2, Fabric::ELRAType::GeodesicDistance);
    fabric->CreateConstraints(&labels, 1, Fabric::EBendType::Distance);
    // One pass removes w / (w + compliance / h^2) of the error, where w is the sum of the inverse masses.
    for (Fabric::Edge &edge : fabric->mEdgeConstraints) {
        double share = per_substep(cloth.stiffness.at(size_t(edge.mCompliance)), substep);
        double weight = cloth.inverse_masses[edge.mVertex[0]] + cloth.inverse_masses[edge.mVertex[1]];
        edge.mCompliance = float(weight * substep * substep * (1 - share) / share);
    }
    fabric->Optimize();
    return fabric;
}

bool is_moved_copy(const flat::Cloth &a, const flat::Cloth &b) {
    if (a.frequency != b.frequency || a.stiffness != b.stiffness || a.corners != b.corners ||
        a.inverse_masses != b.inverse_masses)
        return false;
    float rounding = 1e-6F * (1 + vector_of(a.points[0]).Length() + vector_of(b.points[0]).Length());
    for (size_t i = 0; i < a.points.size(); i++)
        if ((local_point(a, i) - local_point(b, i)).Length() > rounding) return false;
    return true;
}

} // namespace

std::vector<Body *> add_cloths(const flat::Scene &scene, PhysicsSystem &world) {
    BodyInterface &interface = world.GetBodyInterfaceNoLock();
    std::vector<Body *> cloths;
    Ref<Fabric> fabric;
    const flat::Cloth *cooked = nullptr;
    for (const flat::Cloth &cloth : scene.cloths) {
        long iterations = std::max(1L, std::lround(cloth.frequency * scene.step_seconds));
        double substep = scene.step_seconds / double(iterations);
        if (!cooked || !is_moved_copy(*cooked, cloth)) {
            fabric = cook(cloth, substep);
            cooked = &cloth;
        }
        SoftBodyCreationSettings settings(fabric, vector_of(cloth.points.at(0)), Quat::sIdentity(),
                                          LAYER_CLOTH);
        settings.mNumIterations = iterations;
        settings.mLinearDamping = float(per_substep(cloth.damping, substep) / substep);
        settings.mFriction = cloth.friction;
        settings.mMaxLinearVelocity = UNCAPPED_SPEED;
        settings.mAllowSleeping = settings.mUpdatePosition = false;
        cloths.push_back(interface.CreateSoftBody(settings));
        interface.AddBody(cloths.back()->GetID(), EActivation::Activate);
    }
    // As in topple, a cloth's friction is its own alone.
    if (!cloths.empty())
        world.SetCombineFriction([](const Body &a, const SubShapeID &, const Body &b, const SubShapeID &) {
            return (a.IsSoftBody() ? a : b).GetFriction();
        });
    return cloths;
}
