// A small lettering of lines and arcs, for pictures that must not depend on a machine's fonts.
//
// A capital stands on y = 0 and is 10 high. It has the characters of ASCII: another loses its accent, or
// failing that becomes a box.
#pragma once

#include "sim/math/vector.h"

typedef void LetteringPen(void *context, Vec3 from, Vec3 to);

float lettering_width(const char *text);
// Gives the pen each straight piece of the text, which starts at x = 0.
void lettering_trace(const char *text, LetteringPen *pen, void *context);
