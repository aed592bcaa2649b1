// Builds a flat scene in Jolt. Jolt keeps its default settings, but for what the scenario states: no damping,
// no cap on speed, gyroscopic torque, and no contact between jointed bodies.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/PhysicsSystem.h>

#include "tests/bench/jolt/flat_scene.hpp"

// Each has a broad-phase tree of its own.
enum Layer : JPH::ObjectLayer { LAYER_STATIC, LAYER_MOVING, LAYER_CLOTH, LAYER_COUNT };

constexpr float UNCAPPED_SPEED = 1e5F;

inline JPH::Vec3 vector_of(const flat::Vector &vector) { return {vector[0], vector[1], vector[2]}; }

// Both return the bodies in the scene's order.
std::vector<JPH::Body *> add_bodies_and_joints(const flat::Scene &scene, JPH::PhysicsSystem &world);
std::vector<JPH::Body *> add_cloths(const flat::Scene &scene, JPH::PhysicsSystem &world);
