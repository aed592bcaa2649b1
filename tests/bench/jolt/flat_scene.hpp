// A benchmark scene as flatten.py writes it: words and numbers in SI units, with Y up.
//
//   world STEP_SECONDS STEPS GRAVITY(3) SLEEP
//   shape sphere RADIUS | box HALF_SIZE(3) | capsule RADIUS HALF_LENGTH | plane | convex POINTS
//         | mesh POINTS CORNERS | heightfield SIDE CELL HEIGHTS
//   body NAME DYNAMIC POSITION(3) ORIENTATION(4) FRICTION GROUP SHAPE_NUMBER DENSITY
//   joint spherical|revolute BODY BODY ANCHOR(3) AXIS(3) LIMITED LIMITS(2)
//   cloth NAME FREQUENCY STIFFNESS(3) FRICTION DAMPING POINTS INVERSE_MASSES CORNERS
//
// A list (POINTS, CORNERS, HEIGHTS, INVERSE_MASSES) starts with its length. Body -1 is the world.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace flat {

using Vector = std::array<float, 3>;

struct Shape {
    std::string kind;
    Vector half_size{};
    float radius = 0, half_length = 0, cell = 0;
    int side = 0; // samples along each edge of a heightfield
    std::vector<Vector> points;
    std::vector<uint32_t> corners;
    std::vector<float> heights;
};

struct Body {
    std::string name;
    bool dynamic = false;
    Vector position{};
    std::array<float, 4> orientation{};
    float friction = 0, density = 0;
    uint32_t group = 0; // bodies that share one above 0 never collide
    size_t shape = 0;
};

struct Joint {
    std::string kind;
    int a = 0, b = 0;
    Vector anchor{}, axis{};
    bool limited = false;
    std::array<float, 2> limits{}; // swing and twist, or a hinge's lower and upper angle
};

struct Cloth {
    std::string name;
    float frequency = 0, friction = 0, damping = 0;
    Vector stiffness{}; // stretch, shear and bend
    std::vector<Vector> points;
    std::vector<float> inverse_masses;
    std::vector<uint32_t> corners;
};

struct Scene {
    double step_seconds = 0;
    int steps = 0;
    Vector gravity{};
    bool sleep = false;
    std::vector<Shape> shapes;
    std::vector<Body> bodies;
    std::vector<Joint> joints;
    std::vector<Cloth> cloths;
};

// Throws std::runtime_error.
Scene read(const std::string &path);

} // namespace flat
