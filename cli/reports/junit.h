// A suite's results as JUnit XML, which CI servers show.
#pragma once

#include "cli/batch/suite.h"

bool junit_write(const Suite *suite, const char *path, Error *error);
