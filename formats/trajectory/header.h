// The sections of a trajectory's header: the settings, and as much of the scene as can be seen.
#pragma once

#include "formats/trajectory/trajectory.h"
#include "formats/trajectory/wire.h"

// Reading fills a zeroed header, whose scene and provenance must then be freed whatever happens.
void wire_header(Wire *wire, TrajectoryHeader *header);
// Sets first_point and point_count. False when memory runs out, or there are 2^32 points or more.
bool header_count_points(TrajectoryHeader *header, Arena *arena);
