// What the files of this folder share. Running out of memory is noted in the reader, and leaves nodes short.
#pragma once

#include "formats/asset/urdf.h"
#include "formats/scenario/reader.h"

// What becomes of a link.
typedef struct LinkPlan {
    const char *name;
    bool is_static;
    bool is_amended, is_joint_amended; // by an entry of the kit, which needs a body or a joint to change
    uint32_t carrier;    // the link whose body has its mass and shapes: itself, unless it is only a frame
    MassProperties mass; // of a carrier, in its frame; 0 if that is left to the volume of its shapes
    Node parts, looks;   // lists; the first has those of the links that it carries
} LinkPlan;

typedef struct RobotMaker {
    Reader *reader;
    Node whole; // the file
    Urdf urdf;
    LinkPlan *plans;
    const Node *packages; // a mapping, or NULL
    bool free_base;
} RobotMaker;

static inline Node robot_place(const RobotMaker *maker, const XmlElement *element) {
    return (Node){.source = maker->whole.source, .line = element->line, .column = element->column, .text = ""};
}

// Link `inner` in the frame of link `outer`.
WorldPose robot_pose_within(const RobotMaker *maker, uint32_t outer, uint32_t inner);

// nodes.c. New nodes are at the place of the one that they are added to.

void robot_append(Reader *reader, Node *list, Node item);
void robot_set(Reader *reader, Node *mapping, const char *key, Node value);
void robot_set_text(Reader *reader, Node *mapping, const char *key, const char *text);
void robot_set_number(Reader *reader, Node *mapping, const char *key, double value);
Node robot_vector(Reader *reader, const Node *place, DVec3 vector);
void robot_set_pose(Reader *reader, Node *mapping, WorldPose pose);
// A mapping with the one key `name`.
Node robot_entry(Reader *reader, const Node *place, const char *name);

// packages.c

// A path from the robot's folder, and whether there is a file at it.
typedef struct MeshPath {
    const char *path;
    bool found;
    const char *package; // that it is in, or NULL
    bool lost, guessed;  // no folder is given for that or has its name; but the rest of the path is found
} MeshPath;

MeshPath robot_find_mesh(const RobotMaker *maker, const char *name);
// Refuses a guess that takes another package's mesh, and warns of given packages that no path is in.
bool robot_check_packages(const RobotMaker *maker);

// masses.c: chooses the static links and the carriers, and gives those a mass that can be simulated.
bool robot_plan_masses(RobotMaker *maker);
// shapes.c: fills in the parts and the looks.
bool robot_plan_shapes(RobotMaker *maker);
