#include "tests/bench/jolt/driver.hpp"

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

#include <map>
#include <stdexcept>

using namespace JPH;

namespace {

// A body's group is the scene's, and its sub-group is its number.
struct Exclusions final : GroupFilter {
    std::vector<std::vector<uint32>> jointed;

    bool CanCollide(const CollisionGroup &a, const CollisionGroup &b) const override {
        if (!a.GetGroupFilter() || !b.GetGroupFilter()) return true;
        if (a.GetGroupID() > 0 && a.GetGroupID() == b.GetGroupID()) return false;
        const std::vector<uint32> &others = jointed[a.GetSubGroupID()];
        return std::find(others.begin(), others.end(), b.GetSubGroupID()) == others.end();
    }
};

Ref<Shape> create(const ShapeSettings &settings) {
    ShapeSettings::ShapeResult result = settings.Create();
    if (result.HasError())
        throw std::runtime_error(std::string("Jolt refused a shape: ") + result.GetError().c_str());
    return result.Get();
}

Ref<Shape> create_solid(ConvexShapeSettings &&settings, float density) {
    settings.mDensity = density;
    return create(settings);
}

// Jolt's default of 5 cm, less for shapes so small that it would change them.
float rounding(Vec3Arg half_size) { return std::min(cDefaultConvexRadius, 0.2F * half_size.ReduceMin()); }

Ref<Shape> make_convex(const flat::Shape &shape, float density) {
    Array<Vec3> points;
    AABox bounds;
    for (const flat::Vector &point : shape.points) {
        points.push_back(vector_of(point));
        bounds.Encapsulate(vector_of(point));
    }
    return create_solid(ConvexHullShapeSettings(points, rounding(bounds.GetExtent())), density);
}

Ref<Shape> make_mesh(const flat::Shape &shape) {
    VertexList points;
    IndexedTriangleList triangles;
    for (const flat::Vector &point : shape.points) points.emplace_back(point[0], point[1], point[2]);
    for (size_t i = 0; i + 2 < shape.corners.size(); i += 3)
        triangles.emplace_back(shape.corners[i], shape.corners[i + 1], shape.corners[i + 2], 0);
    return create(MeshShapeSettings(points, triangles));
}

// Jolt splits cells along the other diagonal, so the samples are stored a quarter turn round, and the body is
// turned back.
Ref<Shape> make_heightfield(const flat::Shape &shape) {
    size_t side = shape.side;
    std::vector<float> samples(side * side);
    for (size_t row = 0; row < side; row++)
        for (size_t column = 0; column < side; column++)
            samples[column * side + side - 1 - row] = shape.heights.at(row * side + column);
    Vec3 corner = -0.5F * shape.cell * Vec3(float(side - 1), 0, float(side - 1));
    return create(HeightFieldShapeSettings(samples.data(), corner, Vec3(shape.cell, 1, shape.cell), side));
}

Ref<Shape> make_shape(const flat::Shape &shape, float density) {
    Vec3 half_size = vector_of(shape.half_size);
    if (shape.kind == "sphere") return create_solid(SphereShapeSettings(shape.radius), density);
    if (shape.kind == "box") return create_solid(BoxShapeSettings(half_size, rounding(half_size)), density);
    if (shape.kind == "capsule")
        return create_solid(CapsuleShapeSettings(shape.half_length, shape.radius), density);
    if (shape.kind == "plane") return create(PlaneShapeSettings(Plane(Vec3::sAxisY(), 0)));
    if (shape.kind == "convex") return make_convex(shape, density);
    if (shape.kind == "mesh") return make_mesh(shape);
    if (shape.kind == "heightfield") return make_heightfield(shape);
    throw std::runtime_error("unknown shape " + shape.kind);
}

BodyCreationSettings body_settings(const flat::Body &body, const std::string &kind, const Shape *shape) {
    Quat turn =
        Quat(body.orientation[0], body.orientation[1], body.orientation[2], body.orientation[3]).Normalized();
    if (kind == "heightfield") turn = turn * Quat::sRotation(Vec3::sAxisY(), JPH_PI / 2);
    BodyCreationSettings settings(shape, vector_of(body.position), turn,
                                  body.dynamic ? EMotionType::Dynamic : EMotionType::Static,
                                  body.dynamic ? LAYER_MOVING : LAYER_STATIC);
    settings.mFriction = body.friction;
    settings.mLinearDamping = settings.mAngularDamping = 0;
    settings.mMaxLinearVelocity = settings.mMaxAngularVelocity = UNCAPPED_SPEED;
    settings.mApplyGyroscopicForce = kind != "sphere"; // where it is zero
    return settings;
}

Constraint *make_hinge(const flat::Joint &joint, Vec3Arg axis, Body &a, Body &b) {
    HingeConstraintSettings settings;
    settings.mPoint1 = settings.mPoint2 = vector_of(joint.anchor);
    settings.mHingeAxis1 = settings.mHingeAxis2 = axis;
    settings.mNormalAxis1 = settings.mNormalAxis2 = axis.GetNormalizedPerpendicular();
    if (joint.limited) {
        settings.mLimitsMin = joint.limits[0];
        settings.mLimitsMax = joint.limits[1];
    }
    return settings.Create(a, b);
}

Constraint *make_joint(const flat::Joint &joint, Body &a, Body &b) {
    Vec3 axis = vector_of(joint.axis).Normalized();
    if (joint.kind == "revolute") return make_hinge(joint, axis, a, b);
    if (!joint.limited) {
        PointConstraintSettings settings;
        settings.mPoint1 = settings.mPoint2 = vector_of(joint.anchor);
        return settings.Create(a, b);
    }
    SwingTwistConstraintSettings settings;
    settings.mPosition1 = settings.mPosition2 = vector_of(joint.anchor);
    settings.mTwistAxis1 = settings.mTwistAxis2 = axis;
    settings.mPlaneAxis1 = settings.mPlaneAxis2 = axis.GetNormalizedPerpendicular();
    settings.mNormalHalfConeAngle = settings.mPlaneHalfConeAngle = joint.limits[0];
    settings.mTwistMinAngle = -joint.limits[1];
    settings.mTwistMaxAngle = joint.limits[1];
    return settings.Create(a, b);
}

Ref<Exclusions> make_exclusions(const flat::Scene &scene) {
    Ref<Exclusions> exclusions = new Exclusions;
    exclusions->jointed.resize(scene.bodies.size());
    for (const flat::Joint &joint : scene.joints) {
        if (joint.a < 0) continue;
        exclusions->jointed.at(joint.a).push_back(joint.b);
        exclusions->jointed.at(joint.b).push_back(joint.a);
    }
    return exclusions;
}

} // namespace

