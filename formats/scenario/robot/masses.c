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
// A link is a point if its moments are under this share of that about the hinge that swings it. And the least
// moment of a line, as a share of its largest.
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
    uint32_t heaviest_link;
    uint32_t next; // the root of the cluster beyond it that has the most mass from there on, or NO_INDEX
    float heaviest;
    bool has_shapes, has_children;
    MassProperties load, whole; // all beyond it, and that with itself, in the robot's frame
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

static bool is_let_go(const RobotMaker *maker, const UrdfJoint *joint) {
    return maker->free_base && joint->kind == URDF_FIXED &&
           strcmp(maker->urdf.links[joint->parent].name, "world") == 0;
}

// A free base lets go of the world. A fixed joint that the kit changes must stand between two bodies.
static void find_clusters(RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    bool has_world = strcmp(urdf->links[*urdf->order].name, "world") == 0;
    for (uint32_t i = 0; i < urdf->link_count; i++) {
        uint32_t index = urdf->order[i];
        const UrdfLink *link = &urdf->links[index];
        const UrdfJoint *joint = i ? &urdf->joints[link->joint] : NULL;
        bool welded = joint && joint->kind == URDF_FIXED && !is_let_go(maker, joint) &&
                      !maker->plans[index].is_joint_amended;
        clusters[index] = (Cluster){.root = welded ? clusters[joint->parent].root : index,
                                    .hinge = !joint                         ? NO_INDEX
                                             : joint->kind == URDF_REVOLUTE ? index
                                                                            : clusters[joint->parent].hinge,
                                    .first_heavy = NO_INDEX,
                                    .next = NO_INDEX};
        Cluster *cluster = &clusters[clusters[index].root];
        if (link->mass.mass > cluster->heaviest) cluster->heaviest_link = index;
        cluster->heaviest = float_max(cluster->heaviest, link->mass.mass);
        cluster->has_shapes |= link->collisions.count > 0;
        if (joint && !welded) clusters[clusters[joint->parent].root].has_children = true;
        maker->plans[index].is_static =
            clusters[index].root == *urdf->order && (has_world || !maker->free_base);
    }
}

static bool is_heavy(const RobotMaker *maker, uint32_t index, const Cluster *cluster) {
    return maker->urdf.links[index].mass.mass >
           (maker->plans[index].is_amended ? 0 : NEGLIGIBLE * cluster->heaviest);
}

static void choose_carriers(RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    for (uint32_t i = urdf->link_count; i-- > 0;) {
        Cluster *cluster = &clusters[clusters[urdf->order[i]].root];
        if (is_heavy(maker, urdf->order[i], cluster)) cluster->first_heavy = urdf->order[i];
    }
    for (uint32_t i = 0; i < urdf->link_count; i++) {
        uint32_t index = urdf->order[i];
        const UrdfLink *link = &urdf->links[index];
        const Cluster *cluster = &clusters[clusters[index].root];
        LinkPlan *plan = &maker->plans[index];
        plan->carrier = plan->is_static || is_heavy(maker, index, cluster) ? index
                        : cluster->root != index ? maker->plans[urdf->joints[link->joint].parent].carrier
                        : cluster->first_heavy != NO_INDEX ? cluster->first_heavy
                                                           : index;
        add_mass(&maker->plans[plan->carrier].mass, link->mass, robot_pose_within(maker, plan->carrier, index));
    }
}

static void find_loads(const RobotMaker *maker, Cluster *clusters) {
    const Urdf *urdf = &maker->urdf;
    MassProperties *subtrees = reader_allocate(maker->reader, urdf->link_count, sizeof *subtrees);
    const WorldPose unmoved = {.orientation = QUAT_IDENTITY};
    for (uint32_t i = urdf->link_count; subtrees && i-- > 0;) {
        uint32_t index = urdf->order[i];
        add_mass(&subtrees[index], urdf->links[index].mass, urdf->links[index].pose);
        clusters[index].whole = subtrees[index];
        if (i == 0) break;
        uint32_t parent = urdf->joints[urdf->links[index].joint].parent;
        add_mass(&subtrees[parent], subtrees[index], unmoved);
        if (clusters[index].root != index) continue;
        Cluster *bearer = &clusters[clusters[parent].root];
        add_mass(&bearer->load, subtrees[index], unmoved);
        if (bearer->next == NO_INDEX || subtrees[index].mass > subtrees[bearer->next].mass)
            bearer->next = index;
    }
}

// Of a mass in the robot's frame, about a point of a link and along the link's axes.
static Mat3 inertia_about(MassProperties mass, WorldPose link, Vec3 point) {
    Vec3 arm = vec3_sub(vec3_from(world_pose_unapply(link, dvec3_from(mass.center))), point);
    return mat3_add(mat3_rotate_tensor(mat3_from_quat(quat_inverse(link.orientation)), mass.inertia),
                    geometry_point_inertia(mass.mass, arm));
}

