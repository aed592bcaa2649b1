// The keys at the top of a scenario and of a kit, which hold the same sets.
#pragma once

#include "formats/scenario/keys/character.h"
#include "formats/scenario/keys/measure.h"
#include "formats/scenario/keys/script.h"
#include "formats/scenario/scenario.h"

enum { FOR_SCENARIO = 1, FOR_KIT = 2 };
enum { REPORT_KINEMATIC_KINEMATIC, REPORT_STATIC_KINEMATIC };

// clang-format off
#define SOLVER_KEYS(KEY) \
    KEY(FLOAT, tolerance, "The accuracy: a share of sizes for overlaps and gaps, and of energy for drift", RANGE(1e-6, 0.1), .constant = DEFAULT_TOLERANCE) \
    KEY(CHOICE("tgs pgs"), type, "With substeps, or without", DEFAULT("tgs")) \
    ITERATION_KEYS(KEY, 0) \
    KEY(CHOICE("patch one_directional two_directional"), friction, "The friction model", DEFAULT("patch")) \
    KEY(CHOICE("auto sap mbp abp"), broadphase, "Changes the speed, never the result", DEFAULT("auto")) \
    KEY(BOOL, sleep, "Whether bodies at rest may sleep", DEFAULT("true")) \
    KEY(FLOAT, bounce_threshold, "Slower impacts do not bounce, in m/s; by default it comes from the tolerance", NOT_NEGATIVE, UNIT("m/s")) \
    KEY(FLOAT, max_depenetration_velocity, "How fast overlapping bodies may part, in m/s", RANGE(0, 1e32), .constant = DEFAULT_DEPENETRATION_VELOCITY, UNIT("m/s")) \
    KEY(CHOICES("kinematic_kinematic static_kinematic"), report_pairs, "Pairs that cannot push, and whose touches are reported", OPTIONAL)
SPEC(SolverSpec, "solver", SOLVER_KEYS);

#define RECORD_KEYS(KEY) \
    KEY(COUNT, every, "Steps between frames; the first and the last are always kept", RANGE(1, LIMIT_STEPS), DEFAULT("1"), UNIT("steps")) \
    KEY(DOUBLE, precision, "Positions are rounded to this many metres; 0 keeps every bit. By default 1e-5, or less where bodies are tiny", SHARE, UNIT("m")) \
    KEY(BOOL, events, "Keeps the events table", OFF) \
    KEY(BOOL, joints, "Keeps the joints table", OFF) \
    KEY(BOOL, contacts, "Keeps the contacts table", OFF)
SPEC(RecordSpec, "record", RECORD_KEYS);

#define INSTANCE_KEYS(KEY) \
    KEY(NAME, name, "Members are named INSTANCE/MEMBER; by default the kit's name and the index", OPTIONAL) \
    POSE_KEYS(KEY) \
    KEY(VECTOR, velocity, "m/s, added to its members'", NEARBY, AT_ZERO, UNIT("m/s")) \
    COPY_KEYS(KEY)
SPEC(InstanceSpec, "instance", INSTANCE_KEYS);

