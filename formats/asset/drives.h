// Reads what one joint is to follow from a table of times with positions, velocities or efforts.
#pragma once

#include "formats/asset/scan.h"
#include "sim/scene/joint.h"

// In SI, with radians.
typedef struct DriveRows {
    ARRAY(double) times;
    ARRAY(DriveKey) columns[DRIVE_COLUMN_COUNT]; // only their values; empty for one that the table lacks
    bool names_instances;                        // so that another copy of the joint may have other columns
} DriveRows;

// Takes the columns that are named after the joint, in full or without its instances, or else the plain ones.
// The rows start zeroed. Free them whatever this returns.
bool drives_read(const char *text, const char *joint, bool angular, DriveRows *rows, Error *error);
void drives_free(DriveRows *rows);