std::vector<Body *> add_bodies_and_joints(const flat::Scene &scene, PhysicsSystem &world) {
    BodyInterface &interface = world.GetBodyInterfaceNoLock();
    Ref<Exclusions> exclusions = make_exclusions(scene);
    std::map<std::pair<size_t, float>, Ref<Shape>> shapes;
    std::vector<Body *> bodies;
    std::vector<BodyID> ids;
    for (const flat::Body &body : scene.bodies) {
        Ref<Shape> &shape = shapes[{body.shape, body.density}];
        if (shape == nullptr) shape = make_shape(scene.shapes.at(body.shape), body.density);
        BodyCreationSettings settings = body_settings(body, scene.shapes[body.shape].kind, shape);
        auto number = uint32(bodies.size());
        if (body.group > 0 || !exclusions->jointed[number].empty())
            settings.mCollisionGroup = {exclusions, body.group, number};
        bodies.push_back(interface.CreateBody(settings));
        ids.push_back(bodies.back()->GetID());
    }
    int count = int(ids.size());
    interface.AddBodiesFinalize(ids.data(), count, interface.AddBodiesPrepare(ids.data(), count),
                                EActivation::Activate);
    for (const flat::Joint &joint : scene.joints)
        world.AddConstraint(
            make_joint(joint, joint.a < 0 ? Body::sFixedToWorld : *bodies[joint.a], *bodies.at(joint.b)));
    return bodies;
}
