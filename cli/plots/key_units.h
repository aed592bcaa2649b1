// The units of a scenario's keys, for the axis of a sweep.
#pragma once

// "" where the path alone does not tell, as for a drive on the timeline, which may turn or slide.
const char *key_unit(const char *path);