#define SCENARIO .only = FOR_SCENARIO
#define KIT .only = FOR_KIT
#define SET .gives_names = true
#define TOP_KEYS(KEY) \
    KEY(NAME, name, "Of the kit", KIT) \
    KEY(PATH, file, "A fragment that holds the kit's sets, or a glTF or OBJ file of pieces", KIT, SET) \
    KEY(TEXT, material, "The name of the pieces' material", KIT) \
    KEY(FLOAT, piece_scale, "Multiplies the pieces' coordinates", POSITIVE, .spelling = "scale", KIT) \
    KEY(TEXTS, anchored, "Names and globs of the pieces that are static", KIT) \
    KEY(SECTION(GlueSpec), glue, "Bonds the pieces whose faces touch", .shorthand = "tension", .may_be_off = true, KIT) \
    KEY(BOOL, self_collision, "Whether the members of one instance collide", DEFAULT("true"), KIT) \
    KEY(FLOAT_MAP, start, "Where revolute and prismatic joints start, in degrees or metres", NEARBY, KIT, AXIS_UNITS("m", "deg")) \
    KEY(CHOICE("fixed free"), base, "Whether the root of a URDF file is held; by default fixed", KIT) \
    KEY(PATH_MAP, packages, "The folders of a URDF file's packages", KIT) \
    KEY(BOOL, robot, "Z is up in the kit, and bodies that are joined or overlap at the start do not collide", KIT) \
    KEY(COUNT, version, "Of the format", RANGE(1, NEWEST_SCENARIO_FORMAT), DEFAULT("1"), SCENARIO) \
    KEY(PATHS, include, "Files that are merged in first", SCENARIO, SET) \
    KEY(COUNT, steps, "How long it runs; a file with no steps or duration is a fragment", RANGE(0, LIMIT_STEPS), .group = GROUP_TIME, SCENARIO) \
    KEY(DOUBLE, duration, "How long it runs, in seconds", SECONDS, .group = GROUP_TIME, SCENARIO, UNIT("s")) \
    KEY(DOUBLE, rate, "Steps a second", RANGE(0.01, 1e6), DEFAULT("60"), SCENARIO, UNIT("steps/s")) \
    KEY(CHOICE("y z"), up, "The axis that points up", DEFAULT("y"), SCENARIO) \
    KEY(VECTOR, gravity, "m/s^2; by default down the axis that points up", NEARBY, DEFAULT("[0, -9.81, 0]"), WITH_Z_UP("[0, 0, -9.81]"), SCENARIO, UNIT("m/s^2")) \
    KEY(SEED, seed, "For jitter and random rotations", DEFAULT("0"), SCENARIO) \
    KEY(SECTION(SolverSpec), solver, "How rigid bodies are solved", DEFAULT("{}"), SCENARIO) \
    KEY(SECTION(RecordSpec), record, "What the trajectory keeps", DEFAULT("{}"), SCENARIO) \
    KEY(SECTIONS(MaterialSpec), materials, "Densities and surfaces", SET) \
    KEY(SECTIONS(BodySpec), statics, "Bodies that never move", .spelling = "static", .variant = FOR_STATIC, SET) \
    KEY(SECTIONS(BodySpec), kinematic, "Bodies that move as told, and are never pushed", .variant = FOR_KINEMATIC, SET) \
    KEY(SECTIONS(BodySpec), dynamic, "Bodies that forces move", .variant = FOR_DYNAMIC, SET) \
    KEY(SECTIONS(JointSpec), joints, "Constraints between bodies", SET) \
    KEY(SECTIONS(ClothSpec), cloth, "Sheets and garments", SET) \
    KEY(SECTIONS(CharacterSpec), characters, "Animated skins for cloth to meet and follow", SET) \
    KEY(SECTIONS(TopSpec), kits, "Assemblies to use many times", .variant = FOR_KIT, SET) \
    KEY(SECTIONS(InstanceSpec), instances, "Where the kit stands", KIT, SET) \
    KEY(SECTION(SpacingSpec), cloth_collision, "Makes cloths meet each other; on by default for fabric", .may_be_off = true, .off_zeroes = "distance", SCENARIO) \
    KEY(SECTION(WindSpec), wind, "Puts every cloth in air", SCENARIO) \
    KEY(SECTIONS(RuleSpec), contact_rules, "Changes to the contacts of some pairs", SCENARIO, SLIDES) \
    KEY(SECTIONS(ActionSpec), timeline, "What happens when", SCENARIO) \
    KEY(SECTIONS(QuerySpec), queries, "Rays, sweeps and overlaps to record", SCENARIO) \
    KEY(SECTIONS(ExpectationSpec), expect, "What must hold", SCENARIO) \
    KEY(SECTIONS(MeasureSpec), measure, "Named numbers to take as it runs", SCENARIO) \
    KEY(SECTION(CheckSpec), check, "How it is held to its golden", SCENARIO)
SPEC(TopSpec, "top", TOP_KEYS);
// clang-format on
