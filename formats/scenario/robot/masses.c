// Decides which links are bodies, and what they weigh.
//
// Links that fixed joints hold together are a cluster. Those with next to none of its mass become frames on a
// neighbour, which takes their mass and shapes. A cluster that moves and has next to no mass, as between the
// two hinges of a universal joint, gets a token share of what it carries: the solver has no body without
// inertia.
#include <string.h>

#include "formats/scenario/robot/maker.h"
#include "sim/math/functions.h"

// The share of a cluster's heaviest link under which a link is a frame, and of its load that is a token.
static const float NEGLIGIBLE = 1e-3F;
// The least moment of a point mass, as a share of that about the hinge that swings it; and of a line, as a
// share of its largest moment.
static const float POINT_MOMENT = 1e-4F, LINE_MOMENT = 1e-5F;
// What rounding to three digits can leave of the moments of a rod or a plate.
static const float ROUNDED_MOMENT = 4e-3F;
// What a cluster is taken to carry when nothing is known.
static const MassProperties NOMINAL_LOAD = {1, {0, 0, 0}, {{0.01F, 0, 0}, {0, 0.01F, 0}, {0, 0, 0.01F}}};

// By link. All but the first two are kept at a cluster's root.
typedef struct Cluster {
    uint32_t root;
    uint32_t hinge;       // the link of the nearest revolute joint on the way to the base, or NO_INDEX
    uint32_t first_heavy; // which carries the light links between it and the root
    float heaviest;
    bool has_shapes, has_children;
    MassProperties load; // all beyond it, in the robot's frame
} Cluster;

WorldPose robot_pose_within(const RobotMaker *maker, uint32_t outer, uint32_t inner) {
    WorldPose from = maker->urdf.links[outer].pose, to = maker->urdf.links[inner].pose;
    if (outer == inner) return (WorldPose){.orientation = QUAT_IDENTITY};
    return (WorldPose){world_pose_unapply(from, to.position),
                       quat_normalize(quat_mul(quat_inverse(from.orientation), to.orientation))};
}

static void add_mass(MassProperties *sum, MassProperties part, WorldPose pose) {
    if (part.mass > 0) *sum = geometry_mass_add(*sum, part, (Pose){vec3_from(pose.position), pose.orientation});
}

// A free base lets go of the world.
static void find_clusters(RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    bool has_world = strcmp(urdf->links[*urdf->order].name, "world") == 0;
    for (uint32_t i = 0; i < urdf->link_count; i++) {
        uint32_t index = urdf->order[i];
        const UrdfLink *link = &urdf->links[index];
        const UrdfJoint *joint = i ? &urdf->joints[link->joint] : NULL;
        bool welded = joint && joint->kind == URDF_FIXED &&
                      !(has_world && maker->free_base && joint->parent == *urdf->order);
        clusters[index] = (Cluster){.root = welded ? clusters[joint->parent].root : index,
                                    .hinge = !joint                         ? NO_INDEX
                                             : joint->kind == URDF_REVOLUTE ? index
                                                                            : clusters[joint->parent].hinge,
                                    .first_heavy = NO_INDEX};
        Cluster *cluster = &clusters[clusters[index].root];
        cluster->heaviest = float_max(cluster->heaviest, link->mass.mass);
        cluster->has_shapes |= link->collisions.count > 0;
        if (joint && !welded) clusters[clusters[joint->parent].root].has_children = true;
        maker->plans[index].is_static =
            clusters[index].root == *urdf->order && (has_world || !maker->free_base);
    }
}

static bool is_heavy(const UrdfLink *link, const Cluster *cluster) {
    return link->mass.mass > NEGLIGIBLE * cluster->heaviest;
}

static void choose_carriers(RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    for (uint32_t i = urdf->link_count; i-- > 0;) {
        Cluster *cluster = &clusters[clusters[urdf->order[i]].root];
        if (is_heavy(&urdf->links[urdf->order[i]], cluster)) cluster->first_heavy = urdf->order[i];
    }
    for (uint32_t i = 0; i < urdf->link_count; i++) {
        uint32_t index = urdf->order[i];
        const UrdfLink *link = &urdf->links[index];
        const Cluster *cluster = &clusters[clusters[index].root];
        LinkPlan *plan = &maker->plans[index];
        plan->carrier = plan->is_static || is_heavy(link, cluster) ? index
                        : cluster->root != index ? maker->plans[urdf->joints[link->joint].parent].carrier
                        : cluster->first_heavy != NO_INDEX ? cluster->first_heavy
                                                           : index;
        add_mass(&maker->plans[plan->carrier].mass, link->mass, robot_pose_within(maker, plan->carrier, index));
    }
}

static void find_loads(const RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    MassProperties *subtrees = reader_allocate(maker->reader, urdf->link_count, sizeof *subtrees);
    for (uint32_t i = urdf->link_count; subtrees && i-- > 1;) {
        uint32_t index = urdf->order[i], parent = urdf->joints[urdf->links[index].joint].parent;
        const WorldPose unmoved = {.orientation = QUAT_IDENTITY};
        add_mass(&subtrees[index], urdf->links[index].mass, urdf->links[index].pose);
        add_mass(&subtrees[parent], subtrees[index], unmoved);
        if (clusters[index].root == index)
            add_mass(&clusters[clusters[parent].root].load, subtrees[index], unmoved);
    }
}