// The centre of a hinge is a point of both its links, so a mass there may move from one to the other and change
// nothing. This takes one from the first link beyond that can spare it, if the hinges to that meet in a point.
// Returns the link whose origin is that point.
static uint32_t borrow(RobotMaker *maker, const Cluster *clusters, const Cluster *cluster, float amount) {
    const Urdf *urdf = &maker->urdf;
    for (uint32_t root = cluster->next; root != NO_INDEX; root = clusters[root].next) {
        UrdfJointKind kind = urdf->joints[urdf->links[root].joint].kind;
        if ((kind != URDF_REVOLUTE && kind != URDF_SPHERICAL) ||
            dvec3_length(robot_pose_within(maker, cluster->next, root).position) > 1e-6)
            break;
        if (clusters[root].heaviest < 10 * amount) continue;
        uint32_t lender = clusters[root].heaviest_link;
        MassProperties *own = &maker->plans[lender].mass;
        float left = own->mass - amount;
        Vec3 arm = vec3_sub(own->center, vec3_from(robot_pose_within(maker, lender, root).position));
        Mat3 inertia = mat3_add(own->inertia, geometry_point_inertia(-amount * own->mass / left, arm));
        Quat axes;
        Vec3 moments = mat3_diagonalize(inertia, &axes);
        if (maker->plans[lender].is_amended || 2 * vec3_largest(moments) >= moments.x + moments.y + moments.z)
            break;
        *own = (MassProperties){left, vec3_add_scaled(own->center, arm, amount / left), inertia};
        return root;
    }
    return cluster->root;
}

// For a cluster's root. A free base with shapes but no mass is one that was meant to be fixed.
static void give_token(RobotMaker *maker, const Cluster *clusters, const Cluster *cluster) {
    const UrdfLink *link = &maker->urdf.links[cluster->root];
    uint32_t carrier = maker->plans[cluster->root].carrier;
    MassProperties *mass = &maker->plans[carrier].mass, load = cluster->load;
    Node place = robot_place(maker, link->element);
    if (mass->mass == 0 && cluster->has_shapes &&
        (load.mass == 0 || link->joint == NO_INDEX || is_let_go(maker, &maker->urdf.joints[link->joint]))) {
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
    float amount = NEGLIGIBLE * load.mass - cluster->heaviest;
    Mat3 inertia = inertia_about(load, maker->urdf.links[carrier].pose,
                                 vec3_from(robot_pose_within(maker, carrier, cluster->root).position));
    Vec3 center =
        vec3_from(robot_pose_within(maker, carrier, borrow(maker, clusters, cluster, amount)).position);
    add_mass(mass, (MassProperties){amount, center, mat3_scale(inertia, amount / load.mass)},
             (WorldPose){.orientation = QUAT_IDENTITY});
}

// The squared distance of a body's centre of mass from the hinge that swings it, and at least a millimetre's.
static float squared_swing(const RobotMaker *maker, uint32_t index, uint32_t hinge) {
    const float least = 1e-6F;
    if (hinge == NO_INDEX) return least;
    Vec3 center =
        vec3_from(world_pose_apply(robot_pose_within(maker, hinge, index), maker->plans[index].mass.center));
    return float_max(
        vec3_length_squared(vec3_cross(center, maker->urdf.joints[maker->urdf.links[hinge].joint].axis)),
        least);
}

// Points and lines get a little thickness. Moments that no body can have are raised to the nearest that one
// can. A point also gets a share of the inertia of all that it is fixed to or carries, or else floats could not
// pass that load on through it.
static bool mend_inertia(RobotMaker *maker, uint32_t index, uint32_t hinge, MassProperties whole) {
    const UrdfLink *link = &maker->urdf.links[index];
    MassProperties *mass = &maker->plans[index].mass;
    const XmlElement *inertia = xml_child(link->inertial, "inertia");
    Node place = robot_place(maker, inertia ? inertia : link->element);
    Quat axes;
    Vec3 given = mat3_diagonalize(mass->inertia, &axes);
    float largest = vec3_largest(given), swung = mass->mass * squared_swing(maker, index, hinge);
    Mat3 share = mat3_scale(inertia_about(whole, link->pose, mass->center), NEGLIGIBLE);
    bool is_point = largest < float_max(POINT_MOMENT * swung, NEGLIGIBLE * (share.x.x + share.y.y + share.z.z));
    // With no hinge, its moment is that of a centimetre.
    float point = hinge == NO_INDEX ? 1e-4F * mass->mass : NEGLIGIBLE * swung;
    if (vec3_smallest(given) < -ROUNDED_MOMENT * largest)
        return reader_error(maker->reader, &place,
                            "no body can have the inertia of '%s': a principal moment is negative", link->name);
    Vec3 moments = vec3_max(given, vec3_splat(largest < POINT_MOMENT * swung ? point : LINE_MOMENT * largest));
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
    if (is_point) mass->inertia = mat3_add(mass->inertia, share);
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
        if (!maker->plans[i].is_static && clusters[i].root == i) give_token(maker, clusters, &clusters[i]);
    for (uint32_t i = 0; i < maker->urdf.link_count; i++)
        if (!maker->plans[i].is_static && maker->plans[i].mass.mass > 0)
            fine &= mend_inertia(maker, i, clusters[i].hinge, clusters[clusters[i].root].whole);
    return fine;
}