// It lies at the joint, and has the share of the load's inertia about that.
static MassProperties token_of(MassProperties load, WorldPose link, Vec3 joint) {
    Vec3 arm = vec3_sub(vec3_from(world_pose_unapply(link, dvec3_from(load.center))), joint);
    Mat3 shift = mat3_add(mat3_diagonal(vec3_splat(vec3_length_squared(arm))),
                          (Mat3){vec3_scale(arm, -arm.x), vec3_scale(arm, -arm.y), vec3_scale(arm, -arm.z)});
    Mat3 inertia = mat3_add(mat3_rotate_tensor(mat3_from_quat(quat_inverse(link.orientation)), load.inertia),
                            mat3_scale(shift, load.mass));
    return (MassProperties){NEGLIGIBLE * load.mass, joint, mat3_scale(inertia, NEGLIGIBLE)};
}

// For a cluster's root. A free base with shapes but no mass is one that was meant to be fixed.
static void give_token(RobotMaker *maker, const Cluster *cluster) {
    const UrdfLink *link = &maker->urdf.links[cluster->root];
    uint32_t carrier = maker->plans[cluster->root].carrier;
    MassProperties *mass = &maker->plans[carrier].mass, load = cluster->load;
    Node place = robot_place(maker, link->element);
    if (mass->mass == 0 && cluster->has_shapes && (load.mass == 0 || link->joint == NO_INDEX)) {
        reader_warn(maker->reader, &place,
                    "'%s' moves but has no mass, and so is weighed by the volume of its shapes", link->name);
        return;
    }
    if (mass->mass == 0 && load.mass == 0) {
        if (!cluster->has_children)
            reader_warn(maker->reader, &place,
                        "'%s' moves but has neither mass nor shape, and so is given a gram", link->name);
        load = NOMINAL_LOAD;
        load.center = vec3_from(link->pose.position);
    }
    if (!(cluster->heaviest < NEGLIGIBLE * load.mass)) return;
    MassProperties token = token_of(load, maker->urdf.links[carrier].pose,
                                    vec3_from(robot_pose_within(maker, carrier, cluster->root).position));
    float lacking = 1 - cluster->heaviest / token.mass;
    add_mass(mass, (MassProperties){lacking * token.mass, token.center, mat3_scale(token.inertia, lacking)},
             (WorldPose){.orientation = QUAT_IDENTITY});
}

// The squared distance of a body's centre of mass from the hinge that swings it. With none, a metre will do.
static float squared_swing(const RobotMaker *maker, uint32_t index, uint32_t hinge) {
    if (hinge == NO_INDEX) return 1;
    Vec3 center =
        vec3_from(world_pose_apply(robot_pose_within(maker, hinge, index), maker->plans[index].mass.center));
    return float_max(
        vec3_length_squared(vec3_cross(center, maker->urdf.joints[maker->urdf.links[hinge].joint].axis)),
        1e-6F);
}

// Points and lines get a little thickness. Moments that no body can have are raised to the nearest that one
// can.
static bool mend_inertia(RobotMaker *maker, uint32_t index, uint32_t hinge) {
    const UrdfLink *link = &maker->urdf.links[index];
    MassProperties *mass = &maker->plans[index].mass;
    const XmlElement *inertia = xml_child(link->inertial, "inertia");
    Node place = robot_place(maker, inertia ? inertia : link->element);
    Quat axes;
    Vec3 given = mat3_diagonalize(mass->inertia, &axes);
    float largest = vec3_largest(given), point = POINT_MOMENT * mass->mass * squared_swing(maker, index, hinge);
    if (vec3_smallest(given) < -ROUNDED_MOMENT * largest)
        return reader_error(maker->reader, &place,
                            "no body can have the inertia of '%s': a principal moment is negative", link->name);
    Vec3 moments = vec3_max(given, vec3_splat(largest < point ? point : LINE_MOMENT * largest));
    float excess = 2 * vec3_largest(moments) - moments.x - moments.y - moments.z;
    if (excess > ROUNDED_MOMENT * largest) {
        reader_warn(maker->reader, &place,
                    "no body can have the inertia of '%s': one principal moment is more than the other two "
                    "together, so each of those is raised by %.3g kg m^2",
                    link->name, (double)excess / 2);
        moments = vec3_min(vec3_add(moments, vec3_splat(excess / 2)), vec3_splat(largest));
    }
    if (!vec3_is_zero(vec3_sub(moments, given)))
        mass->inertia = mat3_rotate_tensor(mat3_from_quat(axes), mat3_diagonal(moments));
    return true;
}

bool robot_plan_masses(RobotMaker *maker) {
    Cluster *clusters = reader_allocate(maker->reader, maker->urdf.link_count, sizeof *clusters);
    if (!clusters) return false;
    find_clusters(maker, clusters);
    choose_carriers(maker, clusters);
    find_loads(maker, clusters);
    bool fine = true;
    for (uint32_t i = 0; i < maker->urdf.link_count; i++)
        if (!maker->plans[i].is_static && clusters[i].root == i) give_token(maker, &clusters[i]);
    for (uint32_t i = 0; i < maker->urdf.link_count; i++)
        if (!maker->plans[i].is_static && maker->plans[i].mass.mass > 0)
            fine &= mend_inertia(maker, i, clusters[i].hinge);
    return fine;
}
